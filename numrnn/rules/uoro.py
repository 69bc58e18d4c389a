"""Unbiased online recurrent optimisation (Tallec and Ollivier 2018): RTRL at rank one."""

from dataclasses import dataclass

import numpy as np

from numrnn.arguments import whole_number
from numrnn.arrays import Array, outer_sum
from numrnn.network import Network
from numrnn.noise import Noise
from numrnn.rules.online import OnlineRule
from numrnn.step import Step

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
        nu = noise.signs(s.shape[:2], batch=s.shape[-1])
        a = step.push(s)
        _, deltas = step.pull(np.concatenate([q[None], nu]))  # Fᵀq and b in one pass

        b_squared = sum(
            _squared(delta[1:]) * _squared(v[None]) for delta, v in zip(deltas, step.inputs)
        )
        rho0 = self.scale(np.sqrt(_squared(a)), np.sqrt(sum(map(_squared, thetas))))
        rho1 = self.scale(np.sqrt(_squared(nu)), np.sqrt(b_squared))
        q_a = np.einsum("ksb,cksb->csb", q, a) / self.copies

        gradients = []
        for theta, delta, v in zip(thetas, deltas, step.inputs):
            past = theta.reshape(self.copies, -1, *v.shape[1:]).swapaxes(1, 2) @ q_a[..., None]
            gradients.append(
                outer_sum(delta[0], v) + past.sum(axis=0).reshape(-1, *theta.shape[1:3])
            )
            theta *= 1 / rho0[:, None, None]
            theta += (delta[1:] / rho1[:, None])[:, :, None] * v
        return (rho0[:, None] * a + rho1[:, None] * nu, thetas), gradients


def _squared(vectors: Array) -> Array:
    """The squared length of each of ``(copies, …, seeds, batch)``, as ``(copies, seeds, batch)``."""
    flat = vectors.reshape(len(vectors), -1, *vectors.shape[-2:])
    return np.einsum("cksb,cksb->csb", flat, flat)
