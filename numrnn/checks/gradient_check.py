"""Gradients against finite differences: a model's, or those of any plain function."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numrnn._support import arguments
from numrnn.checks.differences import SAMPLED_PER_BLOCK, Differences
from numrnn.checks.report import Block, Report
from numrnn.core.arrays import Array, Named
from numrnn.core.network import Cursor, Network
from numrnn.core.readout import Readout
from numrnn.model import Model
from numrnn.rules import Episode, Rule, exact_rule, get_rule
from numrnn.tasks import Batch

REDRAWS = 5


def gradcheck(
    subject: Model | Callable[..., float],
    at: Batch | Mapping[str, ArrayLike],
    claimed: Mapping[str, ArrayLike] | None = None,
    *,
    adjoints: Mapping[str, ArrayLike] | None = None,
    rule: str | Rule | type[Rule] | None = None,
    rng: int | np.random.Generator = 0,
) -> Report:
    """Compare a gradient with central differences in float64. The report is true if they agree.

    ``gradcheck(model, batch)`` checks the exact gradient, or ``rule``'s. It works on a copy,
    with noise added to every parameter and from a random state, since zeros hide mistakes.

    ``gradcheck(loss_fn, params, claimed)`` checks your own ``claimed`` gradients of
    ``loss_fn(params)``. Both are dicts of arrays.

    With ``adjoints={"h": dh}``, where ``dh[t]`` is your derivative of the loss by h at step
    t, it also finds the step where a backward sweep first goes wrong. ``loss_fn`` is then
    called as ``loss_fn(params, nudges)``, and must add ``nudges["h"][t]`` to h as soon as it
    has computed h at step t.

    Examples
    --------
    >>> params = {"w": np.array([1.0, 2.0])}
    >>> gradcheck(lambda p: np.sum(p["w"] ** 2), params, {"w": np.array([2.0, 5.0])})
    FAILED: 1 of 1 blocks differ from finite differences.
      w at entry [1]: claimed 5, measured 4 (error 2.5e-01)
    """
    generator = arguments.generator(rng)
    if (
        isinstance(subject, Model)
        and isinstance(at, Batch)
        and claimed is None
        and adjoints is None
    ):
        return _check_model(subject, at, get_rule(rule or exact_rule(subject)), generator)
    if callable(subject) and isinstance(at, Mapping) and isinstance(claimed, Mapping):
        return _check_function(subject, at, claimed, adjoints, generator)
    raise TypeError(
        "Call gradcheck(model, batch), or gradcheck(loss_fn, params, claimed) with two dicts."
    )


def randomized(model: Model, rng: np.random.Generator) -> Model:
    """A float64 copy with noise on every parameter, as wide as that of the starting weights."""
    copy = model.astype("float64")
    for p in copy.params.values():
        p += rng.uniform(-1, 1, p.shape) / np.sqrt(model.hidden)
    return copy


def with_params(model: Model, stacked: Named) -> Model:
    """An ensemble like ``model[0]``, with a network for each row of the ``stacked`` arrays."""
    ensemble = model[[0]]
    ensemble.seeds *= len(next(iter(stacked.values())))
    ensemble.params = stacked
    return ensemble


def _check_model(model: Model, batch: Batch, rule: Rule, rng: np.random.Generator) -> Report:
    for _ in range(REDRAWS):
        copy = randomized(model, rng)
        start = rng.uniform(-1, 1, (Network(copy, batch.inputs.shape[1]).size, 1, len(batch)))

        def losses(stacked: Named, start: Array = start, copy: Model = copy) -> Array:
            net = Network(with_params(copy, stacked), batch.inputs.shape[1])
            cursor = Cursor(start.repeat(net.seeds, axis=1))
            return Readout(net).summed_loss(batch, cursor) / batch.lengths.sum()

        grads = rule.gradient(Episode(copy, batch, cursor=Cursor(start.repeat(len(copy), axis=1))))
        blocks, near_kink = [], False
        for k, network in enumerate(copy):
            claimed = {name: g[k] for name, g in grads.items()}
            found = Differences(losses, network.params, claimed, rng)
            label = f" of seed {copy.seeds[k]}" * copy.is_ensemble
            blocks += [
                Block.compare(n + label, claimed[n], m, found.floor)
                for n, m in found.measured.items()
            ]
            near_kink |= found.near_kink
        report = Report(blocks, note=_note(found))
        if report or not near_kink:
            break
    return report


def _check_function(
    loss_fn: Callable[..., float],
    params: Mapping[str, ArrayLike],
    claimed: Mapping[str, ArrayLike],
    adjoints: Mapping[str, ArrayLike] | None,
    rng: np.random.Generator,
) -> Report:
    point, grads, per_step = _floats(params), _floats(claimed), _floats(adjoints or {})
    if not point:
        raise ValueError("params is empty, so there is nothing to check.")
    for name, p in point.items():
        if name not in grads or grads[name].shape != p.shape:
            raise ValueError(f"claimed needs a gradient for {name!r}, of shape {p.shape}.")
    no_nudges = {name: np.zeros_like(a) for name, a in per_step.items()}

    def loss(params: Named, nudges: Named) -> Any:
        value = loss_fn(params) if adjoints is None else loss_fn(params, nudges)
        if np.ndim(value) != 0 or np.asarray(value).dtype != np.float64:
            raise ValueError("loss_fn must return the loss alone, as one float64 number.")
        return value

    found = Differences(_one_by_one(lambda p: loss(p, no_nudges)), point, grads, rng)
    blocks = [
        Block.compare(name, grads[name], m, found.floor) for name, m in found.measured.items()
    ]
    if not per_step:
        return Report(blocks, note=_note(found))

    # One block for each step and variable, in the order in which a backward sweep meets them.
    order = [
        (name, t) for t in reversed(range(max(map(len, per_step.values())))) for name in per_step
    ]
    label = {
        (name, t): f"the adjoint of {name} at step {t}"
        for name, t in order
        if t < len(per_step[name])
    }
    by_step = {text: per_step[name][t] for (name, t), text in label.items()}

    def nudged(parts: Named) -> Any:
        nudges = {
            name: np.array([parts[label[name, t]] for t in range(len(a))])
            for name, a in per_step.items()
        }
        return loss(_floats(point), nudges)

    swept = Differences(
        _one_by_one(nudged), {k: np.zeros_like(a) for k, a in by_step.items()}, by_step, rng
    )
    steps = Report(
        [Block.compare(k, by_step[k], m, swept.floor) for k, m in swept.measured.items()]
    )
    first = (
        "" if steps else f"Going back in time, the first wrong value is {steps.failures[0].name}.\n"
    )
    return Report(steps.blocks + blocks, note=first + _note(found))


def _one_by_one(function: Callable[[Named], float]) -> Callable[[Named], Array]:
    def each(stacked: Named) -> Array:
        return np.array([function(dict(zip(stacked, row))) for row in zip(*stacked.values())])

    return each


def _floats(named: Mapping[str, ArrayLike]) -> Named:
    return {name: np.array(value, np.float64) for name, value in named.items()}


def _note(found: Differences) -> str:
    sampled = (
        f"There are many parameters, so {SAMPLED_PER_BLOCK} entries of each block were measured.\n"
    )
    kink = "The loss has a kink at this point, where it has no derivative. Try another point."
    return sampled * found.is_sampled + kink * found.near_kink
