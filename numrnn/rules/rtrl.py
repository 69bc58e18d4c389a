"""Real-time recurrent learning (Williams and Zipser 1989): the exact gradient, forwards."""

from dataclasses import dataclass

import numpy as np

from numrnn.core.arrays import Array
from numrnn.core.chain import Step
from numrnn.core.network import Network
from numrnn.core.noise import Noise
from numrnn.rules.blocking import carry
from numrnn.rules.online import OnlineRule, many_steps


def update(M: Array, J: Array, D: Array, v: Array, q: Array) -> tuple[Array, Array]:
    """One step for one linear map z = Θv: the new M, and the gradient Σ qᵀM over the batch.

    After the axes ``(seeds, batch)``, M is ``(S, rows·columns)``, J is ``(S, S)``, D = ∂s′/∂z is
    ``(S, rows)``, and v and q are rows, ``(1, columns)`` and ``(1, S)``.
    """
    F = _outer(D, v).reshape(M.shape)
    M = J @ M + F
    return M, (q @ M).sum(axis=1)


@dataclass(frozen=True)
class RTRL(OnlineRule):
    """Keeps the whole influence M = ds/dΘ of each linear map, for each sequence::

        M ← J M + F,  where F[k, (i, j)] = D[k, i]·v[j]
        g = Mᵀq

    With n units, M holds about n³ numbers and takes about n⁴ operations a step.
    """

    is_exact = True

    def start(self, net: Network, batch: int) -> list[Array]:
        shapes = [(net.seeds, batch, net.size, rows * columns) for rows, columns in net.map_shapes]
        return self.zeros(net, shapes)

    @many_steps
    def advance(
        self, influence: list[Array], steps: Step, qs: Array, noise: Noise
    ) -> tuple[list[Array], list[Array]]:
        gradients = carry(update, [[M] for M in influence], steps, qs)  # overwrites each M
        return influence, gradients


def _outer(D: Array, v: Array) -> Array:
    """Each entry of D times the row v.

    ``@`` does this several times as fast as broadcasting, but only for true matrices. So D's
    entries get a second column, of zeros, and v a second row, which those zeros cancel.
    """
    column = np.zeros((*D.shape[:2], D[0, 0].size, 2), D.dtype)
    column[..., 0] = D.reshape(column.shape[:-1])
    return column @ v.repeat(2, axis=-2)
