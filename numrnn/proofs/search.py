"""Looking for a short word that a network gets wrong."""

import itertools

import numpy as np

from numrnn._support.limits import limited
from numrnn.model import Model
from numrnn.model.preconditions import check_single, language_of
from numrnn.tasks import SampledLanguage
from numrnn.training.evaluation import correct, first_mistakes

LONGEST = 10_000
EVERY_DEPTH = 32


def find_mistake(network: Model, longest: int = LONGEST) -> str | None:
    """A word of at most about ``longest`` symbols with a wrong output, or None if none turns up.

    It tries each small depth and the validation words, and then deep, flat, zigzag and random
    words of growing length. The first length that fails is narrowed down by bisection.
    """
    check_single(network)
    network, language = network[0], language_of(network)
    limited("longest", longest)

    def wrong_among(words: list[str]) -> str | None:
        is_wrong = (first_mistakes(network, words)[0] >= 0) & language.contains(words)
        wrong = sorted(itertools.compress(words, is_wrong), key=len)
        # Rounding depends on the batch, and a counterexample has to fail alone.
        return next((word for word in wrong if not correct(network, [word])[0]), None)

    def at(length: int) -> str | None:
        return wrong_among(list(language.long_words(length).values()))

    short = [word for n in range(1, EVERY_DEPTH + 1) for word in language.deep_words(n)]
    if isinstance(language, SampledLanguage):
        short += language.words(language.sets[1 if len(language.sets) > 1 else 0])
    found, passed = wrong_among(short), EVERY_DEPTH
    while not found and passed < longest:
        length = min(4 * passed, longest)
        if not (found := at(length)):
            passed = length
    while found and len(found) > 2 * EVERY_DEPTH and len(found) - passed > 2:
        middle = (passed + len(found)) // 2
        shorter = at(middle)
        if shorter and len(shorter) < len(found):
            found = shorter
        else:
            passed = middle
    return found


def first_mistake(model: Model, word: str) -> int | None:
    """The first row of ``model.predict(word)`` that is wrong, or None, for one network.

    After an illegal symbol nothing is right or wrong, so those rows do not count.
    """
    check_single(model)
    language, row = language_of(model), int(first_mistakes(model, [word])[0, 0])
    if row < 0:
        return None
    read = language.batch(word[: row + 1 - len(language.boundary)])
    ids, legal = read.inputs[0], read.targets[0]
    is_prefix = language.can_start(ids[0]) and legal[np.arange(row), ids[1:]].all()
    return row if is_prefix else None
