"""One function for each command. Its docstring is the command's help."""

import json
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import numrnn as nr
from numrnn.arguments import choose, whole_number
from numrnn.experiments.demo import demo as run_demo
from numrnn.inference import task_of
from numrnn.storage import check_destination
from numrnn.tasks import Text, read_text, read_words
from numrnn.training.recipe import MEANINGS


def demo(args: Namespace) -> None:
    """Train an LSTM and a GRU, and show how far each counts."""
    _check_picture(args.out)
    result = run_demo(args.seeds, **({} if args.epochs is None else {"epochs": args.epochs}))
    _show(args, result, result.as_list())
    result.figure().savefig(args.out, dpi=130)
    print(f"\nWrote {args.out}", file=sys.stderr)


def train(args: Namespace) -> None:
    """Train networks on a task, and print their scores."""
    if args.out:
        check_destination(args.out, args.overwrite)
        if args.checkpoint and Path(args.checkpoint).resolve() == Path(args.out).resolve():
            raise ValueError("--checkpoint and --out must be different files.")
    checkpoint = args.checkpoint or (args.out and f"{args.out}.checkpoint")
    settings = {name: value for name, value in vars(args).items() if name in MEANINGS}
    run = nr.train(
        args.task, args.cell, args.rule, recipe=args.recipe, seed=args.seed, seeds=args.seeds,
        data_seed=args.data_seed, data=args.data, encoding=args.encoding, checkpoint=checkpoint,
        **settings,
    )  # fmt: skip
    if args.out:
        run.model.save(args.out, args.overwrite)
        print(f"Wrote {args.out}", file=sys.stderr)
        if not args.checkpoint:
            Path(checkpoint).unlink(missing_ok=True)
    _show(args, f"{run.recipe}\n\n{run}", run.as_dict())


def evaluate(args: Namespace) -> None:
    """Score a saved model on its task's sets, or on a file."""
    model = nr.load(args.model)
    task, given = task_of(model), None
    if args.file:
        given = (
            read_text(args.file, task, args.encoding)
            if isinstance(task, Text)
            else read_words(args.file, task, args.encoding)
        )
    scores = nr.evaluate(model, given, progress=True)
    _show(args, scores, scores.as_list())


def sample(args: Namespace) -> None:
    """Let a saved language model write."""
    model = nr.load(args.model)
    written = model.sample(args.prompt, args.length, args.temperature, args.rng)
    texts = [written] if isinstance(written, str) else written
    _show(
        args,
        "\n\n".join(texts),
        [{"name": f"seed {k}", "text": text} for k, text in zip(model.seeds, texts)],
    )


def plot(args: Namespace) -> None:
    """Draw what a saved model's units do."""
    model = nr.load(args.model)
    out = args.out or str(Path(args.model).with_suffix(".png"))
    _check_picture(out)
    if isinstance(model.task, Text):
        _refuse(args, ["kind", "word"], "a language model")
        text = args.text and read_text(args.text, model.task, args.encoding)
        figure = nr.plots.text_sheet(model, text, args.unit, args.seed)
    else:
        _refuse(args, ["text", "unit", "encoding"], "a model of a formal language")
        figure = nr.plots.sheet(model, args.word, args.kind or "all", args.seed)
    figure.savefig(out, dpi=130)
    _show(args, f"Wrote {out}", {"out": out})


def gradcheck(args: Namespace) -> int:
    """Check the cells' derivatives against finite differences."""
    depths = [1, 2, 3] if args.layers is None else [args.layers]
    seeds = range(whole_number("seeds", args.seeds))
    reports = {
        cell: nr.analysis.Report(
            [
                block
                for layers in depths
                for k in seeds
                for block in nr.check_cell(cell, layers, k).blocks
            ]
        )
        for cell in ([args.cell] if args.cell else nr.cells.CELLS)
    }
    text = "\n".join(f"{cell:<17} {report}" for cell, report in reports.items())
    _show(args, text, [{"name": cell, **report.as_dict()} for cell, report in reports.items()])
    return 0 if all(reports.values()) else 1


def _refuse(args: Namespace, flags: list[str], subject: str) -> None:
    for flag in flags:
        if getattr(args, flag) is not None:
            raise ValueError(f"--{flag} does not apply to {subject}.")


def _show(args: Namespace, for_people: object, for_programs: Any) -> None:
    print(json.dumps(for_programs) if args.json else for_people)


def _check_picture(path: str) -> None:
    from matplotlib.backend_bases import FigureCanvasBase

    check_destination(path)
    choose("picture format", Path(path).suffix[1:], FigureCanvasBase.get_supported_filetypes())
