"""A folder's ``results.csv``, which every sweep adds to and none takes from."""

import csv
import itertools
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from numrnn._support.files import replacing, write_csv

Row = dict[str, str]


def add_results(path: Path, table: Iterable[Sequence[object]]) -> list[str]:
    """Merge a sweep's heading and rows into the file, and return what a user should know of that.

    The columns before ``seed`` name a point. New rows take the place of those for the same point
    and seed, and if that changes a score, the old file is kept under another name.
    """
    with tempfile.TemporaryDirectory() as folder:  # to compare the rows as they are written
        write_csv(Path(folder, path.name), table)
        heading, new = _read(Path(folder, path.name))
    try:
        old_heading, old = _read(path) if path.exists() else (heading, [])
    except (ValueError, csv.Error):  # not ours, or saved again by a spreadsheet
        old_heading, old, is_changed = heading, [], True
    else:
        is_changed = False
    factors = _union(*(names[: names.index("seed")] for names in (old_heading, heading)))
    scores = _union(*(names[names.index("seed") + 1 : -1] for names in (old_heading, heading)))

    def place(row: Row) -> tuple[str, ...]:
        return tuple(row.get(name, "") for name in [*factors, "seed"])

    places = {place(row) for row in new} | {place(row | {"seed": ""}) for row in new}
    others = [row for row in old if place(row) not in places]
    written = {frozenset(row.items()) for row in new}
    is_changed |= any(
        place(row) in places and row.keys() & set(scores) and frozenset(row.items()) not in written
        for row in old
    )
    notes = [f"{path} also holds {len(others)} rows of earlier sweeps."] * bool(others)
    if is_changed:
        names = (path.with_stem(f"{path.stem}-{k}") for k in itertools.count(1))
        aside = next(name for name in names if not name.exists())
        with replacing(aside) as partial:
            partial.write_bytes(path.read_bytes())
        notes.append(f"{path} held other results, which are kept in {aside}.")
    columns = [*factors, "seed", *scores, "error"]
    write_csv(path, [columns, *([_cell(row.get(k, "")) for k in columns] for row in others + new)])
    return notes


def _read(path: Path) -> tuple[list[str], list[Row]]:
    """The heading, and each row without its empty cells."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        heading, *rows = csv.reader(file)
    if "seed" not in heading or heading[-1] != "error":
        raise ValueError(f"{path} is not the table of a sweep.")
    return heading, [{k: cell for k, cell in zip(heading, row) if cell} for row in rows]


def _union(first: list[str], second: list[str]) -> list[str]:
    return list(dict.fromkeys(first + second))


def _cell(text: str) -> object:
    """A negative number goes back as a number, since as text it would be taken for a formula."""
    try:
        return float(text) if text.startswith("-") else text
    except ValueError:
        return text
