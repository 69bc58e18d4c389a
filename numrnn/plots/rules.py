"""How the learning rules assign credit, and how far they are from the exact gradient."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from numrnn import analysis
from numrnn._support.arguments import choose, several
from numrnn.model import Model
from numrnn.model.preconditions import check_single, task_of
from numrnn.plots.style import GREY, PALETTE, axes, colour_bar, label_inputs, legend, rule_style
from numrnn.rules import DTP, Rule, exact_rule, get_rule, rule_name
from numrnn.tasks import Batch

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MEASURES = {
    "cosine": "cosine with the exact gradient",
    "bias": "bias / ‖gradient‖",
    "variance": "variance / ‖gradient‖²",
}


def credit(
    model: Model,
    batch: Batch | str,
    rules: Sequence[str | Rule | type[Rule]] = ("bptt", "tbptt", "uoro", "kf-rtrl", "snap1", "dtp"),
    ax: Axes | None = None,
) -> Axes:
    """How much of the last step's loss each rule credits to the weights' use at each earlier step.

    Where a line is missing, the rule gives no credit at all.
    """
    ax = axes(ax)
    for rule in map(get_rule, several("rules", rules)):
        by_lag = analysis.signals(model, batch, rule, loss_at=-1).sizes[::-1]
        ax.semilogy(
            np.where(by_lag > 0, by_lag, np.nan), **rule_style(ax, rule_name(rule, defaults=False))
        )
    ax.set(xlabel="lag (steps before the loss)", ylabel="size of the credit")
    legend(ax)
    return ax


def comparison(
    comparisons: Sequence[analysis.Comparison],
    measure: str = "cosine",
    against: str = "length",
    ax: Axes | None = None,
) -> Axes:
    """The cosine, bias or variance from ``compare_rules``, against "length" or "width".

    On the logarithmic scale of variance, rules that have none are left out.
    """
    measure, against = (
        choose("measure", measure, MEASURES),
        choose("axis", against, ["length", "width"]),
    )
    field, other = ("length", "hidden") if against == "length" else ("hidden", "length")
    comparisons = several("comparisons", comparisons)
    varies = len({getattr(each, other) for each in comparisons}) > 1
    lines: dict[str, list[tuple[int, float]]] = {}
    for each in comparisons:
        if measure != "variance" or each.variance > 0:
            label = each.rule + f" ({other} {getattr(each, other)})" * varies
            lines.setdefault(label, []).append((getattr(each, field), getattr(each, measure)))
    ax = axes(ax)
    for label, points in lines.items():
        ax.plot(*zip(*sorted(points)), **rule_style(ax, label))
    ax.set(
        xlabel=against,
        ylabel=MEASURES[measure],
        xscale="log",
        yscale="log" if measure == "variance" else "linear",
    )
    ticks = sorted({getattr(each, field) for each in comparisons})
    ax.set_xticks(ticks, map(str, ticks))
    ax.set_xticks([], minor=True)
    legend(ax)
    return ax


def retrievals(model: Model, word: str, ax: Axes | None = None) -> Axes:
    """Which earlier steps SAB's memory retrieves at each step."""
    weights = analysis.retrievals(model, word)
    ax = axes(ax, 6, 5)
    image = ax.imshow(weights, cmap="Blues", vmin=0, interpolation="nearest")
    colour_bar(ax, image, label="attention weight", shrink=0.8)
    label_inputs(ax.xaxis, model, word, "step retrieved")
    label_inputs(ax.yaxis, model, word, "step that retrieves")
    return ax


def targets(
    model: Model, word: str, rule: DTP | None = None, unit: int = 0, ax: Axes | None = None
) -> Axes:
    """How far DTP's target lies from one unit's state at each step, beside what BPTT would ask.

    Pass ``run.rule`` to use the inverse that training learned.
    """
    check_single(model)
    rule = rule or DTP()
    if not isinstance(rule, DTP) or unit not in range(model.hidden):
        raise ValueError(f"Targets need a DTP rule, and a unit from 0 to {model.hidden - 1}.")
    ax = axes(ax)
    steps = len(task_of(model).boundary + word)
    row = (model.layers * len(model.cell.states) - 1) * model.hidden + unit
    for each, label, colour in [
        (exact_rule(model), "−α × the exact gradient", GREY),
        (rule, "DTP's target", PALETTE[1]),
    ]:
        states = analysis.signals(model, word, each).states
        assert states is not None
        ax.plot(-rule.alpha * steps * states[:, 0, row], ".-", color=colour, label=label)
    ax.axhline(0, color="black", linewidth=0.5)
    ax.set_ylabel(f"target − state, for {model.cell.states[-1]}[{unit}]")
    label_inputs(ax.xaxis, model, word)
    legend(ax)
    return ax
