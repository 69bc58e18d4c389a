"""Any rule against the exact gradient: how well aligned, how biased and how noisy."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from numrnn._support import arguments
from numrnn.cells import Cell
from numrnn.checks.cell_check import random_batch
from numrnn.checks.draws import Draws, flatten
from numrnn.core.arrays import Array
from numrnn.memory import Memory
from numrnn.model import Model
from numrnn.model.preconditions import check_single
from numrnn.rules import Rule, exact_rule, get_rule, gradient, rule_name
from numrnn.tasks import Batch

ROUNDING = 1e-9
SURPRISING = 6.0
"""A mean this many standard errors from the exact gradient shows bias."""

VERDICTS = ("exact", "consistent with unbiased", "biased")


@dataclasses.dataclass(frozen=True)
class Comparison:
    """A rule's estimates ĝ against the exact g.

    The cosine, bias and variance are over the cell's parameters, where rules differ. The
    verdict is over all of them.
    """

    rule: str
    hidden: int
    length: int
    layers: int

    cosine: float
    """The mean cosine between one estimate and g."""

    bias: float
    """‖E ĝ − g‖ / ‖g‖, after removing what the finite number of draws would add by chance."""

    variance: float
    """E‖ĝ − E ĝ‖² / ‖g‖²."""

    surprise: float
    """The most standard errors by which the mean misses g: in an entry, or along a block of g."""

    worst: str
    """The parameter in which it does."""

    resolution: float
    """The smallest bias along g, as a share of g, that these draws could have shown."""

    is_noisy: bool
    """Whether the estimates differ from each other."""

    @property
    def verdict(self) -> str:
        """One of "exact", "consistent with unbiased" and "biased"."""
        return VERDICTS[2 if self.surprise >= SURPRISING else self.is_noisy]


def compare(
    model: Model, batch: Batch, rule: str | Rule | type[Rule], draws: int = 200, rng: int = 0
) -> Comparison:
    """Compare ``draws`` estimates with the exact gradient, in float64, for one network."""
    check_single(model)
    count = arguments.whole_number("draws", draws, least=2)
    key = arguments.whole_number("rng", rng, least=0)
    return comparison_of(Draws(model[0].astype("float64"), batch, get_rule(rule), count, key))


def comparison_of(source: Draws) -> Comparison:
    """The draws against the exact gradient. A bias is believed only of independent draws."""
    g = flatten(gradient(source.model[[0]], source.batch, exact_rule(source.model))[1])[0]
    found = _judge(source, source.together(), g)
    if found.verdict == "biased" and source.has_noise_of_its_own():
        return _judge(source, source.one_by_one(), g)
    return found


def _judge(source: Draws, estimates: Array, g: Array) -> Comparison:
    model = source.model
    names = sorted(model.params)
    owners = np.repeat(names, [model.params[name].size for name in names])
    in_cell = np.isin(owners, model.cell_params)
    if estimates.shape[1] != len(g):
        raise ValueError("A rule must give every parameter a gradient of its shape, seeds first.")
    if not (np.isfinite(estimates).all() and np.isfinite(g).all() and g[in_cell].any()):
        raise ValueError(
            f"Cannot compare {rule_name(source.rule)}: it is not finite, or the gradient is zero."
        )
    estimates, g = (each / np.abs(g).max() for each in (estimates, g))  # or squares may overflow
    size = np.linalg.norm(g[in_cell])
    errors = (estimates - g) / size
    mean, variance = errors.mean(axis=0), (errors - errors[0]).var(axis=0, ddof=1)

    # A bias too small to show in any one entry adds up along its block, or along the whole of g.
    blocks = np.array([*(g * (owners == name) for name in names), g * in_cell])
    along = errors @ (blocks / np.maximum(np.linalg.norm(blocks, axis=1), 1e-300)[:, None]).T
    tested = np.column_stack([errors, along])
    rounding = ROUNDING * np.linalg.norm(g) / size
    standard_error = tested.std(axis=0, ddof=1) / np.sqrt(len(errors)) + rounding / SURPRISING
    surprises = np.abs(tested.mean(axis=0)) / standard_error

    norms = np.linalg.norm(estimates[:, in_cell], axis=1) * size
    return Comparison(
        rule=rule_name(source.rule, defaults=False),
        hidden=model.hidden,
        length=source.batch.inputs.shape[1],
        layers=model.layers,
        cosine=float(np.mean(estimates @ (g * in_cell) / np.maximum(norms, 1e-300))),
        bias=float(np.sqrt(max(0, np.sum((mean**2 - variance / len(errors))[in_cell])))),
        variance=float(variance[in_cell].sum()),
        surprise=float(surprises.max()),
        worst=str([*owners, *names][np.argmax(surprises[:-1])]),
        resolution=float(SURPRISING * standard_error[-1]),
        is_noisy=bool(variance.sum() > rounding**2),
    )


def compare_rules(
    rules: Sequence[str | Rule | type[Rule]],
    cell: str | Cell | type[Cell] = "lstm",
    lengths: Sequence[int] = (20,),
    widths: Sequence[int] = (4,),
    draws: int = 200,
    **settings: Any,
) -> list[Comparison]:
    """Compare each rule at each length and width, on one random sequence and an untrained network.

    The gates start open, so that the past matters. ``settings`` go to :class:`Model`.
    """
    found = []
    for rule in map(get_rule, arguments.several("rules", rules)):
        for hidden in arguments.several("widths", widths):
            defaults: dict[str, Any] = {
                "gate_bias": 2,
                "memory": Memory("mean") if rule.needs_memory else None,
            }
            model = Model(cell, 2, hidden, 2, **defaults | settings)
            found += [
                compare(model, random_batch(model, length, size=1), rule, draws)
                for length in arguments.several("lengths", lengths)
            ]
    return found
