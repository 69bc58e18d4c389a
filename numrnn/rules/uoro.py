"""Unbiased online recurrent optimisation (Tallec and Ollivier 2018): RTRL at rank one."""

from dataclasses import dataclass

import numpy as np

from numrnn._support.arguments import whole_number
from numrnn.core.arrays import Array, dot, norm
from numrnn.core.chain import Step
from numrnn.core.network import Network
from numrnn.core.noise import Noise
from numrnn.rules.online import OnlineRule, many_steps
from numrnn.rules.weight_space import vectors

Factors = tuple[Array, list[Array]]
EPSILON = 1e-7


@dataclass(frozen=True)
class UORO(OnlineRule):
    """Keeps two random vectors for each sequence, s̃ and θ̃, such that s̃θ̃ᵀ = M on average::

        b = Fᵀν, for new random signs ν
        ρ₁ = √(‖b‖/‖ν‖)
        a = J s̃
        g = Fᵀq + (q·a) θ̃
        ρ₀ = √(‖θ̃‖/‖a‖)
        s̃ ← ρ₀ a + ρ₁ ν
        θ̃ ← θ̃/ρ₀ + b/ρ₁

    The cross terms of s̃θ̃ᵀ are odd in ν and average to zero, while ννᵀF averages to F. That
    holds for any ρ₀, and any ρ₁ that is even in ν. The gradient uses the old θ̃, so the
    present step's share is exact. The mean of several independent ``copies`` is less noisy.

    Each norm in a ρ gets ε added. In the code, ``theta`` and ``b`` stand in for θ̃ and b, which
    ``weight_space.py`` avoids writing out.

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

    @many_steps
    def advance(
        self, influence: Factors, steps: Step, qs: Array, noise: Noise
    ) -> tuple[Factors, list[Array]]:
        s, theta_parts = influence
        nus = noise.signs((len(qs), *s.shape[:2]), batch=s.shape[-1])
        # b = Fᵀν, an outer product δvᵀ. Neither it nor ρ₁ has to wait for s̃ or θ̃.
        theta, b = vectors(theta_parts, steps.deltas(nus.swapaxes(0, 1)), steps.inputs)
        rho1 = self.scale(norm(nus), b.norm())  # ρ₁ = √(‖b‖/‖ν‖)
        for step, q, rho1_nu, b_over_rho1 in zip(steps, qs, rho1 * nus, b / rho1):
            a = step.push(s)  # a = J s̃
            theta.add_to_gradient(dot(q, a))  # g gets (q·a) θ̃
            rho0 = self.scale(norm(a), theta.norm())  # ρ₀ = √(‖θ̃‖/‖a‖)
            s = rho0 * a + rho1_nu  # s̃ ← ρ₀ a + ρ₁ ν
            theta /= rho0  # θ̃ ← θ̃/ρ₀ + b/ρ₁
            theta += b_over_rho1
        gradients = theta.gradient(steps.deltas(qs))  # g gets Fᵀq, from its δ
        return (s, theta.by_map()), gradients
