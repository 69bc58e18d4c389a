"""Lesson 1: counting as a language."""

import itertools
from collections.abc import Iterator

import numpy as np

from numrnn.core.arrays import Array
from numrnn.course.exercises.inputs import strings
from numrnn.course.judging.functions import Arguments, FunctionExercise, Rng
from numrnn.tasks import Dyck

END, A, B, EITHER = [1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 1]


def steps(word: str) -> list[int]:
    return [1 if symbol == "(" else -1 for symbol in word]


def depths(word: str) -> Array:
    return np.cumsum(steps(word))


def clamped_depths(word: str) -> list[int]:
    return list(itertools.accumulate(steps(word), lambda d, step: max(d + step, 0), initial=0))[1:]


def is_balanced(word: str) -> bool:
    return depths(word).min() >= 0 and depths(word)[-1] == 0


def anbn_targets(n: int) -> list[list[int]]:
    return [A] + [EITHER] * n + [B] * (n - 1) + [END]


def brackets(rng: Rng) -> Iterator[Arguments]:
    """Every short string, and then longer words, each whole and with one thing amiss."""
    chosen = strings("()", range(1, 7))
    for word in [*sorted(Dyck(1).sample(4, 8, 30, rng), key=len), "(" * 130 + ")" * 130]:
        chosen += [word, word + word, word + "(", word + ")", word + ")(" + word]
    return ((word,) for word in chosen)


EXERCISES = [
    FunctionExercise(
        depths,
        brackets,
        {
            "Those are the steps. The depth is their running total.": steps,
            "Let the depth go below 0. That is how a string shows that it is no word.": (
                clamped_depths
            ),
            "Keep the negative depths, and do not turn them into 0.": (
                lambda word: np.maximum(depths(word), 0)
            ),
            "The signs are swapped: ( adds 1.": lambda word: -depths(word),
            "That is the depth before each symbol. Update it first, and then record it.": (
                lambda word: depths(word) - steps(word)
            ),
            "Leave out the 0 at the start: there is one depth for each symbol.": (
                lambda word: [0, *depths(word)]
            ),
            "That is only the last depth. Record it after every symbol.": (
                lambda word: depths(word)[-1]
            ),
        },
    ),
    FunctionExercise(
        is_balanced,
        brackets,
        {
            "Ending at 0 is not enough: the depth must never be negative on the way.": (
                lambda word: depths(word)[-1] == 0
            ),
            "Never going below 0 is not enough: the depth must also end at 0.": (
                lambda word: depths(word).min() >= 0
            ),
            "The depth may come back to 0 before the end, as it does in ()().": (
                lambda word: is_balanced(word) and depths(word)[:-1].all()
            ),
            "It accepts nothing at all. A depth of 0 is allowed.": lambda word: False,
            "A ) with nothing to close is being ignored. It should spoil the string.": (
                lambda word: clamped_depths(word)[-1] == 0
            ),
            "The first and last symbols do not tell whether the depth dips below 0 between them.": (
                lambda word: word[0] + word[-1] == "()" and depths(word)[-1] == 0
            ),
        },
    ),
    FunctionExercise(
        anbn_targets,
        lambda rng: [(n,) for n in [1, 2, 3, 4, 5, 12, 60]],
        {
            "After the last b the word is complete, so only S is legal.": (
                lambda n: [A] + [EITHER] * n + [B] * n
            ),
            "There is a row too many: only the first n − 1 b's ask for another b.": (
                lambda n: [A] + [EITHER] * n + [B] * n + [END]
            ),
            "No word starts with b, so only a is legal after S.": (
                lambda n: [EITHER, *anbn_targets(n)[1:]]
            ),
            "The row that follows S is missing.": lambda n: anbn_targets(n)[1:],
            "Mark every symbol that may come next, and not only the one that does.": (
                lambda n: [A] * n + [B] * n + [END]
            ),
            "Another a is legal after the last a too, since n is not known until a b comes.": (
                lambda n: [A] + [EITHER] * (n - 1) + [B] * n + [END]
            ),
        },
    ),
]
