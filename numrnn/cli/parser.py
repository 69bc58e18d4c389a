"""The commands' arguments."""

import argparse
from collections.abc import Callable

import numrnn
from numrnn.arguments import parse_options, parse_value
from numrnn.cells import CELLS
from numrnn.cli import commands
from numrnn.experiments.demo import SEEDS
from numrnn.plots.pages import KINDS
from numrnn.rules import RULES
from numrnn.tasks import TASKS
from numrnn.training.recipe import MEANINGS


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="numrnn", description="How recurrent networks learn to count."
    )
    parser.add_argument("--version", action="version", version=f"numrnn {numrnn.__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(
        name: str, command: Callable[[argparse.Namespace], int | None]
    ) -> argparse.ArgumentParser:
        sub = subparsers.add_parser(name, help=command.__doc__, description=command.__doc__)
        sub.set_defaults(command=command)
        sub.add_argument("--json", action="store_true", help="print the result as JSON")
        return sub

    demo = add("demo", commands.demo)
    demo.add_argument(
        "--out", default="demo.png", help="the picture to write (default: %(default)s)"
    )
    demo.add_argument(
        "--seeds", type=int, default=SEEDS, help="networks of each cell (default: %(default)s)"
    )
    demo.add_argument("--epochs", type=int, help=MEANINGS["epochs"])

    _add_training(add("train", commands.train))

    evaluate = add("eval", commands.evaluate)
    evaluate.add_argument("model", metavar="MODEL", help="a file from train --out")
    evaluate.add_argument("file", metavar="FILE", nargs="?", help="your own strings, one per line")

    plot = add("plot", commands.plot)
    plot.add_argument("model", metavar="MODEL", help="a file from train --out")
    plot.add_argument("--kind", default="all", help=f"{', '.join(KINDS)} or all (the default)")
    plot.add_argument("--word", help="the string to read (default: one of depth 12)")
    plot.add_argument(
        "--seed", type=int, help="the network to trace (default: that of median reach)"
    )
    plot.add_argument("--out", help="the picture to write (default: MODEL with the suffix .png)")

    check = add("gradcheck", commands.gradcheck)
    check.add_argument("--cell", help="one cell (default: all)")
    check.add_argument("--layers", type=int, help="one number of layers (default: 1, 2 and 3)")
    check.add_argument(
        "--seeds", type=int, default=1, help="random points to check at (default: 1)"
    )
    return parser


def _add_training(train: argparse.ArgumentParser) -> None:
    train.add_argument("task", metavar="TASK", help=f"{', '.join(TASKS)}, or any dyckK or shuffleK")
    train.add_argument("--cell", default="lstm", help=f"{', '.join(CELLS)} (default: %(default)s)")
    train.add_argument("--rule", default="bptt", help=f"{', '.join(RULES)} (default: %(default)s)")
    train.add_argument("--recipe", default="tuned", help="tuned (the default), aided or paper")
    train.add_argument("--seeds", type=int, help="train seeds 0 to SEEDS - 1 at once")
    train.add_argument("--seed", type=int, help="train this one seed (default: 0)")
    train.add_argument(
        "--data-seed", type=int, default=0, help="chooses the data and its order (default: 0)"
    )
    train.add_argument("--out", help="save the model to this file")
    train.add_argument("--overwrite", action="store_true", help="replace that file if it exists")
    train.epilog = (
        "Names take options, as in --cell elman:activation=relu or --optimizer adam:beta2=0.99."
    )
    settings = train.add_argument_group("settings, which override the recipe's")
    for name, meaning in MEANINGS.items():
        flag = f"--{name.replace('_', '-')}"
        kind = _gate_bias if name == "gate_bias" else parse_value
        settings.add_argument(
            flag, type=kind, default=argparse.SUPPRESS, metavar="VALUE", help=meaning
        )


def _gate_bias(text: str) -> object:
    """A number, or biases by gate as in ``f=3,i=1``."""
    return parse_options(text) if "=" in text else parse_value(text)
