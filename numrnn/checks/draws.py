"""Many estimates of one gradient by one rule, each with noise of its own."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from numrnn.checks.gradient_check import with_params
from numrnn.core.arrays import Array, Named
from numrnn.model import Model
from numrnn.rules import Rule, gradient
from numrnn.tasks import Batch

NUMBERS_PER_CALL = 2**22
FEWEST_DRAWS = 200
"""With fewer, a mean of skewed estimates strays further than its standard error suggests."""


@dataclasses.dataclass(frozen=True)
class Draws:
    """Gives estimates as rows, ``(draws, parameters)``. ``key`` is the first call's ``rng``."""

    model: Model
    batch: Batch
    rule: Rule
    count: int
    key: int

    was_noisy: bool = False
    """Whether the rule has shown noise elsewhere, so that equal estimates here may be chance."""

    def together(self) -> Array:
        """Estimates from an ensemble of copies, each of which draws the noise of its seed."""
        calls = range(self.key, self.key + self._affordable(8, steps=100, least=2))
        few = np.concatenate([self._estimates([0], key) for key in calls])
        if (few == few[0]).all():
            return few
        at_once = max(1, NUMBERS_PER_CALL // (few[0].size * len(self.batch) * self.model.hidden))
        groups = np.array_split(np.arange(self.count), -(-self.count // at_once))
        return np.concatenate([self._estimates(seeds.tolist(), self.key) for seeds in groups])

    def one_by_one(self) -> Array:
        """Estimates from separate calls: slow, but independent wherever the noise comes from."""
        count = self._affordable(self.count, steps=4 * self.count, least=FEWEST_DRAWS)
        return np.concatenate([self._estimates([k], self.key + k) for k in range(count)])

    def has_noise_of_its_own(self) -> bool:
        """Whether :meth:`together` can mislead, as noise that is rare or shared by seeds does."""
        calls = range(self.key, self.key + self._affordable(100, steps=self.count, least=16))
        alone = np.concatenate([self._estimates([1], key) for key in calls])
        if (alone == alone[0]).all():
            return self.was_noisy
        if len(np.unique(alone, axis=0)) < len(alone):
            return True
        beside = np.array([self._estimates([0, 1], key)[1] for key in calls])
        return not np.allclose(alone, beside, rtol=0, atol=1e-9 * np.abs(alone).max())

    def _affordable(self, calls: int, steps: int, least: int) -> int:
        """As many of these calls as take so many steps in all, but not fewer than ``least``."""
        return min(calls, max(least, steps // self.batch.inputs.shape[1]))

    def _estimates(self, seeds: Sequence[int], key: int) -> Array:
        return flatten(gradient(copies(self.model, seeds), self.batch, self.rule, key)[1])


def copies(model: Model, seeds: Sequence[int]) -> Model:
    """An ensemble that holds one network again and again, under these seeds."""
    stacked = {name: p.repeat(len(seeds), axis=0) for name, p in model.stacked_params().items()}
    ensemble = with_params(model, stacked)
    ensemble.seeds = tuple(seeds)
    return ensemble


def flatten(grads: Named) -> Array:
    """Each network's gradient as one row, with the parameters in the order of their names."""
    return np.concatenate([grads[name].reshape(len(grads[name]), -1) for name in sorted(grads)], 1)
