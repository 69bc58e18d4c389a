"""Lesson 11: drift and proof."""

import itertools
from collections.abc import Iterator

import numpy as np

from numrnn.core.arrays import Array
from numrnn.course.exercises.inputs import arrays, shares, wide
from numrnn.course.judging.functions import Arguments, FunctionExercise, Rng, reversed_parts


def decayed(n: int, f: float) -> float:
    """What n steps of 1 add up to: 1 + f + f² + …"""
    return sum(f**k for k in range(n))


def round_trip(n: int, f: float, up: float, down: float) -> float:
    return decayed(n, f) * (f**n * up + down)


def around(centre: Array, radius: Array) -> tuple[Array, Array]:
    return centre - radius, centre + radius


def gate_interval(w: Array, U: Array, b: Array) -> tuple[Array, Array]:
    return around(w + b, abs(U).sum(axis=1))


def reads_depth(up: int, w: float, b: float) -> bool:
    """Whether the readout says no at depth 0 and yes at depth 1, and so at every greater depth."""
    return b <= 0 < w * np.tanh(up) + b


def counts_forever(up: int, down: int, w: float, b: float) -> bool:
    return down == -up and reads_depth(up, w, b)


def trips(rng: Rng) -> Iterator[Arguments]:
    for n, f in itertools.product([1, 2, 3, 10, 60], np.array([0.5, 0.9, 1])):
        up, down = shares(rng, [2]) * rng.permutation([1, 10])
        yield n, f, up, -down
    yield 4, np.float64(0.95), -1.0, 1.5  # a unit may count downwards


def counters(rng: Rng) -> Iterator[Arguments]:
    """Every pair of steps, with ±b on each side of 0, of tanh(1)·w, of tanh(2)·w and of w."""
    shares_of_w = np.array([0.5, 0.9, 0.98, 1.5, 0.755, 0.77, 0.01, 0])
    for w, share, sign in itertools.product(np.array([1.0, -1, 10, -10, 0]), shares_of_w, [-1, 1]):
        for up, down in [(1, -1), (-1, 1), (1, 1), (-1, -1)]:
            yield up, down, w, sign * share * (abs(w) or 1)


EXERCISES = [
    FunctionExercise(
        round_trip,
        trips,
        {
            "What was gained on the way up does not leak on the way down. It should.": (
                lambda n, f, up, down: decayed(n, f) * (up + down)
            ),
            "f has no effect.": lambda n, f, up, down: n * (up + down),
            "It subtracts down, which has its sign already.": (
                lambda n, f, up, down: round_trip(n, f, up, -down)
            ),
            "f multiplies the new step too. It should multiply only the old c.": (
                lambda n, f, up, down: f * round_trip(n, f, up, down)
            ),
            "It is right but for f = 1, where the formula divides 0 by 0.": (
                lambda n, f, up, down: (1 - f**n) / (1 - f) * (f**n * up + down)
            ),
        },
        returns=("c",),
    ),
    FunctionExercise(
        gate_interval,
        arrays("n", ("nn", wide), "n"),
        {
            "The entries of a row cancel in your sum. Each entry of h picks its own sign.": (
                lambda w, U, b: around(w + b, abs(U.sum(axis=1)))
            ),
            "It tries only h = −1 and h = 1 throughout. Each entry of h picks its own sign.": (
                lambda w, U, b: around(w + b, U.sum(axis=1))
            ),
            "It sums the columns of U. Unit i reads row i.": (
                lambda w, U, b: gate_interval(w, U.T, b)
            ),
            "The bias b is left out.": lambda w, U, b: gate_interval(w, U, 0 * b),
            "It lets h range from 0 to 1. Each entry may be as low as −1.": (
                lambda w, U, b: gate_interval(w + U.sum(axis=1) / 2, U / 2, b)
            ),
        }
        | reversed_parts(gate_interval),
        returns=("lower bound", "upper bound"),
    ),
    FunctionExercise(
        counts_forever,
        counters,
        {
            "It never asks whether ) undoes (.": lambda up, down, w, b: reads_depth(up, w, b),
            "It accepts up = down = −1, where ) does not undo (.": (
                lambda up, down, w, b: up + down <= 0 and reads_depth(up, w, b)
            ),
            "A network may also count downwards, with up = −1 and a negative w.": (
                lambda up, down, w, b: up == 1 and counts_forever(up, down, w, b)
            ),
            "With up = −1, depth 1 is c = −1. It takes it to be c = 1.": (
                lambda up, down, w, b: down == -up and reads_depth(1, w, b)
            ),
            "The readout sees tanh(c), which at depth 1 is only ±0.76, and not ±1.": (
                lambda up, down, w, b: down == -up and b <= 0 < w * up + b
            ),
            "It never looks at depth 0, where ) must not be legal.": (
                lambda up, down, w, b: down == -up and w * np.tanh(up) + b > 0
            ),
            "b = 0 is allowed: ) is legal only when the sum is above 0.": (
                lambda up, down, w, b: b != 0 and counts_forever(up, down, w, b)
            ),
        },
    ),
]
