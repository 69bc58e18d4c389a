"""Central differences, (f(x + h) − f(x − h)) / 2h, in float64.

No one h suits every function: rounding spoils a small one and curvature a large one. A
wrong derivative agrees at none of them, so an entry that disagrees is tried at others.
"""

from collections.abc import Callable

import numpy as np

from numrnn.checks.report import TOLERANCE
from numrnn.core.arrays import Array, Named

STEPS = (1e-5, 1e-4, 1e-3, 1e-6, 1e-7)

FLOOR = 1e-5
"""Blocks smaller than this share of the function's scale are judged as if they were that large."""

MOST_ENTRIES = 3000
SAMPLED_PER_BLOCK = 20
NUMBERS_PER_CALL = 2**21


class Differences:
    """Measures the derivatives of a function by each named array of ``point``.

    ``function`` takes many points at once, along a leading axis, and returns ``(points, …)``.
    ``claimed[name]`` has the shape of the function's value followed by that of ``point[name]``.
    """

    def __init__(
        self,
        function: Callable[[Named], Array],
        point: Named,
        claimed: Named,
        rng: np.random.Generator,
    ) -> None:
        self.function = function
        self.shapes = {name: p.shape for name, p in point.items()}
        self.x = np.concatenate([p.ravel() for p in point.values()])
        self.ends = np.cumsum([p.size for p in point.values()]).tolist()
        self.value = self._evaluate(self.x[None])[0]
        if not np.isfinite(self.value).all():
            raise ValueError(
                "The function is not finite at the point to check, so it has no gradient."
            )
        target = np.concatenate(
            [claimed[name].reshape(self.value.size, -1) for name in point], axis=1
        ).T

        self.is_sampled = len(self.x) > MOST_ENTRIES
        entries = self._sample(rng) if self.is_sampled else np.arange(len(self.x))
        best, _ = self._measure(entries, STEPS[0])
        scale = np.abs([*self.value.ravel(), *best[np.isfinite(best)]]).max()
        self.floor = max(FLOOR * float(scale), 1e-300)

        self.near_kink = False
        """Whether the slope jumps, as ReLU's does, within the smallest step of a wrong entry."""
        for h in STEPS[1:]:
            miss = np.nan_to_num(np.abs(best - target[entries]), nan=np.inf)
            doubtful = (miss > TOLERANCE / 10 * np.fmax(np.abs(best), self.floor)).any(axis=1)
            if not doubtful.any():
                break
            slope, jump = self._measure(entries[doubtful], h)
            closer = ~(np.abs(slope - target[entries[doubtful]]) >= miss[doubtful])
            best[doubtful] = np.where(closer & np.isfinite(slope), slope, best[doubtful])
            self.near_kink = h == STEPS[-1] and bool((jump > 1e-5 * scale).any())

        table: Array = np.ma.masked_array(np.zeros(target.shape), mask=True)
        table[entries] = best
        self.measured: Named = {
            name: part.T.reshape(claimed[name].shape)
            for name, part in zip(point, np.split(table, self.ends[:-1]))
        }
        """The derivatives, shaped as ``claimed``. Entries that were not measured are masked."""

    def _sample(self, rng: np.random.Generator) -> Array:
        blocks = np.split(np.arange(len(self.x)), self.ends[:-1])
        return np.concatenate([rng.permutation(block)[:SAMPLED_PER_BLOCK] for block in blocks])

    def _measure(self, entries: Array, h: float) -> tuple[Array, Array]:
        """The central slope by each entry, and how far the two one-sided slopes differ."""
        ups, downs = [], []
        size = max(1, NUMBERS_PER_CALL // len(self.x))
        for start in range(0, len(entries), size):
            nudges = h * (entries[start : start + size, None] == np.arange(len(self.x)))
            values = self._evaluate(np.concatenate([self.x + nudges, self.x - nudges]))
            ups.append(values[: len(nudges)].reshape(len(nudges), -1))
            downs.append(values[len(nudges) :].reshape(len(nudges), -1))
        up, down = np.concatenate(ups), np.concatenate(downs)
        return (up - down) / (2 * h), np.abs(up + down - 2 * self.value.ravel()) / h

    def _evaluate(self, points: Array) -> Array:
        parts = np.split(points.copy(), self.ends[:-1], axis=1)
        return self.function(
            {
                name: p.reshape(len(p), *shape)
                for (name, shape), p in zip(self.shapes.items(), parts)
            }
        )
