"""Difference target propagation through time (Lee et al. 2015; Manchev and Spratling 2020)."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from numrnn._support.arguments import flag, real_number
from numrnn.core.arrays import Array, Named, side_by_side
from numrnn.core.chain import Step
from numrnn.model import Model
from numrnn.rules.base import Episode, Rule
from numrnn.rules.inverse import Inverse


@dataclass(frozen=True)
class DTP(Rule):
    """Gives each state a target ŝₜ = sₜ + δₜ, and sends targets back through a learned inverse G::

        δₜ = −α qₜ + G(xₜ₊₁, sₜ₊₁ + δₜ₊₁) − G(xₜ₊₁, sₜ₊₁)
        g  = −(1/α) Σₜ Fₜᵀδₜ

    Subtracting G(xₜ₊₁, sₜ₊₁) cancels the inverse's own error. The second line is the gradient
    of the local losses ‖sₜ − ŝₜ‖²/2α, with the old state and the target both held fixed. No J
    appears, so nothing is backpropagated through time. With ``fold``, G is given fold(δₜ₊₁).
    G learns in training. Until then, as in a plain ``nr.gradient``, it is G(x, y) = y.

    Parameters
    ----------
    alpha
        How far a target moves, per unit of the derivative of its own step's loss.
    inverse_rate
        Adam's rate for G. 0 freezes it at G(x, y) = y.
    noise
        The standard deviation of the noise on the states that G learns to recover.
    fold
        Whether δ moves to the states that it derives from, as from the LSTM's h to its c,
        before G sees it. G cannot learn that by itself: the old state is all in c.
    """

    alpha: float = 0.1
    inverse_rate: float = 0.01
    noise: float = 0.5
    fold: bool = True

    inverse = None  # the Inverse of a prepared copy: training state, and so not a field

    def __post_init__(self) -> None:
        real_number("alpha", self.alpha, least=1e-12)
        real_number("inverse_rate", self.inverse_rate, least=0)
        real_number("noise", self.noise, least=0)
        flag("fold", self.fold)

    def invert(self, step: Step, delta: Array, G: Inverse) -> Array:
        """The displacement of the old state that should bring about ``delta`` in the new."""
        return G.at(step, step.fold(delta) if self.fold else delta)

    def estimate(self, episode: Episode) -> Named:
        net, seeds = episode.net, episode.model.seeds
        G = self.inverse.matching(net, seeds) if self.inverse else Inverse.untrained(net, seeds)
        # q is that of the mean loss. This undoes the mean, so targets ignore the batch's size.
        alpha = self.alpha * episode.count
        from_later: Array | int = 0
        for steps, q in reversed(episode.kept):
            deltas = -alpha * q
            for step, delta in reversed([*zip(steps, deltas)]):
                delta += from_later
                from_later = self.invert(step, delta, G)
            episode.sum.add_local(steps, deltas / -alpha)
        return episode.sum.result()

    def prepare(self, model: Model) -> "DTP":
        prepared = copy.copy(self)
        object.__setattr__(prepared, "inverse", Inverse.untrained(model.network(), model.seeds))
        return prepared

    def learn(self, episode: Episode) -> None:
        """Teach G to undo one step from a point s near each old state: G(x, f(x, s)) ≈ s."""
        if self.inverse is None:
            raise ValueError("A DTP learns only after rule = rule.prepare(model).")
        self.inverse.check(episode.net, episode.model.seeds)
        x = side_by_side(np.concatenate([steps.x for steps, _ in episode.kept]))
        s = side_by_side(np.concatenate([steps.previous for steps, _ in episode.kept]))
        s += self.noise * episode.noise.normal([len(s)], batch=s.shape[-1])
        real = episode.batch.mask.T.ravel().astype(s.dtype)
        y = episode.net.step(x, s).state[0]
        self.inverse.update(x, y, s, real / real.sum(), self.inverse_rate)

    def state(self) -> Any:
        G = self.inverse
        return G and [G.params, G.moments, np.array(G.losses)]

    def restore(self, state: Any) -> None:
        if G := self.inverse:
            G.params, G.moments, G.losses = state[0], state[1], list(state[2])
