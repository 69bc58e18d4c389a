"""Random numbers for many networks at once, each network's from a generator of its own."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from numrnn._support.arguments import whole_number
from numrnn.core.arrays import Array

if TYPE_CHECKING:
    from numrnn.model.weights import Weights


class Noise:
    """What a network draws depends on its seed and on ``rng``, and never on the other networks.

    ``rng`` is a number, for the same draws every time, or a generator, or None for new ones.
    Draws have the shape asked for, followed by the axes ``(seeds, batch)``.
    """

    def __init__(self, model: Weights, rng: int | np.random.Generator | None = 0) -> None:
        self.seeds, self.dtype = model.seeds, model.dtype
        if rng is None or isinstance(rng, np.random.Generator):
            self._rng = np.random.default_rng(rng)
            self._key: int | None = None
        else:
            self._key = whole_number("rng", rng, least=0)
        self._generators: list[np.random.Generator] = []

    @property
    def generators(self) -> list[np.random.Generator]:
        """One for each network. They are made on first use, since exact rules need none."""
        if not self._generators:
            key = int(self._rng.integers(2**63)) if self._key is None else self._key
            self._generators = [np.random.default_rng([seed, key, 1]) for seed in self.seeds]
        return self._generators

    def uniform(self, shape: Sequence[int], batch: int) -> Array:
        """Numbers in [0, 1)."""
        return np.stack([g.random((*shape, batch), self.dtype) for g in self.generators], axis=-2)

    def normal(self, shape: Sequence[int], batch: int) -> Array:
        """Standard normal numbers."""
        draws = [g.standard_normal((*shape, batch), self.dtype) for g in self.generators]
        return np.stack(draws, axis=-2)

    def signs(self, shape: Sequence[int], batch: int) -> Array:
        """Independent ±1, one from each random bit."""
        count = math.prod(shape) * batch
        words = np.array([g.bit_generator.random_raw(-(-count // 64)) for g in self.generators])
        bits = np.unpackbits(words.view(np.uint8), axis=1, count=count)
        bits = bits.reshape(len(words), -1, batch).swapaxes(0, 1).reshape(*shape, -1, batch)
        return 2 * bits.astype(self.dtype) - 1
