"""Words to try a network on, for any language: all the short ones, and families that grow."""

import itertools
from collections.abc import Iterator

import numpy as np

from numrnn.tasks import Language
from numrnn.tasks.consistency import Family

MOST_PREFIXES = 300
LONGEST_LISTED = 24
LONGEST_PUMPED, WORDS_PUMPED, MOST_PATTERNS = 6, 12, 8

Pattern = list[tuple[str, bool]]
"""A word in pieces, each with whether it is repeated."""


def every_short_word(language: Language) -> tuple[list[str], int]:
    """Every word up to some length, and that length. It stops where prefixes become too many."""
    symbols = [(k, s) for k, s in enumerate(language.alphabet) if s != language.boundary]
    words: list[str] = []
    if language.boundary:
        prefixes, length = [""], 0
    else:
        can_start = language.can_start(np.arange(len(symbols)))
        prefixes, length = [s for k, s in symbols if can_start[k]], 1
    while True:
        legal = language.batch(prefixes).targets[:, -1]
        words += itertools.compress(prefixes, language.is_complete(legal))
        prefixes = [p + s for p, row in zip(prefixes, legal) for k, s in symbols if row[k]]
        if length == LONGEST_LISTED or not 0 < len(prefixes) <= MOST_PREFIXES:
            return words, length
        length += 1


def deep_family(language: Language) -> Family:
    """The language's own ``deep_words``, or if it has none, its short words pumped.

    To pump a word is to repeat some of its pieces n times: ``(())`` gives (ⁿ)ⁿ and (ⁿ()ⁿ)ⁿ.
    """
    if language.defines("deep_words"):
        return language.deep_words
    words, length = every_short_word(language)
    if length < LONGEST_PUMPED and "train" in language.sets:
        words += sorted(language.words("train"), key=len)
    seeds = [word for word in dict.fromkeys(words) if 0 < len(word) <= LONGEST_PUMPED][
        :WORDS_PUMPED
    ]
    # The fewer pieces stay as they are, the further a pattern strays from the training words.
    found = sorted(
        (pattern for word in seeds for pattern in _patterns(word) if any(r for _, r in pattern)),
        key=lambda pattern: sum(len(piece) for piece, repeated in pattern if not repeated),
    )
    distinct: dict[str, Pattern] = {}
    covered: set[str] = set()  # a²ⁿb²ⁿ adds nothing to aⁿbⁿ
    for pattern in found:
        if (word := _pump(pattern, 3)) not in covered:
            distinct[word] = pattern
            covered.update(_pump(pattern, n) for n in (3, 6, 9))
    patterns = [distinct[word] for word in _members(language, list(distinct))][:MOST_PATTERNS]
    return lambda n: _members(language, list(dict.fromkeys(_pump(p, n) for p in patterns)))


def straining_family(language: Language) -> Family:
    """The deep words, with any flat, zigzag and random ones of the same length."""
    deep = deep_family(language)
    if not language.defines("long_words"):
        return deep

    def family(n: int) -> list[str]:
        words = deep(n)
        others = language.long_words(len(words[0]) if words else 2 * n)
        return list(dict.fromkeys([*words, *others.values()]))

    return family


def _patterns(word: str) -> Iterator[Pattern]:
    if not word:
        yield []
    for cut in range(1, len(word) + 1):
        for rest in _patterns(word[cut:]):
            yield [(word[:cut], True), *rest]
            if cut == 1:
                yield [(word[:cut], False), *rest]


def _pump(pattern: Pattern, n: int) -> str:
    return "".join(piece * n if repeated else piece for piece, repeated in pattern)


def _members(language: Language, strings: list[str]) -> list[str]:
    return list(itertools.compress(strings, language.contains(strings))) if strings else []
