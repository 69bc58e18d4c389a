"""Keeping a wide model's tape from one gradient to the next."""

import math
import weakref
from typing import Any

import numpy as np

from numrnn.core.arrays import Array

SHELVED_BYTES = range(2**25, 2**28)
"""An allocator recycles a smaller array by itself, and a larger one is too much to hold on to."""


class Shelf:
    """Holds one unused array, since the system takes a tenth of a gradient's time to clear a new
    one. It belongs to a model, and goes when the model does."""

    def __init__(self) -> None:
        self._unused: list[Array] = []

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in self._unused)

    def lend(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        """An array that comes back once no view of it is left, and so is never in use twice."""
        count = math.prod(shape)
        try:
            space = self._unused.pop()  # one call, so that two threads cannot both take it
        except IndexError:
            space = np.empty(0, np.uint8)
        self.clear()
        if space.nbytes < count * dtype.itemsize:
            space = np.empty(count * dtype.itemsize, np.uint8)
        lent = np.frombuffer(space.data, dtype, count)
        weakref.finalize(lent, self._take_back, space)
        return lent.reshape(shape)

    def clear(self) -> None:
        """Give the space back to the system."""
        self._unused = []

    def _take_back(self, space: Array) -> None:
        self._unused = [space]

    def __reduce__(self) -> tuple[Any, ...]:
        return Shelf, ()  # a copy starts empty
