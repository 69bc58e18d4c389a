"""Every derivative of a cell against finite differences, from the most local outwards."""

from collections.abc import Iterator

import numpy as np

from numrnn._support import arguments
from numrnn.cells import Cell, Elementwise
from numrnn.checks.differences import Differences
from numrnn.checks.gradient_check import gradcheck, randomized, with_params
from numrnn.checks.report import Block, Report
from numrnn.core.arrays import FEATURES, Array, Named
from numrnn.core.losses import LOSSES
from numrnn.core.network import Network
from numrnn.model import Model
from numrnn.model.inference import one_step
from numrnn.model.preconditions import check_model
from numrnn.tasks import Batch

INPUTS, HIDDEN, OUTPUTS = 2, 3, 2
LENGTHS = (1, 2, 7)


def check_cell(
    cell: str | Cell | type[Cell], layers: int = 2, rng: int | np.random.Generator = 0
) -> Report:
    """Check a cell at random parameters and states. The report is true if all is well.

    It checks the partial derivatives that the cell writes, the dense Jacobians of one step,
    and the gradient of both losses over ragged batches of several lengths.

    Examples
    --------
    >>> bool(check_cell("gru"))
    True
    """
    generator = arguments.generator(rng)
    single = randomized(Model(cell, INPUTS, HIDDEN, OUTPUTS), generator)
    blocks = list(_partials(single, generator))
    blocks += _jacobians(
        randomized(Model(cell, INPUTS, HIDDEN, OUTPUTS, layers=layers), generator), generator
    )
    for loss in LOSSES:
        model = Model(cell, INPUTS, HIDDEN, OUTPUTS, layers=layers, loss=loss)
        for length in LENGTHS:
            blocks += gradcheck(
                model, random_batch(model, length, rng=generator), rng=generator
            ).blocks
    return Report(blocks)


def random_batch(
    model: Model,
    length: int,
    size: int = 3,
    rng: int | np.random.Generator = 0,
    ragged: bool = True,
) -> Batch:
    """Random inputs and targets that fit ``model``. The first sequence has the full length."""
    check_model(model)
    generator = arguments.generator(rng)
    shape = arguments.whole_number("size", size), arguments.whole_number("length", length)
    lengths = generator.integers(1 if ragged else length, length + 1, size)
    lengths[0] = length
    targets = (
        generator.random((*shape, model.outputs))
        if model.loss == "mse"
        else generator.integers(model.outputs, size=shape)
    )
    return Batch(generator.normal(size=(*shape, model.inputs)), targets, lengths)


def _partials(model: Model, rng: np.random.Generator) -> Iterator[Block]:
    """∂y/∂x for the results y and arguments x of each element-wise function."""
    net = Network(model)
    values = {name: rng.uniform(-1, 1, net.zeros(1)[at].shape) for name, at in net.parts[0].items()}
    values |= {"x": rng.normal(size=(INPUTS, 1, 1)), "1": np.ones((1, 1, 1))}
    for stage in net.layers[0].stages:
        before = dict(values)
        record = stage.forward(values)
        if isinstance(stage, Elementwise) and stage.reads[0].isidentifier():
            point: Named = {x: before[x].ravel() for x in stage.reads}
            pushed = {x: {x: np.eye(HIDDEN)[:, None]} for x in point}
            for tangents in pushed.values():
                stage.push(record, tangents)
            for y in (y for y in record() if y in values):

                def function(stacked: Named, stage: Elementwise = stage, y: str = y) -> Array:
                    return stage.function(*(x.T[:, None] for x in stacked.values()))[0][y][:, 0].T

                claimed = {x: pushed[x].get(y, np.zeros((HIDDEN, 1, HIDDEN)))[:, 0] for x in point}
                found = Differences(function, point, claimed, rng)
                yield from (
                    Block.compare(f"∂{y}/∂{x}", claimed[x], found.measured[x], found.floor)
                    for x in point
                )


def _jacobians(model: Model, rng: np.random.Generator) -> Iterator[Block]:
    """The blocks of J and F, which come from pulling back, and those of J from pushing forward."""
    net = Network(model)
    x, s = rng.normal(size=INPUTS), rng.uniform(-1, 1, net.size)
    J, F = model.jacobians(x, s)
    step = net.step(x[:, None, None], s[:, None, None])
    pushed = step.push(np.eye(net.size)[..., None, None])[..., 0, 0].T

    def new_state(stacked: Named) -> Array:
        states = stacked.pop("state")
        fixed = {name: np.repeat(p[None], len(states), axis=0) for name, p in model.params.items()}
        return one_step(with_params(model, fixed | stacked), x, states).state[..., 0].T

    found = Differences(
        new_state, {"state": s} | {name: model.params[name] for name in F}, {"state": J} | F, rng
    )
    where = {
        prefix + name: index[FEATURES]
        for prefix, parts in zip(model.prefixes, net.parts)
        for name, index in parts.items()
    }
    for new, rows in where.items():
        for old, columns in where.items():
            measured = found.measured["state"][rows, columns]
            yield Block.compare(f"J[{new}', {old}]", J[rows, columns], measured, found.floor)
            yield Block.compare(
                f"pushed J[{new}', {old}]", pushed[rows, columns], measured, found.floor
            )
        for name in F:
            yield Block.compare(
                f"F[{new}', {name}]", F[name][rows], found.measured[name][rows], found.floor
            )
