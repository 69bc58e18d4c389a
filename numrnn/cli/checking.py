"""The commands that check code: cells, and students' answers."""

import signal
from argparse import Namespace

import numrnn as nr
from numrnn._support.arguments import whole_number
from numrnn.cli.output import show
from numrnn.course import marking


def mark(args: Namespace) -> None:
    """Mark the exercises in a folder of notebooks. This runs the students' code."""
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)  # tidy up, as after Ctrl-C
    try:
        table = marking.mark(args.folder, args.out, args.seconds, args.overwrite)
    finally:
        signal.signal(signal.SIGTERM, usual)
    listing = [dict(zip(["name", "passed", "note"], row)) for row in table.rows]
    show(args, f"{table}\nWrote {args.out}", listing)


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
    show(args, text, [{"name": cell, **report.as_dict()} for cell, report in reports.items()])
    return 0 if all(reports.values()) else 1
