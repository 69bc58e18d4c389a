"""Backpropagation through time: the exact gradient, from one sweep backwards."""

from dataclasses import dataclass

from numrnn.core.arrays import Array, Named
from numrnn.rules.base import Episode, Rule


@dataclass(frozen=True)
class BPTT(Rule):
    """With λₜ the derivative of the whole loss by the state sₜ::

        λₜ = qₜ + Jₜ₊₁ᵀλₜ₊₁
        g  = Σₜ Fₜᵀλₜ

    Here qₜ = ∂ℓₜ/∂sₜ comes from the readout, Jₜ = ∂sₜ/∂sₜ₋₁ and Fₜ = ∂sₜ/∂θ.

    It keeps every step, so its memory grows with the length of the sequence.
    """

    is_exact = True

    def estimate(self, episode: Episode) -> Named:
        steps, q = episode.unroll()
        from_later: Array | int = 0
        for t in reversed(range(len(steps))):
            from_later = episode.sum.backpropagate(steps[t], q[t] + from_later)
        return episode.sum.result()
