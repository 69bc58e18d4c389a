"""The commands that train. Each docstring is the command's help."""

import json
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import numrnn as nr
from numrnn import experiments
from numrnn._support.arguments import choose
from numrnn._support.files import check_destination, make_folder
from numrnn.cli.output import check_picture, show
from numrnn.course.widgets import STORED
from numrnn.experiments import EXPERIMENTS
from numrnn.experiments.demo import demo as run_demo
from numrnn.training.sweeps import KEYWORDS


def demo(args: Namespace) -> None:
    """Train a GRU, an LSTM and an exact LSTM, and show how far each counts."""
    check_picture(args.out)
    if args.animation:
        choose("format of film", Path(args.animation).suffix[1:], ["gif"])
        check_destination(args.animation)
    models = {name: make_folder(args.models) / file for name, file in STORED.items() if args.models}
    for path in models.values():
        check_destination(path, args.overwrite)
    result = run_demo(args.seeds, **({} if args.epochs is None else {"epochs": args.epochs}))
    show(args, result, result.as_list())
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
    show(args, f"{run.recipe}\n\n{run}", run.as_dict())


def sweep(args: Namespace) -> int:
    """Train at every combination of the given values, on all cores. It resumes if stopped."""
    found = nr.sweep(_keywords(args), args.out, args.workers, args.scheduler)
    listing = [{"name": " ".join(each["point"].values()), **each} for each in found.records]
    show(args, f"{found}\nWrote {Path(args.out, 'results.csv')}", listing)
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
        show(args, "\n".join([*lines, "Minutes are for one core."]), listing)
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


def _keywords(args: Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(args).items() if name in KEYWORDS}
