"""Turning results into the cells of a table."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from numrnn._support.tables import Table
from numrnn.core.arrays import Array
from numrnn.experiments.results import Results

Column = Callable[[Results], str]


def number(value: Any) -> str:
    """Four figures, in which 100 is never a rounded 99.996."""
    return f"{min(value, 99.99) if value < 100 else value:.4g}"


def summary(score: str, *statistics: Callable[[Array], Any]) -> Column:
    """Statistics over the seeds, with a slash between them."""
    return lambda run: " / ".join(number(each(run[score])) for each in statistics)


def spread(score: str) -> Column:
    """The median, with the least and the greatest where seeds differ."""

    def show(run: Results) -> str:
        median, low, high = (number(each(run[score])) for each in (np.median, np.min, np.max))
        return median if low == high else f"{median} ({low}–{high})"

    return show


def chosen(*factors: str) -> Column:
    """The values of factors that were picked on validation data."""
    return lambda run: ", ".join(run.chosen.factors.get(name, "") for name in factors)


def under(column: Column, **factors: object) -> Column:
    """A column for some of each row's runs."""
    return lambda run: column(run.where(**factors))


def printed(numbers: Mapping[str, str], *factors: str) -> Column:
    """A paper's numbers, which are keyed by the values of these factors."""
    return lambda run: numbers[" ".join(run.chosen.factors[name] for name in factors)]


def table(
    rows: Sequence[str], columns: Mapping[str, Column], note: str = ""
) -> Callable[[Results], Table]:
    """A row for each combination of the factors ``rows``. A cell with no run is left empty."""

    def cell(column: Column, run: Results) -> str:
        try:
            return column(run)
        except LookupError:
            return ""

    def make(results: Results) -> Table:
        body = [
            [*key, *(cell(column, run) for column in columns.values())]
            for key, run in results.groups(*rows).items()
        ]
        return Table([*map(str.capitalize, rows), *columns], body, [note] * bool(note))

    return make
