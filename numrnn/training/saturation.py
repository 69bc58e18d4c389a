"""A penalty on gates that are neither open nor shut.

A counter leaks unless its forget gate is 1, and drifts unless its steps up and down are equal.
Short strings hardly show either, and a biased or noisy rule may not see them at all. The
penalty needs no credit assignment, so it suits every rule: it is the mean, over units and
symbols, of ``cell.saturation`` after one step from the starting state.
"""

import numpy as np

from numrnn.cells import Cell, Elementwise, cell_name
from numrnn.core.arrays import Named, outer_sum
from numrnn.core.network import Network
from numrnn.model import Model
from numrnn.model.initialization import kind_of

RAMP = (0.35, 0.65)
"""The share of training over which the penalty rises from nothing: first learn, then sharpen."""


def strength(progress: float) -> float:
    """The factor on the penalty at this point of training."""
    return float(np.interp(progress, RAMP, (0, 1)))


def penalty_of(cell: Cell) -> Elementwise:
    """The cell's penalty, which reads the gates that a counter needs saturated."""
    if cell.saturation is None:
        raise ValueError(
            f"The cell {cell_name(cell)} defines no saturation penalty. The LSTM cells do."
        )
    return Elementwise(cell.saturation)


def harden(model: Model, factor: float) -> None:
    """Multiply the pre-activations of the penalised gates by ``factor``, in every unit alike.

    The penalty's gradient vanishes once σ rounds to 1, so training stops at the very edge of
    saturation. In float64 such a gate still leaks. This moves it well past the edge.
    """
    kinds = [*model.cell.integration.gains, "p"]
    scaled = {f"{kind}_{gate}" for kind in kinds for gate in penalty_of(model.cell).reads}
    for name in model.cell_params:
        if kind_of(name) in scaled:
            model.params[name] *= factor


def saturation_gradient(net: Network) -> Named:
    """The penalty's gradient. Each layer's stays within that layer."""
    model = net.model
    penalty, values = penalty_of(model.cell), Named()
    symbols = net.encode(np.arange(model.inputs)[:, None])[0]
    step = net.step(symbols, net.start(model.inputs), trace=values)

    deltas = []
    for layer, records, prefix in zip(net.layers, step.records, model.prefixes):
        gates = {name: values[prefix + name] for name in penalty.reads}
        zero = np.zeros_like(step.state[net.top])
        adjoints = {"penalty": zero + 1 / (model.layers * model.hidden * model.inputs), "0": zero}
        penalty.pull(penalty.forward(gates), adjoints)
        deltas += layer.pull(records, adjoints)
    return net.unpack([outer_sum(delta, v) for delta, v in zip(deltas, step.inputs)])
