"""A penalty on gates that are neither open nor shut.

A counter leaks unless its forget gate is 1, and drifts unless its steps up and down are equal.
Short strings hardly show either, and a biased or noisy rule may not see them at all. The
penalty needs no credit assignment, so it suits every rule: it is the mean, over units and
symbols, of ``cell.saturation`` after one step from the starting state.
"""

import numpy as np

from numrnn.arrays import Named, outer_sum
from numrnn.cells import Elementwise, cell_name
from numrnn.network import Network

RAMP = (0.35, 0.65)
"""The share of training over which the penalty rises from nothing: first learn, then sharpen."""


def strength(progress: float) -> float:
    """The factor on the penalty at this point of training."""
    return float(np.interp(progress, RAMP, (0, 1)))


def saturation_gradient(net: Network) -> Named:
    """The penalty's gradient. Each layer's stays within that layer."""
    model = net.model
    if model.cell.saturation is None:
        raise ValueError(f"The cell {cell_name(model.cell)} defines no saturation penalty.")
    penalty, values = Elementwise(model.cell.saturation), Named()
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
