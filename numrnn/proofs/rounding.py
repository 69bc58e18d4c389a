"""What the proofs assume of floating-point numbers, and the check of it on this machine."""

import decimal
import functools
import math
from typing import Any, NamedTuple

import numpy as np

from numrnn.core.arrays import Array

TANH_ERROR = 8
"""In units of ε. NumPy's tanh is checked against this, and is usually within 1."""

GRID = 2**20
"""The number of points from 0 to 32 at which tanh is checked, on each side of zero."""

SAFETY = 0.5
"""Added to the last point at which tanh was seen short of 1, in case it wavers near there."""


class Arithmetic(NamedTuple):
    epsilon: float
    largest: float

    whole: int
    """Every whole number up to this is exact, and adding 1 to it leaves it unchanged."""

    saturated: float
    """tanh(a) is exactly ±1 from |a| = this on, and so σ(a) is 0 or 1 from twice this."""

    def slack(self, magnitude: Array, terms: int) -> Array:
        """More than rounding can move a sum of products, added in any order.

        ``magnitude`` is the sum of their sizes. The usual bound is terms·ε/2·magnitude; the
        factor to spare covers the rounding of our own bounds.
        """
        return 4 * (terms + 8) * self.epsilon * magnitude + self.epsilon

    def tanh(self, low: Array, high: Array) -> Array:
        """Bounds on the computed tanh of any number between ``low`` and ``high``."""
        error = 2 * TANH_ERROR * self.epsilon
        return np.clip([np.tanh(low) - error, np.tanh(high) + error], -1, 1)


@functools.cache
def arithmetic(dtype: np.dtype[Any]) -> Arithmetic | None:
    """This machine's, or None if its tanh is not as the proofs need it."""
    info = np.finfo(dtype)
    near = np.linspace(0, 32, GRID, dtype=dtype)
    a = np.concatenate([near, np.geomspace(32, float(info.max) / 2, 2**16).astype(dtype)])
    up, down = np.tanh(a), -np.tanh(-a)
    last_short = float(a[(up != 1) | (down != 1)].max())
    reference = np.fromiter(map(math.tanh, map(float, a)), float, len(a))
    error = np.abs(np.array([up, down]) - reference).max()
    if not (last_short <= 31 and error <= TANH_ERROR * info.eps and max(up.max(), down.max()) <= 1):
        return None
    saturated = math.ceil(100 * (last_short + SAFETY)) / 100  # so that a report can state it
    return Arithmetic(float(info.eps), float(info.max), 2 ** (info.nmant + 1), saturated)


def rounded_down(value: float) -> str:
    """``value`` to three digits, and never more than it is."""
    return f"{float(decimal.Context(3, decimal.ROUND_FLOOR).create_decimal(value)):g}"
