"""A counter language as a finite graph, in which all large counts are one.

Every word of the language is a path in the graph. It has other paths too, which does no harm: what
holds on every path holds on every word.
"""

import contextlib
import functools
import itertools
from typing import NamedTuple

import numpy as np

from numrnn.core.arrays import Array
from numrnn.tasks import Counters, Language

MOST_STATES = 5000
HIGHEST_CLIP = 8


class Automaton(NamedTuple):
    """State 0 is the start. A state is the counts, clipped, with the symbols that are legal."""

    low: Array
    high: Array
    """``(states, counts)``: the range of each count, which is a single value or has no end."""

    legal: Array
    """``(states, alphabet)``"""

    source: Array
    symbol: Array
    target: Array
    """One entry for each edge."""


def automaton(language: Language) -> Automaton | None:
    """The graph, or None if there are no counters, too many, or ones that may go negative."""
    counters = language.tabulated()
    if counters is None or counters.table is None:
        return None
    clip = min(HIGHEST_CLIP, max(int(MOST_STATES ** (1 / len(counters.names))) - 1, 1))
    with contextlib.suppress(_Negative):
        return _explore(language, counters, clip)
    return None


class _Negative(Exception):
    """Some path, which need not be a word, takes a count below zero."""


def _explore(language: Language, counters: Counters, clip: int) -> Automaton:
    symbols = np.arange(len(language.alphabet))
    is_boundary = np.array([symbol == language.boundary for symbol in language.alphabet])
    changes = counters.changes.tolist()

    @functools.cache
    def legal_after(symbol: int, positive: tuple[bool, ...]) -> tuple[bool, ...]:
        return tuple(counters.legal(np.array(symbol), np.array(positive)).tolist())

    @functools.cache
    def moved(count: int, change: int) -> range:
        """A clipped count stands for every greater one, so going down it may also stay."""
        if count + change < 0:
            raise _Negative
        least = min(count + change, clip)
        return range(least, (clip if count == clip else least) + 1)

    first = is_boundary if language.boundary else language.can_start(symbols)
    states = [((0,) * len(counters.names), tuple(first.tolist()))]
    numbers: dict[object, int] = {}
    edges = []
    for source, (counts, legal) in enumerate(states):  # the list grows as states are found
        # Later on, the boundary marks the end of a word, and is never fed.
        for symbol in np.flatnonzero(legal & ~is_boundary if source else legal).tolist():
            for new in itertools.product(*map(moved, counts, changes[symbol])):
                state = new, legal_after(symbol, tuple(map(bool, new)))
                if state not in numbers:
                    numbers[state] = len(states)
                    states.append(state)
                edges.append((source, symbol, numbers[state]))
    low, legal_in = (np.array(each) for each in zip(*states))
    return Automaton(low, np.where(low == clip, np.inf, low), legal_in, *np.array(edges).T)
