"""Unbiased online recurrent optimisation (Tallec and Ollivier 2018): RTRL at rank one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from numrnn._support.arguments import whole_number
from numrnn.core.arrays import Array, outer_sum
from numrnn.core.network import Network
from numrnn.core.noise import Noise
from numrnn.core.step import Step
from numrnn.rules.online import OnlineRule

Factors = tuple[Array, list[Array]]
EPSILON = 1e-7


@dataclass(frozen=True)
class UORO(OnlineRule):
    """Keeps two random vectors for each sequence, s̃ and θ̃, such that s̃θ̃ᵀ = M on average::

        a = J s̃        b = Fᵀν, for new random signs ν
        g = Fᵀq + (q·a) θ̃
        s̃ ← ρ₀ a + ρ₁ ν
        θ̃ ← θ̃/ρ₀ + b/ρ₁

    The cross terms of s̃θ̃ᵀ are odd in ν and average to zero, while ννᵀF averages to F. That
    holds for any ρ₀, and any ρ₁ that is even in ν. The gradient uses the old θ̃, so the
    present step's share is exact. The mean of several independent ``copies`` is less noisy.

    s̃ is ``(copies, S, seeds, batch)``, and θ̃ ``(copies, rows, columns, seeds, batch)`` per map.
    """

    copies: int = 1

    def __post_init__(self) -> None:
        whole_number("copies", self.copies)

    def scale(self, state_norm: Array, weight_norm: Array) -> Array:
        """The ρ that makes a term's two factors equally long, which keeps the noise least."""
        return np.sqrt((weight_norm + EPSILON) / (state_norm + EPSILON))

    def start(self, net: Network, batch: int) -> Factors:
        shapes = [(net.size,), *net.map_shapes]
        s, *theta = self.zeros(net, [(self.copies, *shape, net.seeds, batch) for shape in shapes])
        return s, theta

    def advance(
        self, influence: Factors, step: Step, q: Array, noise: Noise
    ) -> tuple[Factors, list[Array]]:
        s, thetas = influence
        vs = step.inputs
        nu = noise.signs(s.shape[:2], batch=s.shape[-1])
        a = step.push(s)
        # For each linear map, Fᵀq = δ_q vᵀ and b = δ_ν vᵀ. One pass pulls back both.
        _, pulled = step.pull(np.concatenate([q[None], nu]))
        deltas_q, deltas_nu = [both[0] for both in pulled], [both[1:] for both in pulled]

        b_norm: Any = np.sqrt(
            sum(_dot(d, d) * _dot(v[None], v[None]) for d, v in zip(deltas_nu, vs))
        )
        theta_norm: Any = np.sqrt(sum(_dot(theta, theta) for theta in thetas))
        rho0 = self.scale(np.sqrt(_dot(a, a)), theta_norm)
        rho1 = self.scale(np.full_like(b_norm, len(q) ** 0.5), b_norm)  # ‖ν‖ = √S
        q_a = _dot(q[None], a) / self.copies

        gradients = []
        for theta, delta_q, delta_nu, v in zip(thetas, deltas_q, deltas_nu, vs):
            gradients.append(outer_sum(delta_q, v) + _weighted_sum(q_a, theta))
            theta *= 1 / rho0[:, None]
            theta += np.einsum("cisb,jsb->cijsb", delta_nu / rho1, v)
        return (rho0 * a + rho1 * nu, thetas), gradients


def _dot(x: Array, y: Array) -> Array:
    """x·y for each copy and sequence, ``(copies, 1, seeds, batch)``."""
    x, y = (each.reshape(len(each), -1, *each.shape[-2:]) for each in (x, y))
    return np.einsum("cksb,cksb->csb", x, y)[:, None]


def _weighted_sum(weights: Array, theta: Array) -> Array:
    """Σ weights·θ̃ over the copies and the batch, ``(seeds, rows, columns)``."""
    flat = theta.reshape(len(theta), -1, *theta.shape[-2:]).swapaxes(1, 2)
    return (flat @ weights[:, 0, :, :, None]).sum(axis=0).reshape(-1, *theta.shape[1:3])
