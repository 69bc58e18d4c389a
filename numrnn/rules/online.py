"""What the rules that run forwards share.

The influence Mₜ = ∂sₜ/∂θ obeys Mₜ = JₜMₜ₋₁ + Fₜ, and the gradient is Σₜ Mₜᵀqₜ. Nothing looks
back, so nothing is kept but M, or something smaller that stands in for it.
"""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from numrnn._support.limits import check_fits
from numrnn.core.arrays import Array, Named
from numrnn.core.network import Network
from numrnn.core.noise import Noise
from numrnn.core.step import Step
from numrnn.rules.base import Rule
from numrnn.rules.episode import Episode

WORKING_COPIES = 4  # the old influence, the new one, and terms on their way between them


class OnlineRule(Rule):
    """A rule that needs each step only once, as it is taken."""

    @abstractmethod
    def start(self, net: Network, batch: int) -> Any:
        """The influence before the first step, for ``batch`` sequences."""

    @abstractmethod
    def advance(
        self, influence: Any, step: Step, q: Array, noise: Noise
    ) -> tuple[Any, list[Array]]:
        """The new influence, and this step's gradient ``(seeds, rows, columns)`` for each map.

        The old influence is not needed again, and may be overwritten.
        """

    def estimate(self, episode: Episode) -> Named:
        at = episode.cursor
        if at.influence is None:
            at.influence = self.start(episode.net, len(episode.batch))
        for step, q in episode.scored_steps():
            at.influence, gradients = self.advance(at.influence, step, q, episode.noise)
            episode.sum.add(gradients)
        return episode.sum.result()

    def zeros(self, net: Network, shapes: Sequence[tuple[int, ...]]) -> list[Array]:
        """Arrays of these shapes, unless working with them would take too much memory."""
        needed = WORKING_COPIES * sum(map(math.prod, shapes)) * net.dtype.itemsize
        check_fits(
            needed,
            type(self).__name__,
            "Use fewer units, seeds or strings in a batch, or a cheaper rule.",
        )
        return [np.zeros(shape, net.dtype) for shape in shapes]
