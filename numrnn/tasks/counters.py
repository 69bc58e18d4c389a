"""Languages in which a few counts decide what may come next."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from numrnn.arrays import Array


class Counters(NamedTuple):
    """A language's counts start at zero, and are never negative within a word."""

    names: list[str]

    changes: Array
    """``(alphabet, counts)``: what each symbol adds to each count."""

    legal: Callable[[Array, Array], Array]
    """From the last symbol ``(…)`` and whether each count is positive ``(…, counts)``, which
    symbols may come next, ``(…, alphabet)``."""

    def counts(self, ids: Array) -> Array:
        """The counts after each input, ``(…, time, counts)``."""
        return np.cumsum(self.changes.astype(np.int32)[ids], axis=-2, dtype=np.int32)

    def of(self, ids: Array) -> dict[str, Array]:
        """By name, the counts that one string moves."""
        return {name: each for name, each in zip(self.names, self.counts(ids).T) if each.any()}
