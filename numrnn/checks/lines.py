"""A function of named arrays, measured along lines through one point x."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from numrnn.checks.slopes import EPSILON, STEPS, USUAL, best_slope, plainly_agrees
from numrnn.core.arrays import Array, Named

NUMBERS_PER_CALL = 2**21


class Direction(NamedTuple):
    """A vector v that is zero but for these entries."""

    entries: Array
    weights: Array


class Lines:
    """``function`` takes many points at once, along a leading axis, and returns ``(points, …)``.

    ``size`` is that of the numbers that it works with, if its value may be far smaller.
    """

    def __init__(self, function: Callable[[Named], Array], point: Named, size: float = 0) -> None:
        self.function = function
        self.shapes = {name: p.shape for name, p in point.items()}
        self.x = np.concatenate([p.ravel() for p in point.values()])
        ends = np.cumsum([p.size for p in point.values()])
        self.spans = {name: slice(end - p.size, end) for (name, p), end in zip(point.items(), ends)}
        """Where each array lies in x."""

        self.value = self._evaluate(self.x[None])[0]
        if not np.isfinite(self.value).all():
            raise ValueError(
                "The function is not finite at the point to check, so it has no gradient."
            )
        self.rounding = EPSILON * np.maximum(np.abs(self.value), size)
        """The least error in each value, by all that has been seen of the function."""

    def check_repeatable(self, calls: int) -> None:
        """Check that the function has one value at x."""
        for _ in range(calls):
            again = self._evaluate(self.x[None])[0]
            if not np.allclose(again, self.value, rtol=16 * EPSILON, atol=0):
                raise ValueError(
                    "The loss is not repeatable: it differs from call to call at the same "
                    f"parameters ({self.value[0]}, then {again[0]}). Draw any random numbers "
                    "once, outside it, and let it keep nothing between calls."
                )

    def slopes(
        self, directions: Sequence[Direction], claimed: Array, tolerance: float | Array
    ) -> tuple[Array, Array]:
        """The slope along each direction and its doubt, both ``(directions, values)``.

        Only slopes that do not plainly agree with those ``claimed`` cost more than one step.
        """
        [up], [down] = self._along(directions, STEPS[[USUAL]])
        with np.errstate(all="ignore"):
            slope, doubt = (up - down) / (2 * STEPS[USUAL]), np.zeros_like(up)
        unsettled = ~plainly_agrees(claimed, slope, tolerance)
        # The terms of a sum can be as large as their slopes, however small the sum is.
        terms = np.abs(slope).max(axis=0, where=~unsettled, initial=0)
        self.rounding = np.maximum(self.rounding, EPSILON * terms)
        if len(again := np.flatnonzero(unsettled.any(axis=1))):
            ups, downs = self._along([directions[k] for k in again.tolist()], STEPS)
            if _is_float32(ups):
                self.rounding = np.maximum(self.rounding, 2.0**-23 * np.abs(self.value))
            lines, k = np.nonzero(unsettled[again])
            slope[unsettled], doubt[unsettled] = best_slope(
                ups[:, lines, k], downs[:, lines, k], self.value[k], self.rounding[k]
            )
        return slope, doubt

    def _along(self, directions: Sequence[Direction], steps: Array) -> list[Array]:
        """f(x + hv) and f(x − hv), each ``(steps, directions, values)``."""
        signed = np.concatenate([steps, -steps])
        at_once = max(1, NUMBERS_PER_CALL // len(self.x))
        values = []
        for start in range(0, total := len(directions) * len(signed), at_once):
            lines, rungs = np.divmod(np.arange(start, min(start + at_once, total)), len(signed))
            vectors = np.zeros((lines[-1] + 1 - lines[0], len(self.x)))
            for vector, (entries, weights) in zip(vectors, directions[lines[0] :]):
                vector[entries] = weights
            values.append(self._evaluate(self.x + signed[rungs, None] * vectors[lines - lines[0]]))
        table = np.concatenate(values).reshape(len(directions), len(signed), -1)
        return np.split(table.swapaxes(0, 1), 2)

    def _evaluate(self, points: Array) -> Array:
        named = {
            name: points[:, span].reshape(len(points), *self.shapes[name]).copy()
            for name, span in self.spans.items()
        }
        with np.errstate(all="ignore"):  # a large step may leave the function's domain
            return self.function(named).reshape(len(points), -1)


def _is_float32(values: Array) -> bool:
    """Whether values were rounded to float32. A few, such as 0 and 1, could be so by nature."""
    with np.errstate(over="ignore"):
        return bool((values.astype(np.float32) == values).all()) and len(np.unique(values)) > 4
