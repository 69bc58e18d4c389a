"""Kronecker-factored RTRL (Mujika, Meier and Steger 2018): less noise than UORO, at more cost."""

from dataclasses import dataclass

import numpy as np

from numrnn._support.arguments import whole_number
from numrnn.core.arrays import Array, by_sequence, outer_sum
from numrnn.core.network import Network
from numrnn.core.noise import Noise
from numrnn.core.step import Step
from numrnn.rules.online import OnlineRule

Factors = list[tuple[Array, Array]]


@dataclass(frozen=True)
class KFRTRL(OnlineRule):
    """For a linear map z = Θv, F is already a product: F[k, i, j] = D[k, i]·v[j].

    The rule keeps M in the same form, as a random matrix A and vector u with
    A[k, i]·u[j] = M[k, i, j] on average. One random sign c merges the two products::

        H = J A
        g = (Hᵀq) uᵀ + (Dᵀq) vᵀ
        u ← p₁ u + c p₂ v          p₁ = √(‖H‖/‖u‖)
        A ← H/p₁ + c D/p₂          p₂ = √(‖D‖/‖v‖)

    The gradient uses the old u, so the present step's share is exact. The mean of several
    independent ``copies`` is less noisy.

    A is ``(copies, seeds, batch, S, rows)``, and u is ``(copies, seeds, batch, 1, columns)``.
    """

    copies: int = 1

    def __post_init__(self) -> None:
        whole_number("copies", self.copies)

    def start(self, net: Network, batch: int) -> Factors:
        each = self.copies, net.seeds, batch
        As = self.zeros(net, [(*each, net.size, rows) for rows, _ in net.map_shapes])
        return list(
            zip(As, self.zeros(net, [(*each, 1, columns) for _, columns in net.map_shapes]))
        )

    def advance(
        self, influence: Factors, step: Step, q: Array, noise: Noise
    ) -> tuple[Factors, list[Array]]:
        J, Ds = step.dense()
        J, q_T = by_sequence(J), by_sequence(q[None])
        signs = noise.signs((len(Ds), self.copies), batch=q.shape[-1])[..., None, None]
        new_influence, gradients = [], []
        for (A, u), D, v, c in zip(influence, Ds, step.inputs, signs):
            H = J @ A
            present = outer_sum(np.einsum("kisb,ksb->isb", D, q), v)
            gradients.append(_outer_sum(q_T @ H, u).sum(axis=0) / self.copies + present)
            D, v = by_sequence(D), by_sequence(v[None])
            if v.shape[-1] == 1:  # a bias or a peephole: two multiples of a number merge exactly
                new_influence.append((H * u + D * v, np.ones_like(u)))
                continue
            (p1, over_p1), (p2, over_p2) = _balance(H, u), _balance(D, v)
            A = H * over_p1
            A += D * (c * over_p2)
            new_influence.append((A, p1 * u + c * p2 * v))
        return new_influence, gradients


def _balance(matrix: Array, vector: Array) -> tuple[Array, Array]:
    """p = √(‖matrix‖/‖vector‖) and 1/p. If the product is zero, both are, which drops the term."""
    m, v = _norm(matrix), _norm(vector)
    mean = np.sqrt(m) * np.sqrt(v)
    mean[mean == 0] = np.inf
    return m / mean, v / mean


def _norm(matrices: Array) -> Array:
    flat = matrices.reshape(*matrices.shape[:-2], -1)
    return np.sqrt(np.vecdot(flat, flat))[..., None, None]


def _outer_sum(left: Array, right: Array) -> Array:
    """Σ left rightᵀ over the batch, for row vectors ``(…, batch, 1, size)``."""
    return left[..., 0, :].swapaxes(-1, -2) @ right[..., 0, :]
