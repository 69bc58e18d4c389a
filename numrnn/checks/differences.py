"""A function's claimed derivatives against finite differences, entry by entry.

Where entries are too many to nudge one at a time, whole groups are nudged along a random
direction v. One wrong entry is enough to make g·v differ from the slope along v, and halving
the group again and again leads to that entry.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from numrnn.checks.lines import Direction, Lines
from numrnn.checks.report import TOLERANCE, Block, errors
from numrnn.checks.slopes import STEPS
from numrnn.core.arrays import Array, Named

MOST_ENTRIES = 1000
FEW_ENTRIES = 8
MOST_WORK = 10**9
"""A group is gone through entry by entry if its size times that of the point is at most this."""


class Differences:
    """Measures the derivatives of a function by each named array of its point.

    ``claimed[name]`` has the shape of the function's value followed by that of the array.
    """

    def __init__(
        self, lines: Lines, claimed: Named, rng: np.random.Generator, tolerance: float
    ) -> None:
        self.lines, self.claimed, self.rng, self.tolerance = lines, claimed, rng, tolerance
        self.unit = np.maximum(np.abs(lines.x), 1)
        """Each entry's steps are multiples of this."""
        values = len(lines.value)
        blocks = {name: np.arange(span.start, span.stop) for name, span in lines.spans.items()}
        self.target = np.concatenate(
            [claimed[name].reshape(values, len(block)).T for name, block in blocks.items()]
        )
        """The claims, ``(entries, values)``. ``slope`` and ``doubt`` have that shape too."""
        self.slope, self.doubt = np.zeros((2, *self.target.shape))
        self.is_measured = np.zeros(len(lines.x), bool)
        self.largest = 0.0
        """The largest derivative that has been measured."""
        self.is_blurred = False

        lines.check_repeatable(calls=1)
        if len(lines.x) <= MOST_ENTRIES or values > 1:
            self._measure(np.arange(len(lines.x)))
        else:
            self._measure(np.concatenate([self._sample(block) for block in blocks.values()]))
            for block in blocks.values():
                self._search(block)
        if self._wrong().any():
            lines.check_repeatable(calls=30)

    def block(self, name: str, label: str = "", part: Any = ...) -> Block:
        """The verdict on the derivatives by one array of the point, or on a ``part`` of them."""
        claimed = self.claimed[name]
        taken = np.broadcast_to(self.is_measured[:, None], self.slope.shape)
        slope, doubt, taken = (
            table[self.lines.spans[name]].T.reshape(claimed.shape)[part]
            for table in (self.slope, self.doubt, taken)
        )
        error = np.where(
            taken, errors(claimed[part], slope, self._slack(doubt), self.tolerance), -1
        )
        return Block.worst(label or name, claimed[part], slope, error, self.tolerance)

    @property
    def is_unsure(self) -> bool:
        """Whether some entries disagree, but none by more than its measurement's own doubt."""
        wrong = self._wrong()
        explained = errors(self.target, self.slope, self.doubt, self.tolerance) <= self.tolerance
        return bool(wrong.any() and explained[wrong].all())

    @property
    def note(self) -> str:
        """What a reader of the verdict should know about the measurement."""
        if not self.is_unsure:
            searched = "Large blocks were checked whole, along random directions."
            blurred = (
                "\nMany entries are slightly off, and their joint error could hide one that is "
                "beyond the tolerance. Compute the gradient in float64, or check a smaller case."
            )
            return "" if self.is_measured.all() else searched + blurred * self.is_blurred
        doubt = self.doubt[self._wrong()].max()
        if np.isfinite(doubt) and doubt > 1e3 * self.lines.rounding.max() / STEPS[-1]:
            return (
                "The loss has a kink at this point, where it has no derivative. Try another point."
            )
        return (
            f"The loss is too rough here to measure these entries to better than {doubt:.0e}. "
            "Compute it in float64 throughout, try another point, or give a larger tolerance=."
        )

    def _slack(self, doubt: Array) -> Array:
        """The doubt that excuses a difference. Too much would let any claim pass."""
        return np.minimum(doubt, max(self.tolerance, TOLERANCE) * max(self.largest, 1e-3))

    def _wrong(self, entries: Any = slice(None)) -> Array:
        slack = self._slack(self.doubt[entries])
        error = errors(self.target[entries], self.slope[entries], slack, self.tolerance)
        return (error > self.tolerance) & self.is_measured[entries, None]

    def _sample(self, block: Array) -> Array:
        """A few entries: the largest claim, or one that is not a number, and others at random."""
        if len(block) <= FEW_ENTRIES:
            return block
        largest = block[np.argmax(np.abs(self.target[block, 0]))]
        return np.append(self.rng.choice(block, FEW_ENTRIES, replace=False), largest)

    def _search(self, block: Array) -> None:
        """Measure the entries that random directions point to, until one proves wrong."""
        for group in self._like_sizes(block[~self.is_measured[block]]):
            if self._wrong(block).any():
                return
            if not (suspects := self._suspects([group])):
                continue
            while suspects and len(suspects[0]) > FEW_ENTRIES:
                suspects = self._suspects(np.array_split(suspects[0], 2))
            if suspects:
                self._measure(suspects[0])
            if self._wrong(block).any():
                return
            # Many small errors, each within the tolerance, could be hiding a larger one.
            if len(group) * len(self.lines.x) <= MOST_WORK:
                self._measure(group)
            else:
                self.is_blurred = True

    def _like_sizes(self, entries: Array) -> Iterator[Array]:
        """Groups of claims within a factor of 100, so that large ones cannot drown small ones."""
        sizes = np.nan_to_num(np.abs(self.target[entries, 0]))
        with np.errstate(divide="ignore", invalid="ignore"):
            rank = np.fmin(np.log10(sizes.max(initial=0) / sizes) // 2, 8)
        return (entries[rank == k] for k in np.unique(rank))

    def _suspects(self, groups: list[Array]) -> list[Array]:
        """The groups whose claims disagree along a random direction, the worst first."""
        directions = [Direction(group, self._random_weights(group)) for group in groups]
        terms = [self.target[group, 0] * weights for group, weights in directions]
        claimed = np.array([[each.sum()] for each in terms])
        # A group may be out by no more than its smallest entry may.
        allowed = self.tolerance * np.array([[np.abs(each).min()] for each in terms])
        with np.errstate(all="ignore"):
            slope, doubt = self.lines.slopes(directions, claimed, allowed / np.abs(claimed) / 2)
            excess = (np.abs(claimed - slope) - allowed - self._slack(doubt))[:, 0]
        return [groups[k] for k in np.argsort(-excess) if not excess[k] <= 0]

    def _random_weights(self, entries: Array) -> Array:
        # Sizes vary as well as signs, so that two equal errors cannot cancel.
        signs = self.rng.choice([-1, 1], len(entries))
        return signs * self.rng.uniform(0.5, 1, len(entries)) * self.unit[entries]

    def _measure(self, entries: Array) -> None:
        unit = self.unit[entries, None]
        directions = [Direction(*pair) for pair in zip(entries[:, None], unit)]
        slope, doubt = self.lines.slopes(directions, self.target[entries] * unit, self.tolerance)
        self.slope[entries], self.doubt[entries] = slope / unit, doubt / unit
        self.is_measured[entries] = True
        sure = np.abs(self.slope[entries][doubt < np.abs(slope)])
        self.largest = float(sure.max(initial=self.largest))
