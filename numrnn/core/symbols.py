"""Inputs from a large alphabet, for which Wx is a column of W to look up and not a product."""

from collections.abc import Iterator

import numpy as np

from numrnn.core.arrays import Array, matvec, outer_sum, side_by_side
from numrnn.core.stages import Linear, Stage, Values

MOST_ONE_HOT = 128
"""Up to this many symbols, the product with a one-hot vector is the faster way."""


class Lookup(Stage):
    """Adds Wx to the result of a linear map that has left it out."""

    reads = writes = ()

    def __init__(self, linear: Linear) -> None:
        self.linear = linear

    def forward(self, values: Values) -> Iterator[None]:
        W = values.of_map(self.linear)[0][..., : self.linear.looked_up]
        for x, z in zip(values.given, values[self.linear.writes]):
            z += W.take(x, axis=2).swapaxes(0, 1) if x.ndim == 1 else matvec(W, x)
            yield


def add_input_gradient(total: Array, delta: Array, x: Array) -> None:
    """``total += outer_sum(delta, x)``, where x may be ids ``(time, batch)``."""
    if x.ndim > 2:
        total += outer_sum(delta, x)
        return
    delta, x = side_by_side(delta), x.ravel()
    order = np.argsort(x)
    used, starts = np.unique(x[order], return_index=True)
    total[..., used] += np.add.reduceat(delta[..., order], starts, axis=-1).swapaxes(0, 1)
