"""Backpropagation through time: the exact gradient, from one sweep backwards."""

from dataclasses import dataclass

from numrnn.arrays import Named
from numrnn.rules.base import Episode, GradientSum, Rule


@dataclass(frozen=True)
class BPTT(Rule):
    """With λₜ the derivative of the whole loss by the state sₜ::

        λₜ = qₜ + Jₜ₊₁ᵀλₜ₊₁
        g  = Σₜ Fₜᵀλₜ

    It keeps every step, so its memory grows with the length of the sequence.
    """

    def estimate(self, episode: Episode) -> Named:
        steps, q = episode.unroll()
        g = GradientSum(episode.net)
        from_later = episode.net.zeros(len(episode.batch))
        for t in reversed(range(len(steps))):
            from_later = g.backpropagate(steps[t], q[t] + from_later)
        return g.result()
