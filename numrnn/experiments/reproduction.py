"""``reproduce``: from an experiment's name to its numbers, table and figure."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from numrnn._support.arguments import choose
from numrnn._support.files import FilePath, make_folder
from numrnn._support.tables import Table
from numrnn.experiments import claims, fun, mali, ours, results
from numrnn.experiments.experiment import SHARES
from numrnn.training.sweeps import run_points

EXPERIMENTS = mali.EXPERIMENTS | fun.EXPERIMENTS | ours.EXPERIMENTS


@dataclass(frozen=True, repr=False)
class Reproduction:
    name: str
    tables: list[Table]
    files: list[Path]

    def __repr__(self) -> str:
        wrote = f"Wrote {', '.join(map(str, self.files))}"
        return "\n\n".join([EXPERIMENTS[self.name].title, *map(repr, self.tables), wrote])


def reproduce(
    name: str,
    out: FilePath = "results",
    scale: str = "usual",
    workers: int | None = None,
    scheduler: str | None = None,
    data: Mapping[str, FilePath | None] | None = None,
    progress: bool = True,
) -> Reproduction:
    """Run an experiment, and write its numbers and its table or figure in the folder ``out``.

    ``scale`` is "tiny", "quick", "usual" or "full". Runs are kept as :func:`numrnn.sweep` keeps
    them, so experiments share them. ``data`` names local copies of "ptb" and "text8".
    """
    name, scale = choose("experiment", name, EXPERIMENTS), choose("scale", scale, SHARES)
    experiment, copies = EXPERIMENTS[name], {k: v for k, v in (data or {}).items() if v}
    wanted = [
        point | ({"data": copies[point["task"]]} if point["task"] in copies else {})
        for point in experiment.points(scale)
    ]
    measure = functools.partial(experiment.measure, share=SHARES[scale])  # type: ignore[call-arg]
    found = run_points(wanted, out, workers, scheduler, measure, progress)
    if failed := found.failed:
        raise ValueError(
            f"{len(failed)} runs failed. The first, {failed[0]['point']}: {failed[0]['error']}"
        )
    results.write(found, _numbers(name, out, scale), experiment.series)
    return redraw(name, out, scale)


def redraw(name: str, out: FilePath = "results", scale: str = "usual") -> Reproduction:
    """Make the table and the figure again from the numbers in ``out``, without training."""
    name, scale = choose("experiment", name, EXPERIMENTS), choose("scale", scale, SHARES)
    numbers = _numbers(name, out, scale)
    if not numbers.is_file():
        raise FileNotFoundError(f"There is no {numbers} to draw from. Run the experiment first.")
    make_folder(out)
    experiment, found = EXPERIMENTS[name], results.read(numbers)
    tables = [experiment.table(found)] if experiment.table else []
    if verdicts := claims.verdicts(experiment.claims, found):
        tables.append(Table(claims.HEAD, verdicts))
    files = []
    if tables:
        files.append(numbers.with_suffix(".md"))
        files[-1].write_text("\n\n".join(t.markdown() for t in tables) + "\n", encoding="utf-8")
    if experiment.figure:
        import matplotlib

        files.append(numbers.with_suffix(".png"))
        with matplotlib.rc_context({"font.size": 12}):
            experiment.figure(found).savefig(files[-1], dpi=110)
    return Reproduction(name, tables, files)


def _numbers(name: str, out: FilePath, scale: str) -> Path:
    """A small run must not take the place of the numbers from a long one."""
    return Path(out, f"{name}.csv" if scale == "usual" else f"{name}-{scale}.csv")
