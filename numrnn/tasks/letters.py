"""aⁿbⁿ and its kin, with Fun et al.'s targets."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from numrnn.arrays import Array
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

    def depths(self, word: str) -> dict[str, Array]:
        inputs = np.array([self.boundary, *word])
        return {
            f"#{a} − #{b}": np.cumsum(inputs == a) - np.cumsum(inputs == b)
            for a, b in pairwise(self.symbols)
        }

    def targets(self, ids: Array) -> Array:
        S, a, b = 0, 1, 2
        counts = np.cumsum(ids[..., None] == np.arange(len(self.alphabet)), axis=1, dtype=np.int32)
        so_far = np.take_along_axis(counts, ids[..., None], axis=2)[..., 0]
        block_is_full = so_far == counts[..., a]
        following = np.where(ids == S, a, (ids + block_is_full) % len(self.alphabet))
        legal = following[..., None] == np.arange(len(self.alphabet))
        legal[ids == a, a : b + 1] = True
        return legal


@dataclass(frozen=True)
class AnBn(Letters):
    alphabet = "Sab"


@dataclass(frozen=True)
class AnBnCn(Letters):
    alphabet = "Sabc"


@dataclass(frozen=True)
class AnBnCnDn(Letters):
    alphabet = "Sabcd"
