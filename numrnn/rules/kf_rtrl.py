"""Kronecker-factored RTRL (Mujika, Meier and Steger 2018): less noise than UORO, at more cost."""

from dataclasses import dataclass

import numpy as np

from numrnn._support.arguments import whole_number
from numrnn.core.arrays import Array, outer_sum
from numrnn.core.chain import Step
from numrnn.core.network import Network
from numrnn.core.noise import Noise
from numrnn.rules.blocking import carry
from numrnn.rules.online import OnlineRule, many_steps

Factors = list[tuple[Array, Array]]
TINY = 1e-20  # keeps 0/0 away, so that a term with a zero factor simply drops out


def update(
    A: Array, u: Array, J: Array, D: Array, v: Array, q: Array, c: Array
) -> tuple[Array, Array, Array]:
    """One step for one linear map: the new A and u, and (Hᵀq)uᵀ, the past's share of g."""
    H = J @ A
    past = ((q @ H)[..., 0, :].mT @ u[..., 0, :]).sum(axis=0)  # over the batch, and then the copies
    if v.shape[-1] == 1:  # a bias or a peephole: two multiples of a number merge exactly
        return H * u + D * v, np.ones_like(u), past
    p1 = np.sqrt(norm(H) / norm(u))
    p2 = np.sqrt(norm(D) / norm(v))
    A = H / p1 + c / p2 * D
    u = p1 * u + c * p2 * v
    return A, u, past


@dataclass(frozen=True)
class KFRTRL(OnlineRule):
    """For a linear map z = Θv, F is already a product: F[k, i, j] = D[k, i]·v[j].

    The rule keeps M in the same form, as a random matrix A and vector u with
    A[k, i]·u[j] = M[k, i, j] on average. At each step a new random sign c, one for each map and
    sequence, merges the two products::

        H = J A
        g = Fᵀq + (Hᵀq) uᵀ
        p₁ = √(‖H‖/‖u‖)
        p₂ = √(‖D‖/‖v‖)
        A ← H/p₁ + (c/p₂) D
        u ← p₁ u + c p₂ v

    The gradient uses the old u, so the present step's share is exact. The mean of several
    independent ``copies`` is less noisy. Where v is a single number, nothing random is needed.

    A is ``(copies, seeds, batch, S, rows)``, and u is ``(copies, seeds, batch, 1, columns)``.
    """

    copies: int = 1

    def __post_init__(self) -> None:
        whole_number("copies", self.copies)

    def start(self, net: Network, batch: int) -> Factors:
        each = self.copies, net.seeds, batch
        As = self.zeros(net, [(*each, net.size, rows) for rows, _ in net.map_shapes])
        us = self.zeros(net, [(*each, 1, columns) for _, columns in net.map_shapes])
        return list(zip(As, us))

    @many_steps
    def advance(
        self, influence: Factors, steps: Step, qs: Array, noise: Noise
    ) -> tuple[Factors, list[Array]]:
        signs = noise.signs((len(qs), len(influence), self.copies), batch=qs.shape[-1])
        past = carry(update, influence, steps, qs, signs[..., None, None])  # overwrites A and u
        present = map(outer_sum, steps.deltas(qs), steps.inputs)  # Fᵀq
        return influence, [now + g / self.copies for now, g in zip(present, past)]


def norm(matrices: Array) -> Array:
    """The length of each matrix's entries as one vector."""
    flat = matrices.reshape(*matrices.shape[:-2], 1, -1)
    return np.sqrt(np.vecdot(flat, flat))[..., None] + TINY
