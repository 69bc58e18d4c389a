"""The slope of a function along a line, and how far that measurement can be trusted.

The central difference D(h) = (f(h) − f(−h)) / 2h suits no one h: rounding spoils a small one,
and curvature a large one. So it is taken on a ladder of steps, each a quarter of the last, and
neighbouring steps show each other's error.
"""

import numpy as np

from numrnn.core.arrays import Array

STEPS = 1.3 * 0.25 ** np.arange(15)
USUAL = 8
"""The place on the ladder of the step that suits most functions, 2e-5."""

EPSILON = float(np.finfo(np.float64).eps)
SAFETY = 10


def best_slope(ups: Array, downs: Array, value: Array, rounding: Array) -> tuple[Array, Array]:
    """The slope of each line, and its doubt: a bound on the error, infinite if none is known.

    ``ups`` and ``downs`` are f(h) and f(−h), ``(steps, lines)``. ``value`` is f(0), and
    ``rounding`` is the least error that each of them has.
    """
    h = STEPS[:, None]
    with np.errstate(all="ignore"):
        central, bend = (ups - downs) / (2 * h), (ups - value + downs - value) / h
        # Curvature adds a multiple of h² to the one, and of h to the other. Both cancel here.
        slope = (16 * central[1:] - central[:-1]) / 15
        kink = np.abs(4 * bend[1:] - bend[:-1]) / 3
        spread = np.abs(slope[:-1] - slope[1:]) + kink[:-1]
        slope, h = slope[:-1], h[1:-1]

        # The spread at the smallest steps is all rounding, and shows how much there really is.
        noise = np.fmax(rounding, (spread * h)[-2:].max(axis=0))
        doubt = SAFETY * (spread + noise / h)
        doubt[~np.isfinite(doubt)] = np.inf

        # A large step can stride over a narrow feature, so it must agree with all smaller ones.
        lowest = np.fmax.accumulate((slope - doubt)[::-1])[::-1]
        highest = np.fmin.accumulate((slope + doubt)[::-1])[::-1]
        doubt[lowest > highest] = np.inf
    best = doubt.argmin(axis=0), np.arange(doubt.shape[1])
    return slope[best], doubt[best]


def plainly_agrees(claimed: Array, slope: Array, tolerance: float | Array) -> Array:
    """Where one step is enough. A zero never is: rounding may have swallowed a small slope."""
    margin = 0.9 * np.minimum(tolerance, 1e-6)  # for that step's own error
    with np.errstate(invalid="ignore"):
        return np.abs(claimed - slope) < (tolerance - margin) * np.abs(slope)
