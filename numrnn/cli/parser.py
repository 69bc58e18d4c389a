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
from numrnn.tasks.corpora import CORPORA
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

    train = add("train", commands.train)
    _add_training(train)

    evaluate, plot, sample = (
        add("eval", commands.evaluate),
        add("plot", commands.plot),
        add("sample", commands.sample),
    )
    for sub in (evaluate, plot, sample):
        sub.add_argument("model", metavar="MODEL", help="a file from train --out")
    for sub in (train, evaluate, plot):
        sub.add_argument("--encoding", help="that of your text file (default: UTF-8)")
    evaluate.add_argument(
        "file", metavar="FILE", nargs="?", help="your own strings, one per line, or a text"
    )

    plot.add_argument("--seed", type=int, help="the network to trace")
    plot.add_argument("--out", help="the picture to write (default: MODEL with the suffix .png)")
    formal, text = (
        plot.add_argument_group("formal languages"),
        plot.add_argument_group("language models"),
    )
    formal.add_argument("--kind", help=f"{', '.join(KINDS)} or all (the default)")
    formal.add_argument("--word", help="the string to read (default: one of depth 12)")
    text.add_argument(
        "--text", metavar="FILE", help="the text to colour (default: the model's own)"
    )
    text.add_argument("--unit", type=int, help="the unit to colour by (default: those that count)")

    sample.add_argument("--prompt", default="", help="the text to continue")
    sample.add_argument(
        "--length", type=int, default=300, help="characters to write (default: 300)"
    )
    sample.add_argument(
        "--temperature", type=float, default=1.0, help="0 takes the likeliest (default: 1)"
    )
    sample.add_argument("--rng", type=int, help="a number, to get the same text every time")

    check = add("gradcheck", commands.gradcheck)
    check.add_argument("--cell", help="one cell (default: all)")
    check.add_argument("--layers", type=int, help="one number of layers (default: 1, 2 and 3)")
    check.add_argument(
        "--seeds", type=int, default=1, help="random points to check at (default: 1)"
    )
    return parser


def _add_training(train: argparse.ArgumentParser) -> None:
    train.add_argument(
        "task",
        metavar="TASK",
        help=f"{', '.join([*TASKS, *CORPORA])}, any dyckK or shuffleK, or a text file",
    )
    train.add_argument("--cell", default="lstm", help=f"{', '.join(CELLS)} (default: %(default)s)")
    train.add_argument("--rule", default="bptt", help=f"{', '.join(RULES)} (default: %(default)s)")
    train.add_argument("--recipe", default="tuned", help="tuned (the default), aided or paper")
    train.add_argument("--seeds", type=int, help="train seeds 0 to SEEDS - 1 at once")
    train.add_argument("--seed", type=int, help="train this one seed (default: 0)")
    train.add_argument(
        "--data-seed", type=int, default=0, help="chooses the data and its order (default: 0)"
    )
    train.add_argument("--out", help="save the model to this file")
    train.add_argument("--data", help="a local copy of ptb or text8")
    train.add_argument(
        "--checkpoint", help="save progress here, and resume from it (default: beside --out)"
    )
    train.add_argument("--overwrite", action="store_true", help="replace --out if it exists")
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
