"""Any rule against the exact gradient: how well aligned, how biased and how noisy."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from numrnn._support import arguments
from numrnn.cells import Cell
from numrnn.checks.cell_check import random_batch
from numrnn.checks.gradient_check import randomized
from numrnn.core.arrays import Array, Named
from numrnn.memory import Memory
from numrnn.model import Model
from numrnn.model.preconditions import check_single
from numrnn.rules import Rule, exact_rule, get_rule, gradient, rule_name
from numrnn.tasks import Batch

ROUNDING = 1e-9
SURPRISING = 6.0
"""A mean this many standard errors from the exact gradient shows bias."""

NUMBERS_PER_CALL = 2**22


@dataclasses.dataclass(frozen=True)
class Comparison:
    """A rule's estimates ĝ against the exact g, over the cell's parameters."""

    rule: str
    hidden: int
    length: int

    cosine: float
    """The mean cosine between one estimate and g."""

    bias: float
    """‖E ĝ − g‖ / ‖g‖, after removing what the finite number of draws would add by chance."""

    variance: float
    """E‖ĝ − E ĝ‖² / ‖g‖²."""

    surprise: float
    """The most standard errors by which the mean misses g, in any entry or along g itself."""

    resolution: float
    """The smallest bias along g, as a share of g, that these draws could have shown."""

    @property
    def verdict(self) -> str:
        """One of "exact", "consistent with unbiased" and "biased"."""
        if self.bias < ROUNDING and self.variance < ROUNDING**2:
            return "exact"
        return "consistent with unbiased" if self.surprise < SURPRISING else "biased"


def compare(
    model: Model, batch: Batch, rule: str | Rule | type[Rule], draws: int = 200, rng: int = 0
) -> Comparison:
    """Compare ``draws`` estimates with the exact gradient, in float64, for one network."""
    check_single(model)
    model, rule = model[0].astype("float64"), get_rule(rule)
    g = _flatten(model, gradient(model[[0]], batch, exact_rule(model))[1])[0]
    estimates = np.concatenate(
        list(_estimates(model, batch, rule, arguments.whole_number("draws", draws, least=2), rng))
    )
    if not (np.isfinite(estimates).all() and g.any()):
        raise ValueError(
            f"Cannot compare {rule_name(rule)}: it is not finite, or the gradient is zero."
        )
    size = np.linalg.norm(g)
    errors = (estimates - g) / size
    errors = np.column_stack([errors, errors @ g / size])
    mean, variance = errors.mean(axis=0), errors.var(axis=0, ddof=1)
    standard_error = np.sqrt(variance / len(errors)) + ROUNDING / SURPRISING
    return Comparison(
        rule=rule_name(rule, defaults=False),
        hidden=model.hidden,
        length=batch.inputs.shape[1],
        cosine=float(
            np.mean(estimates @ g / np.maximum(np.linalg.norm(estimates, axis=1) * size, 1e-300))
        ),
        bias=float(np.sqrt(max(0, np.sum(mean[:-1] ** 2 - variance[:-1] / len(errors))))),
        variance=float(variance[:-1].sum()),
        surprise=float(np.max(np.abs(mean) / standard_error)),
        resolution=float(SURPRISING * standard_error[-1]),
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


@dataclasses.dataclass(frozen=True, repr=False)
class RuleReport:
    """What :func:`check_rule` found. It is true unless the rule is biased."""

    comparisons: list[Comparison]

    @property
    def verdict(self) -> str:
        """The worst verdict at any length: "exact", "consistent with unbiased" or "biased"."""
        return max(
            (each.verdict for each in self.comparisons),
            key=["exact", "consistent with unbiased", "biased"].index,
        )

    def __bool__(self) -> bool:
        return self.verdict != "biased"

    def __repr__(self) -> str:
        lines = [f"{self.comparisons[0].rule} is {self.verdict}."]
        for each in self.comparisons:
            line = f"  {each.length:3} steps: cosine {each.cosine:.3f}, "
            line += f"bias {each.bias:.2g}, variance {each.variance:.2g}"
            noisy = each.verdict == "consistent with unbiased"
            lines.append(
                line + f"; a bias of {each.resolution:.1%} along the gradient would show" * noisy
            )
        return "\n".join(lines)


def check_rule(
    rule: str | Rule | type[Rule],
    cell: str | Cell | type[Cell] = "lstm",
    layers: int = 1,
    lengths: Sequence[int] = (4, 30),
    draws: int = 2000,
    rng: int = 0,
) -> RuleReport:
    """Say whether a rule is exact, consistent with unbiased, or biased, on ragged random batches.

    Examples
    --------
    >>> [check_rule(rule).verdict for rule in ("rtrl", "uoro", "tbptt")]
    ['exact', 'consistent with unbiased', 'biased']
    """
    rule, generator = get_rule(rule), arguments.generator(rng)
    memory = Memory(top=2) if rule.needs_memory else None
    model = randomized(Model(cell, 2, 3, 2, layers=layers, memory=memory, gate_bias=1), generator)
    return RuleReport(
        [
            compare(model, random_batch(model, n, 2, generator), rule, draws, rng)
            for n in arguments.several("lengths", lengths)
        ]
    )


def _estimates(model: Model, batch: Batch, rule: Rule, draws: int, rng: int) -> Iterator[Array]:
    """Rows of estimates. Copies of the network under other seeds draw other noise."""
    first, second = (
        _flatten(model, gradient(model[[0]], batch, rule, key)[1]) for key in (rng, rng + 1)
    )
    if np.array_equal(first, second):
        yield from (first, second)
        return
    at_once = max(1, NUMBERS_PER_CALL // (first.size * len(batch) * model.hidden))
    for start in range(0, draws, at_once):
        copies = model[[0] * min(at_once, draws - start)]
        copies.seeds = tuple(range(start, start + len(copies)))
        yield _flatten(model, gradient(copies, batch, rule, rng)[1])


def _flatten(model: Model, grads: Named) -> Array:
    return np.concatenate(
        [grads[name].reshape(len(grads[name]), -1) for name in model.cell_params], axis=1
    )
