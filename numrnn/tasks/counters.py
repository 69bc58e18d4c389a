"""Languages in which a few counts decide what may come next."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from numrnn.core.arrays import Array


class Counters:
    """A language's counts start at zero, and are never negative within a word.

    Parameters
    ----------
    names
        One for each count.
    changes
        ``(alphabet, counts)``: what each symbol adds to each count.
    legal
        From the last symbols ``(batch, time)`` and whether each count is positive
        ``(batch, time, counts)``, which symbols may come next, ``(batch, time, alphabet)``.
    """

    def __init__(
        self, names: Sequence[str], changes: ArrayLike, legal: Callable[[Array, Array], ArrayLike]
    ) -> None:
        self.names, self.changes, self._legal = (
            list(names),
            np.asarray(changes).astype(np.int32),
            legal,
        )
        if (
            not self.names
            or self.changes.shape[1:] != (len(self.names),)
            or np.any(self.changes != changes)
        ):
            raise ValueError(
                "Counters need a list of names, and whole-number changes with a row for each "
                "symbol and a column for each name."
            )

    def legal(self, last: Array, positive: Array) -> Array:
        """Which symbols may come next."""
        return np.asarray(self._legal(last, positive), bool)

    def counts(self, ids: Array) -> Array:
        """The counts after each input, ``(…, time, counts)``."""
        return np.cumsum(self.changes[ids], axis=-2, dtype=np.int32)

    def of(self, ids: Array) -> dict[str, Array]:
        """By name, the counts that one string moves."""
        return {name: each for name, each in zip(self.names, self.counts(ids).T) if each.any()}
