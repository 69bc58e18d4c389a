"""Truncated BPTT: the state runs on, but the gradient stops at the edge of each window."""

from dataclasses import dataclass

from numrnn._support.arguments import whole_number
from numrnn.core.arrays import Array, Named
from numrnn.rules.base import Episode, Rule


@dataclass(frozen=True)
class TBPTT(Rule):
    """BPTT within consecutive windows of ``window`` steps::

        λₜ = qₜ                 at the last step of a window
        λₜ = qₜ + Jₜ₊₁ᵀλₜ₊₁     elsewhere
        g  = Σₜ Fₜᵀλₜ

    No loss gives credit to a step outside its own window, so the estimate is biased.
    """

    window: int = 10

    def __post_init__(self) -> None:
        whole_number("window", self.window)

    def estimate(self, episode: Episode) -> Named:
        steps, q = episode.unroll()
        for first in range(0, len(steps), self.window):
            from_later: Array | int = 0
            for t in reversed(range(len(steps))[first : first + self.window]):
                from_later = episode.sum.backpropagate(steps[t], q[t] + from_later)
        return episode.sum.result()
