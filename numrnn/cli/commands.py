"""One function for each command. Its docstring is the command's help."""

import json
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import numrnn as nr
from numrnn import experiments
from numrnn.arguments import choose, whole_number
from numrnn.course import marking
from numrnn.course.widgets import STORED
from numrnn.experiments import EXPERIMENTS
from numrnn.experiments.demo import demo as run_demo
from numrnn.files import check_destination, make_folder
from numrnn.inference import network_of, task_of
from numrnn.tasks import Text, read_text, read_words
from numrnn.training.sweeps import KEYWORDS


def demo(args: Namespace) -> None:
    """Train a GRU, an LSTM and an exact LSTM, and show how far each counts."""
    _check_picture(args.out)
    if args.animation:
        choose("format of film", Path(args.animation).suffix[1:], ["gif"])
        check_destination(args.animation)
    models = {name: make_folder(args.models) / file for name, file in STORED.items() if args.models}
    for path in models.values():
        check_destination(path, args.overwrite)
    result = run_demo(args.seeds, **({} if args.epochs is None else {"epochs": args.epochs}))
    _show(args, result, result.as_list())
    result.figure().savefig(args.out, dpi=130)
    for name, path in models.items():
        result.networks[name].save(path, args.overwrite)
    if args.animation:
        result.animate(args.animation)
    written = filter(None, [args.out, args.animation, *map(str, models.values())])
    print(f"\nWrote {', '.join(written)}", file=sys.stderr)


def train(args: Namespace) -> None:
    """Train networks on a task, and print their scores."""
    if args.out:
        check_destination(args.out, args.overwrite)
        for other in filter(None, [args.checkpoint, args.task, vars(args).get("data")]):
            if Path(other).resolve() == Path(args.out).resolve():
                raise ValueError(f"--out would replace {other}. They must be different files.")
    checkpoint = args.checkpoint or (args.out and f"{args.out}.checkpoint")
    run = nr.train(**_keywords(args), checkpoint=checkpoint)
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
        if text == "":
            raise ValueError(f"{args.text} is empty. Give a file with some text.")
        figure = nr.plots.text_sheet(model, text, args.unit, args.seed)
    else:
        _refuse(args, ["text", "unit", "encoding"], "a model of a formal language")
        figure = nr.plots.sheet(model, args.word, args.kind or "all", args.seed)
    figure.savefig(out, dpi=130)
    _show(args, f"Wrote {out}", {"out": out})


def prove(args: Namespace) -> None:
    """Prove that a saved model counts at any length, or find a word that it gets wrong."""
    model = nr.load(args.model)
    networks = list(model) if args.seed is None else [network_of(model, args.seed)]
    proofs = {f"seed {one.seeds[0]}": nr.prove(one, args.longest) for one in networks}
    text = "\n\n".join(f"{name}\n{proof}" for name, proof in proofs.items())
    tally = f"\n\nProved: {sum(map(bool, proofs.values()))} of {len(proofs)}."
    _show(args, text + tally, [{"name": name, **proof.as_dict()} for name, proof in proofs.items()])


def sweep(args: Namespace) -> int:
    """Train at every combination of the given values, on all cores. It resumes if stopped."""
    found = nr.sweep(_keywords(args), args.out, args.workers, args.scheduler)
    listing = [{"name": " ".join(each["point"].values()), **each} for each in found.records]
    _show(args, f"{found}\nWrote {Path(args.out, 'results.csv')}", listing)
    return 1 if found.failed else 0


def reproduce(args: Namespace) -> None:
    """Run one of the papers' experiments, and write its table or figure."""
    if args.list == bool(args.names):
        raise ValueError("Name an experiment, or all. --list alone shows them.")
    if args.list:
        listing = [
            {"name": k, "minutes": e.minutes, "title": e.title} for k, e in EXPERIMENTS.items()
        ]
        lines = ["{name:<17} {minutes:>3} min  {title}".format_map(each) for each in listing]
        _show(args, "\n".join([*lines, "Minutes are for one core."]), listing)
        return
    names = [choose("experiment", name, [*EXPERIMENTS, "all"]) for name in args.names]
    data, done = {"ptb": args.ptb, "text8": args.text8}, []
    for name in EXPERIMENTS if "all" in names else names:
        made = (
            experiments.redraw(name, args.out, args.scale)
            if args.redraw
            else experiments.reproduce(
                name, args.out, args.scale, args.workers, args.scheduler, data
            )
        )
        print(made, end="\n\n", file=sys.stderr if args.json else sys.stdout, flush=True)
        done.append(
            {"name": name, "tables": [*map(vars, made.tables)], "files": [*map(str, made.files)]}
        )
    if args.json:
        print(json.dumps(done))


def mark(args: Namespace) -> None:
    """Mark the exercises in a folder of notebooks. This runs the students' code."""
    table = marking.mark(args.folder, args.out, args.seconds, args.overwrite)
    listing = [dict(zip(["name", "passed", "note"], row)) for row in table.rows]
    _show(args, f"{table}\nWrote {args.out}", listing)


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


def _keywords(args: Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(args).items() if name in KEYWORDS}


def _refuse(args: Namespace, flags: list[str], subject: str) -> None:
    for flag in flags:
        if getattr(args, flag) is not None:
            raise ValueError(f"--{flag} does not apply to {subject}.")


def _show(args: Namespace, for_people: object, for_programs: Any) -> None:
    print(json.dumps(for_programs) if args.json else for_people)


def _check_picture(path: str) -> None:
    from matplotlib.backend_bases import FigureCanvasBase

    check_destination(path)
    formats = FigureCanvasBase.get_supported_filetypes().keys() - {"pgf"}  # which needs LaTeX
    choose("picture format", Path(path).suffix[1:], sorted(formats))
