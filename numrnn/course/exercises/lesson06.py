"""Lesson 6: many counters."""

from collections.abc import Iterator

import numpy as np

from numrnn.core.arrays import Array, Named
from numrnn.course.exercises.inputs import arrays, wide, words
from numrnn.course.judging.functions import Exercise, FunctionExercise, Rng, reversed_parts
from numrnn.course.judging.networks import GATE_REPAIRS, NO_READOUT, NetworkExercise, Words
from numrnn.tasks import Language, Shuffle

CHANGES = {"(": [1, 0], ")": [-1, 0], "[": [0, 1], "]": [0, -1]}


def changes(word: str) -> Array:
    return np.array([CHANGES[symbol] for symbol in word])


def depths(word: str) -> Array:
    return changes(word).cumsum(axis=0)


def may_close(word: str) -> Array:
    return depths(word) > 0


def mi_slopes(alpha: Array, beta1: Array, beta2: Array, u: Array, v: Array) -> tuple[Array, Array]:
    return alpha * v + beta2, alpha * u + beta1


def shuffles(rng: Rng) -> Iterator[tuple[Language, int, Words]]:
    for k in range(2, 7):
        task = Shuffle(k)
        short = task.deep_words(1) + sorted(task.sample(30, 4, 20, rng), key=len)
        waits = [f"{task.alphabet[0]}{word}{task.alphabet[1]}" for word in task.deep_words(99)]
        yield task, k, [short, task.deep_words(100) + waits + task.sample(10, 100, 200, rng)]


def readout_biases(p: Named, first: int, biases: Array | float) -> Named:
    """With new biases for the openers, from output 0, or for the closers, from output 1."""
    b_out = p["b_out"].copy()
    b_out[first::2] = biases
    return {"b_out": b_out}


EXERCISES: list[Exercise] = [
    FunctionExercise(
        may_close,
        words(Shuffle(2)),
        {
            "It always says yes. At a depth of 0 there is nothing to close.": (
                lambda word: depths(word) >= 0
            ),
            "Those are the depths. Say only whether each is above 0.": depths,
            "Each row is for the moment before its symbol. Count the symbol first.": (
                lambda word: depths(word) - changes(word) > 0
            ),
            "Both kinds share one count. Each needs its own.": (
                lambda word: depths(word) @ np.ones((2, 2)) > 0
            ),
            "The columns are swapped: ) comes first.": lambda word: may_close(word)[:, ::-1],
            "That is the transpose. Each row is one step.": lambda word: may_close(word).T,
        },
    ),
    FunctionExercise(
        mi_slopes,
        arrays("n", "n", "n", ("n", wide), ("n", wide)),
        {
            "β₁ and β₂ are swapped: β₁ multiplies v, and β₂ multiplies u.": (
                lambda alpha, beta1, beta2, u, v: mi_slopes(alpha, beta2, beta1, u, v)
            ),
            "The slope of u·v by u is v, and by v it is u. You have them the other way round.": (
                lambda alpha, beta1, beta2, u, v: mi_slopes(alpha, beta1, beta2, v, u)
            ),
            "The terms with β₁ and β₂ have slopes too.": (
                lambda alpha, beta1, beta2, u, v: (alpha * v, alpha * u)
            ),
            "The factor α is missing.": lambda alpha, beta1, beta2, u, v: (v + beta2, u + beta1),
        }
        | reversed_parts(mi_slopes),
        returns=("∂a/∂u", "∂a/∂v"),
    ),
    NetworkExercise(
        "build_shuffle",
        shuffles,
        GATE_REPAIRS
        | {
            "An opener is always legal: with a large b_out for each, this network is right.": (
                lambda p: readout_biases(p, 0, 100)
            ),
            "The counters work. Set each closer's b_out to tell depth 0 from depth 1.": (
                lambda p: readout_biases(p, 1, -0.4 * abs(p["W_out"][1::2]).sum(axis=1))
            ),
        },
        NO_READOUT
        | {
            "A column of W_g is all zeros, so that bracket gives no unit a step of its own.": (
                lambda p: not (p["W_g"].any(axis=0).all() or p["b_g"].any() or p["U_g"].any())
            )
        },
    ),
]
