"""One network reading one string."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from numrnn.analysis.counting import counting_unit, traced
from numrnn.model import Model
from numrnn.model.preconditions import check_single, language_of, task_of
from numrnn.plots.lettering import drawable
from numrnn.plots.style import (
    GREY,
    PALETTE,
    SHADE,
    axes,
    cell_colour,
    checked_units,
    label_inputs,
    legend,
)
from numrnn.proofs import first_mistake
from numrnn.tasks import Language

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_UNITS = 10


def states(
    model: Model,
    word: str,
    variable: str | None = None,
    units: Sequence[int] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each unit's state against time, beside the true depth, with the first mistake marked.

    ``variable`` is any name in ``model.trace``. The default is the state that counts.
    """
    name, trace = traced(model, word, variable)
    units = checked_units(model, range(min(model.hidden, MOST_UNITS)) if units is None else units)
    ax = axes(ax)
    for unit, colour in zip(units, cycle(PALETTE if len(units) > 1 else [cell_colour(model)])):
        ax.plot(
            trace[:, unit], "." * (len(trace) <= 200) + "-", color=colour, label=f"{name}[{unit}]"
        )
    ax.set_ylabel(name)
    label_inputs(ax.xaxis, model, word)

    task, twins = task_of(model), list[Any]()
    if isinstance(task, Language):
        if (mistake := first_mistake(model, word)) is not None:
            ax.axvline(mistake, color="black", linestyle=":", label="first mistake")
        if depths := task.depths(word):
            twins.append(ax.twinx())
            [twin] = twins
            for (label, depth), dashes in zip(
                depths.items(), cycle(["--", "-.", (0, (1, 2)), (0, (7, 2))])
            ):
                twin.plot(depth, color=GREY, linestyle=dashes, linewidth=1, label=label)
            twin.set_ylabel("true depth", color=GREY)
            twin.locator_params(axis="y", integer=True)
            twin.spines["top"].set_visible(False)
    legend(ax, *twins)
    return ax


def path(model: Model, word: str, units: Sequence[int] = (0, 1), ax: Axes | None = None) -> Axes:
    """The path of two units' states, with each point named after its input: a1, a2, … b1, …"""
    name, trace = traced(model, word)
    if model.hidden < 2 or np.size(units) != 2:
        raise ValueError("A path needs exactly two units. For a network of one, plot its states.")
    points = trace[:, checked_units(model, units)]
    ax = axes(ax, 5.5, 5)
    ax.plot(*points.T, color=SHADE, zorder=1)

    task = task_of(model)
    inputs = np.array(list(task.boundary + word))
    for symbol, colour in zip(
        dict.fromkeys(inputs.tolist()), cycle([GREY] * len(task.boundary) + PALETTE)
    ):
        x, y = points[inputs == symbol].T
        ax.scatter(x, y, s=22, color=colour, label=symbol, zorder=2)

    # Where steps shrink the labels would pile up, so one that would hide another is left out.
    scaled = points / (np.ptp(points, axis=0) + 1e-12) / (0.07, 0.035)
    seen: Counter[str] = Counter()
    placed: list[int] = []
    for t, symbol in enumerate(inputs.tolist()):
        seen[symbol] += 1
        if not (np.abs(scaled[placed] - scaled[t]) < 1).all(axis=1).any():
            placed.append(t)
            label = drawable(ax.figure, symbol) + str(seen[symbol]) * (symbol != task.boundary)
            ax.annotate(
                label, points[t], (4, 3), textcoords="offset points", fontsize=8, parse_math=False
            )
    ax.margins(0.08)
    ax.set(xlabel=f"{name}[{units[0]}]", ylabel=f"{name}[{units[1]}]")
    legend(ax)
    return ax


def gates(model: Model, word: str, unit: int | None = None, ax: Axes | None = None) -> Axes:
    """One unit's gates against time. The default unit is the one that counts."""
    check_single(model)
    [unit] = checked_units(model, [counting_unit(model, word) if unit is None else unit])
    trace = model[0].trace(word)
    ax = axes(ax)
    # Saturated gates coincide, so each line is thinner than the one beneath it.
    shown = [gate for gate in model.cell.gates if gate in trace] or ["h"]
    for gate, colour, width in zip(shown, cycle(PALETTE), np.linspace(4, 1.2, len(shown))):
        ax.plot(trace[gate][:, unit], color=colour, linewidth=width, label=gate)
    ax.set_ylabel(f"gates of unit {unit}")
    label_inputs(ax.xaxis, model, word)
    legend(ax)
    return ax


def steps(model: Model, n: int, ax: Axes | None = None) -> Axes:
    """How far the counting unit moves at each of ``n`` steps up. A counter's steps are even."""
    word = language_of(model).deep_words(n)[0]
    name, trace = traced(model, word)
    unit = counting_unit(model, word)
    rising = trace[len(task_of(model).boundary) :][:n, unit]
    ax = axes(ax)
    ax.bar(range(2, n + 1), np.abs(np.diff(rising)), color=cell_colour(model))
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="depth", ylabel=f"step of {name}[{unit}]")
    return ax
