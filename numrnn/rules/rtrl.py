"""Real-time recurrent learning (Williams and Zipser 1989): the exact gradient, forwards."""

from dataclasses import dataclass

import numpy as np

from numrnn.arrays import Array, by_sequence
from numrnn.network import Network
from numrnn.noise import Noise
from numrnn.rules.online import OnlineRule
from numrnn.step import Step


@dataclass(frozen=True)
class RTRL(OnlineRule):
    """Keeps the whole influence of each linear map, for each sequence::

        M ← J M + F,  where F[k, i, j] = D[k, i]·v[j]
        g = Mᵀq

    M is ``(seeds, batch, S, rows, columns)``. With n units it holds about n³ numbers, and
    takes about n⁴ operations a step.
    """

    def start(self, net: Network, batch: int) -> list[Array]:
        return self.zeros(net, [(net.seeds, batch, net.size, *shape) for shape in net.map_shapes])

    def advance(
        self, influence: list[Array], step: Step, q: Array, noise: Noise
    ) -> tuple[list[Array], list[Array]]:
        J, Ds = step.dense()
        J = by_sequence(J)
        new_influence, gradients = [], []
        for M, D, v in zip(influence, Ds, step.inputs):
            M = _times(J, M)
            M += _outer(D, v)
            new_influence.append(M)
            gradients.append(_summed_over_batch(q, M))
        return new_influence, gradients


def _times(J: Array, M: Array) -> Array:
    """J M for each sequence."""
    return (J @ M.reshape(*J.shape[:3], -1)).reshape(M.shape)


def _outer(D: Array, v: Array) -> Array:
    """F, shaped like M."""
    return np.einsum("sbki,sbj->sbkij", by_sequence(D), v.transpose(1, 2, 0).copy())


def _summed_over_batch(q: Array, M: Array) -> Array:
    """Mᵀq, ``(seeds, rows, columns)``."""
    q = q.transpose(1, 2, 0).reshape(len(M), 1, -1)
    return (q @ M.reshape(len(M), q.shape[-1], -1)).reshape(-1, *M.shape[-2:])
