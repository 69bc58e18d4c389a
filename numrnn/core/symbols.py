"""Inputs from a large alphabet, for which Wx is a column of W to look up and not a product."""

from typing import Any, NamedTuple

import numpy as np

from numrnn.core.arrays import Array, join, matvec, outer_sum

MOST_ONE_HOT = 128
"""Up to this many symbols, the product with a one-hot vector is the faster way."""


class Symbols(NamedTuple):
    """The vector [onehot(ids); rest], which is never written out."""

    ids: Array  # (batch,)
    size: int
    rest: Array  # (features, seeds, batch), perhaps with no features

    def times(self, matrix: Array) -> Array:
        """``matvec(matrix, self)``."""
        z = matvec(matrix[..., self.size :], self.rest)
        z += matrix.take(self.ids, axis=2).swapaxes(0, 1)
        return z

    def add_outer_sum(self, delta: Array, total: Array) -> None:
        """``total += outer_sum(delta, self)``."""
        total[..., self.size :] += outer_sum(delta, self.rest)
        order = np.argsort(self.ids)
        used, starts = np.unique(self.ids[order], return_index=True)
        total[..., used] += np.add.reduceat(delta[..., order], starts, axis=-1).swapaxes(0, 1)


def written_out(v: Array | Symbols) -> Array:
    """``v`` as a plain array."""
    if not isinstance(v, Symbols):
        return v
    one_hot = np.zeros((v.size, *v.rest.shape[1:]), v.rest.dtype)
    one_hot[v.ids, :, range(len(v.ids))] = 1
    return join([one_hot, v.rest])


def add_outer_sums(total: Array, deltas: tuple[Array, ...], vs: tuple[Any, ...]) -> None:
    """``total += Σₜ outer_sum(δₜ, vₜ)``. Steps side by side are one wide batch, and one product."""
    delta = np.concatenate(deltas, axis=-1)
    if symbols := [v for v in vs if isinstance(v, Symbols)]:
        ids, sizes, rests = zip(*symbols)
        Symbols(np.concatenate(ids), sizes[0], np.concatenate(rests, axis=-1)).add_outer_sum(
            delta, total
        )
    else:
        total += outer_sum(delta, np.concatenate(vs, axis=-1))
