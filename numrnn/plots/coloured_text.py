"""A text, coloured by what one unit does while reading it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from numrnn.analysis.counting import traced
from numrnn.model import Model
from numrnn.plots.lettering import drawable, families
from numrnn.plots.style import axes, checked_units, colour_bar

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLUMNS, MOST_ROWS = 80, 40


def text(
    model: Model,
    text: str,
    unit: int,
    variable: str | None = None,
    rows: int = MOST_ROWS,
    ax: Axes | None = None,
) -> Axes:
    """Each character on the colour of the unit's state just after it, for the first ``rows`` rows.

    ``variable`` is any name in ``model.trace``. The default is the state that counts.
    """
    places, row, column = [], 0, 0
    for symbol in text:
        if row >= min(rows, MOST_ROWS):
            break
        places.append((row, column))
        row, column = (row + 1, 0) if symbol == "\n" or column + 1 == COLUMNS else (row, column + 1)
    name, trace = traced(model, text[: len(places)], variable)
    values = trace[:, checked_units(model, [unit])[0]]
    grid = np.full((places[-1][0] + 1, COLUMNS), np.nan)
    grid[tuple(np.transpose(places))] = values

    ax = axes(ax, 9.5, 0.8 + 0.2 * len(grid))
    low, high = np.percentile(values, [2, 98])  # a few outliers would wash out the rest
    image = ax.imshow(
        grid, cmap="coolwarm", vmin=low, vmax=high, aspect="auto", interpolation="nearest"
    )
    visible = "".join(
        "¶" if symbol == "\n" else symbol if symbol.isprintable() else " "
        for symbol in text[: len(places)]
    )
    for shown, (row, column) in zip(drawable(ax.figure, visible, "monospace"), places):
        ax.text(
            column,
            row,
            shown,
            ha="center",
            va="center",
            family=families("monospace"),
            fontsize=9,
            parse_math=False,
            in_layout=False,
        )
    ax.set_axis_off()
    colour_bar(ax, image, label=f"{name}[{unit}]", pad=0.01)
    return ax
