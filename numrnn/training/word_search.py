"""The search for the smallest word on which a network goes wrong, among too many to try.

The size doubles until some word fails. It then comes down again: the words that failed, or that
came nearest to it, are altered at random and made smaller, for as long as that finds mistakes.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from numrnn.core.arrays import Array
from numrnn.model import Model
from numrnn.tasks import SampledLanguage
from numrnn.training.margins import mistakes_and_margins

LONGEST_STRIDE = 1000
PARENTS = 12
ROUNDS_PER_START = 12
MOST_PATIENCE, PAIRS_OF_PATIENCE = 36, 1200
"""Rounds without a new mistake before giving up: fewer for long words, which cost more."""


def searched_reach(model: Model, language: SampledLanguage, limit: int) -> Array:
    """``(seeds,)``: the largest n, up to ``limit``, with no mistake found on words up to size n."""
    reached, passed = np.zeros(len(model), np.int64), 0
    for n in _doubling():
        unbeaten = np.flatnonzero(reached == passed)
        if passed >= limit or not len(unbeaten):
            break
        words = [word for k in range(passed + 1, n + 1) for word in language.deep_words(k)]
        words += language.trial_words(n, np.random.default_rng(n))
        words += language.short_words() if passed == 0 else []
        for k, steps in zip(unbeaten.tolist(), mistakes_and_margins(model[unbeaten], words)[0]):
            wrong = _smallest_wrong(language, words, steps)
            reached[k] = _narrow_down(model[[k]], language, wrong) if wrong else n
        passed = n
    return np.minimum(reached, limit)


def _doubling() -> Iterator[int]:
    """16, 32, 63, … 1000, and on by thousands. No limit moves them, so none changes a result."""
    n = LONGEST_STRIDE / 64
    while True:
        yield math.ceil(n)
        n += min(n, LONGEST_STRIDE)


def _narrow_down(network: Model, language: SampledLanguage, parents: list[str]) -> int:
    """From the smallest wrong words so far, the size at which no more mistakes turn up.

    Each round tries smaller variants of the last round's worst words. Every few rounds it starts
    again from fresh words, since a network may have more than one weakness.
    """
    rng = np.random.default_rng(0)
    n, fruitless = language.word_size(parents[0]) - 1, 0
    while n and fruitless < min(MOST_PATIENCE, 2 + PAIRS_OF_PATIENCE // n):
        words = [] if fruitless % ROUNDS_PER_START else language.trial_words(n, rng)
        if not (fruitless and words):
            words += language.word_variants(parents, n, rng)
        if not (words := list(dict.fromkeys(words))):
            break
        [steps], [margins] = mistakes_and_margins(network, words)
        if wrong := _smallest_wrong(language, words, steps):
            parents, n, fruitless = wrong, language.word_size(wrong[0]) - 1, 0
        else:
            parents = [words[k] for k in np.argsort(margins, kind="stable")[:PARENTS]]
            fruitless += 1
    return n


def _smallest_wrong(language: SampledLanguage, words: Sequence[str], steps: Array) -> list[str]:
    """A few of the smallest words that hold a mistake, from the step of each word's first."""
    read = {w: t + 1 - len(language.boundary) for w, t in zip(words, steps.tolist()) if t >= 0}
    wrong = sorted(dict.fromkeys(language.cut_short(*each) for each in read.items()), key=len)
    if not wrong:
        return []
    # A subclass may have fewer words than the methods that it inherits suppose.
    return [word for word, inside in zip(wrong, language.contains(wrong)) if inside][:PARENTS]
