"""Sequences of different lengths, padded to one array."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numrnn.core.arrays import Array

SYMBOLS_PER_BATCH = 1_000_000
SPARE_STEPS = 500


class Batch:
    """Inputs with their targets.

    Parameters
    ----------
    inputs
        Symbol ids ``(batch, time)``, or floats ``(batch, time, inputs)``.
    targets
        ``(batch, time, outputs)``, from 0 to 1, for the "mse" loss, or ids ``(batch, time)``
        for "cross-entropy".
    lengths
        The number of real steps in each sequence. Whatever follows them is ignored.
    """

    def __init__(
        self, inputs: ArrayLike, targets: ArrayLike, lengths: ArrayLike | None = None
    ) -> None:
        inputs, targets = _sequences("inputs", inputs), _sequences("targets", targets)
        size, time = inputs.shape[:2]
        if targets.shape[:2] != (size, time):
            raise ValueError(
                f"inputs {inputs.shape} and targets {targets.shape} must agree in batch and time."
            )
        check_unmasked("lengths", lengths)
        self.lengths = np.full(size, time) if lengths is None else np.array(lengths)
        if self.lengths.shape != (size,) or self.lengths.dtype.kind not in "iu":
            raise ValueError(f"lengths must be {size} whole numbers, one for each sequence.")
        if self.lengths.min() < 0 or not 1 <= self.lengths.max() <= time:
            raise ValueError(
                f"The greatest of the lengths must lie between 1 and the number of steps, {time}, "
                "and none may be negative."
            )
        self.mask = np.arange(time) < self.lengths[:, None]
        """``(batch, time)``: true at real steps."""
        self.inputs = self._without_padding("inputs", inputs)
        self.targets = self._without_padding("targets", targets)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, index: Any) -> "Batch":
        """Some of the sequences, cut to the longest of them."""
        index = np.atleast_1d(np.arange(len(self))[index])
        time = self.lengths[index].max(initial=0)
        return Batch(self.inputs[index, :time], self.targets[index, :time], self.lengths[index])

    def __repr__(self) -> str:
        return f"Batch(inputs {self.inputs.shape}, targets {self.targets.shape})"

    def _without_padding(self, name: str, array: Array) -> Array:
        array = array.copy()
        array[~self.mask] = 0
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            sequence, step = np.argwhere(~np.isfinite(array))[0][:2]
            raise ValueError(f"{name} hold NaN or infinity at step {step} of sequence {sequence}.")
        return array


def like_lengths(
    words: Sequence[str], most: Callable[[int], int] = lambda longest: SYMBOLS_PER_BATCH // longest
) -> Iterator[tuple[list[int], list[str]]]:
    """The words in groups that need little padding, longest first, with their positions.

    ``most`` gives the size of a group from the length of its longest input.
    """
    order = sorted(range(len(words)), key=lambda k: -len(words[k]))
    start = 0
    while start < len(order):
        longest = len(words[order[start]]) + 1
        chosen = order[start : start + max(most(longest), 1)]
        # One very long word must not make thousands of short ones wait for it.
        chosen = [k for k in chosen if len(words[k]) + SPARE_STEPS >= longest // 2]
        yield chosen, [words[k] for k in chosen]
        start += len(chosen)


def check_unmasked(name: str, given: object) -> None:
    """Refuse masked entries, even inside lists: ``np.asarray`` would use what lies under them."""
    if isinstance(given, list | tuple):
        for item in given:
            if not isinstance(item, int | float):
                check_unmasked(name, item)
    elif type(given) is not np.ndarray and np.ma.is_masked(given):
        raise ValueError(
            f"There are masked entries in the {name}, and numrnn does not read masks. Fill them "
            "with .filled(value). To ignore the ends of sequences, give a Batch lengths=."
        )


def rectangular(name: str, given: ArrayLike) -> Array:
    """``given`` as an array."""
    check_unmasked(name, given)
    try:
        return np.asarray(given)
    except ValueError:
        raise ValueError(
            f"The {name} differ in length. Pad them, and give a Batch lengths=."
        ) from None


def _sequences(name: str, given: ArrayLike) -> Array:
    array = rectangular(name, given)
    ids = array.ndim == 2 and array.dtype.kind in "iu"
    vectors = array.ndim == 3 and array.dtype.kind in "biuf"
    if not (ids or vectors) or array.size == 0:
        raise ValueError(
            f"{name} must be whole-number ids (batch, time) or numbers (batch, time, features), "
            f"and not empty. These are {array.dtype} of shape {array.shape}."
        )
    return array
