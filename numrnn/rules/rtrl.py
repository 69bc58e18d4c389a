"""Real-time recurrent learning (Williams and Zipser 1989): the exact gradient, forwards."""

from dataclasses import dataclass

import numpy as np

from numrnn.core.arrays import Array, by_sequence
from numrnn.core.network import Network
from numrnn.core.noise import Noise
from numrnn.core.step import Step
from numrnn.rules.online import OnlineRule

CACHED_BYTES = 2**18


@dataclass(frozen=True)
class RTRL(OnlineRule):
    """Keeps the whole influence of each linear map, for each sequence::

        M ← J M + F,  where F[k, (i, j)] = D[k, i]·v[j]
        g = Mᵀq

    For a linear map z = Θv, M = ds/dΘ is the influence and D = ∂s′/∂z. A name that ends in
    ``_T`` is a transpose.

    With n units, M holds about n³ numbers and takes about n⁴ operations a step. It is stored
    transposed, ``(seeds, batch, columns, rows, S)``, which gives NumPy the longest runs.
    """

    is_exact = True

    def start(self, net: Network, batch: int) -> list[Array]:
        return self.zeros(
            net, [(net.seeds, batch, columns, rows, net.size) for rows, columns in net.map_shapes]
        )

    def advance(
        self, influence: list[Array], step: Step, q: Array, noise: Noise
    ) -> tuple[list[Array], list[Array]]:
        J, Ds = step.dense()
        J_T, q = by_sequence(J.swapaxes(0, 1)), by_sequence(q[:, None])
        gradients = []
        for M_T, D, v in zip(influence, Ds, step.inputs):
            D_T, v = by_sequence(D.swapaxes(0, 1)), by_sequence(v[None])[..., 0, :]
            g = np.empty(M_T.shape[:-1], M_T.dtype)
            for part in _in_cache(M_T):
                g[part] = update(M_T[part], J_T[part], D_T[part], v[part], q[part])
            gradients.append(g.sum(axis=1).swapaxes(1, 2))
        return influence, gradients


def update(M_T: Array, J_T: Array, D_T: Array, v: Array, q: Array) -> Array:
    """M ← J M + F in place, for each seed s and sequence b. Returns Mᵀq."""
    F_T = np.einsum("sbik,sbj->sbjik", D_T, v)
    by_weight = (*q.shape[:2], -1, q.shape[2])  # the axes j and i as one
    np.add((M_T.reshape(by_weight) @ J_T).reshape(M_T.shape), F_T, out=M_T)
    return (M_T.reshape(by_weight) @ q).reshape(M_T.shape[:-1])


def _in_cache(M: Array) -> list[tuple[slice, slice]]:
    """Parts of the axes ``(seeds, batch)``, each small enough to stay in cache through a step."""
    sequences = max(1, CACHED_BYTES // M[0, 0].nbytes)
    seeds = max(1, sequences // M.shape[1])
    return [
        (slice(s, s + seeds), slice(b, b + sequences))
        for s in range(0, len(M), seeds)
        for b in range(0, M.shape[1], sequences)
    ]
