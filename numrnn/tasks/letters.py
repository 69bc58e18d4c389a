"""aⁿbⁿ and its kin, with Fun et al.'s targets."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from numrnn.core.arrays import Array
from numrnn.tasks.counters import Counters
from numrnn.tasks.language import CountedLanguage


class Letters(CountedLanguage):
    """Each letter n times, in order. After an a comes a or b; from then on there is no choice::

    input    S  a    a    b  b  c  c
    target   a  a/b  a/b  b  c  c  S
    """

    @property
    def name(self) -> str:
        return "".join(f"{letter}n" for letter in self.symbols)

    def word(self, n: int) -> str:
        return "".join(letter * n for letter in self.symbols)

    def counters(self) -> Counters:
        size, S, a = len(self.alphabet), 0, 1

        def legal(last: Array, positive: Array) -> Array:
            # A letter goes on while it is behind the one before, and then gives way to the next.
            behind = (positive & (last[..., None] == np.arange(2, size))).any(axis=-1)
            following = np.where(behind, last, (last + 1) % size)[..., None] == np.arange(size)
            following[..., a] = (last == S) | (last == a)
            return following

        changes = np.eye(size, size - 2, -1, int) - np.eye(size, size - 2, -2, int)
        return Counters([f"#{x} − #{y}" for x, y in pairwise(self.symbols)], changes, legal)


@dataclass(frozen=True)
class AnBn(Letters):
    alphabet = "Sab"


@dataclass(frozen=True)
class AnBnCn(Letters):
    alphabet = "Sabc"


@dataclass(frozen=True)
class AnBnCnDn(Letters):
    alphabet = "Sabcd"
