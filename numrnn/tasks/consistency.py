"""Checks that the several ways in which a language is written down describe one language."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

import numpy as np

from numrnn.core.arrays import Array
from numrnn.tasks.base import Task, abbreviate
from numrnn.tasks.batch import like_lengths
from numrnn.tasks.counters import Counters

Family = Callable[[int], list[str]]
"""The words of each size n ≥ 1, which get longer as n grows."""

Verdicts = Callable[[Sequence[str]], Array]

CHECKED = 600
"""Before training, definitions are compared on words of up to this many symbols."""

BUDGET = 30_000

STEPS_ASKED = 64
"""``next_symbols`` reads a whole prefix, so along a long word it is asked only this often."""


def remembered(task: Task) -> dict[object, Any]:
    """Where a task keeps what it has worked out. ``without_data`` forgets it all."""
    return cast(dict[object, Any], vars(task).setdefault("_made", {}))


def growing(family: Family, longest: int, budget: int) -> Iterator[tuple[int, list[str]]]:
    """Each n with its words until ``budget`` symbols are spent, and then n half as large again.

    It ends before a word passes ``longest``, however fast the words grow.
    """
    n = 1
    while n <= longest and (words := family(n)) and (length := max(map(len, words))) <= longest:
        yield n, words
        budget -= sum(map(len, words))
        n = n + 1 if budget > 0 else max(n + 1, min(3 * n // 2, n * longest // max(length, 1)))


def growing_words(family: Family, longest: int) -> list[str]:
    """Words to compare definitions on. Where each n has several, they share ``longest``."""
    longest = max(longest // max(len(family(1)), 1), min(longest, CHECKED))
    return [word for _, words in growing(family, longest, BUDGET) for word in words]


def check_inside(task: Task, words: list[str], contains: Verdicts) -> None:
    """Check that the words which a language gives were all found to be in it."""
    if words and not (inside := np.asarray(contains(words))).all():
        raise ValueError(
            f"{task.name} gives the word {abbreviate(words[int(inside.argmin())])!r}, but its own "
            "next_symbols or counters rule that out."
        )


def check_contains(task: Task, words: Sequence[str], own: Verdicts, by_counters: Verdicts) -> None:
    """Compare on the words, and on each with a symbol dropped or doubled at an end or midway."""
    strings = [
        word[:at] + word[at] * copies + word[at + 1 :]
        for word in filter(None, words)
        for at in (0, len(word) // 2, len(word) - 1)
        for copies in (0, 1, 2)
    ]
    if (differs := np.asarray(own(strings)) != by_counters(strings)).any():
        raise _disagreement(task, "contains", repr(abbreviate(strings[differs.argmax()])))


def check_unchanged(task: Task, first: Counters | None, again: Counters | None) -> None:
    """Check that two calls of ``counters()`` gave the same."""
    if first and again:
        same = np.array_equal(first.changes, again.changes)
        same &= first.table is None or again.table is None or (first.table == again.table).all()
    else:
        same = first is again
    if not same:
        raise ValueError(
            f"{task.name}.counters() gave other counters than before. It must always give the "
            "same. For another language, make a new instance."
        )


def check_targets(
    task: Task, counters: Counters, words: Sequence[str], next_symbols: Callable[[str], str] | None
) -> None:
    """Check that what is trained on, scored and said to come next is what the counters say."""
    for _, some in like_lengths(words):
        batch = task.batch(some)
        legal = counters.legal(batch.inputs, counters.counts(batch.inputs) > 0)
        # Past an illegal symbol there is nothing to agree on.
        follows = np.take_along_axis(legal[:, :-1], batch.inputs[:, 1:, None], axis=-1)[..., 0]
        real = batch.mask & np.logical_and.accumulate(np.insert(follows, 0, True, axis=1), axis=1)
        scored = np.concatenate([targets for _, _, targets in task.pieces(some)], axis=1)
        for name, told in [("targets", batch.targets), ("pieces", scored)]:
            for row, t in np.argwhere((told != legal).any(axis=-1) & real)[:1]:
                raise _disagreement(task, name, _after(some[row][: t + 1 - len(task.boundary)]))
        if next_symbols is None:
            continue
        for word, rows, length in zip(some, legal, real.sum(axis=1)):
            for t in _steps_to_ask(rows[:length]):
                prefix = word[: t + 1 - len(task.boundary)]
                allowed = next_symbols(prefix)
                if [symbol in allowed for symbol in task.alphabet] != rows[t].tolist():
                    raise _disagreement(task, "next_symbols", _after(prefix))


def _steps_to_ask(legal: Array) -> list[int]:
    """All of a short word. Of a long one, steps at even distances and those around a change."""
    turns = np.flatnonzero((legal[1:] != legal[:-1]).any(axis=1))
    turns = turns[:: len(turns) // 8 + 1]
    even = np.linspace(0, len(legal) - 1, STEPS_ASKED).round().astype(int)
    return sorted(set(itertools.chain(even.tolist(), turns.tolist(), (turns + 1).tolist())))


def _after(prefix: str) -> str:
    return f"what may follow {abbreviate(prefix)!r}"


def _disagreement(task: Task, name: str, about: str) -> ValueError:
    return ValueError(
        f"The counters of {task.name} disagree with its {name} about {about}. Keep one."
    )
