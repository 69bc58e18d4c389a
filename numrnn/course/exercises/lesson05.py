"""Lesson 5: LSTM against GRU."""

import numpy as np

from numrnn.core.arrays import Array
from numrnn.course.exercises.inputs import arrays, shares
from numrnn.course.judging.functions import FunctionExercise


def gru_climb(z: float, n: int) -> Array:
    return 1 - z ** np.arange(1, n + 1)


def each_margin(y: Array, targets: Array) -> Array:
    return 0.5 - abs(y - targets)


def margins(y: Array, targets: Array) -> Array:
    return each_margin(y, targets).min(axis=1)


def before(z: float, h: float) -> float:
    return (h - (1 - z)) / z


def undoing_candidate(z: float, h: float) -> float:
    return (before(z, h) - z * h) / (1 - z)


EXERCISES = [
    FunctionExercise(
        gru_climb,
        lambda rng: [(z, n) for n in (1, 2, 3, 8, 50) for z in (0.9, 0.5, 0.2, 0.99)],
        {
            "It starts a step early. Entry 0 is h after one step.": (
                lambda z, n: 1 - z ** np.arange(n)
            ),
            "Leave out the starting 0: there is one entry for each step.": (
                lambda z, n: [0, *gru_climb(z, n)]
            ),
            "z and 1 − z are swapped: z is the share of h that is kept.": (
                lambda z, n: gru_climb(1 - z, n)
            ),
            "That is the distance from h to 1.": lambda z, n: 1 - gru_climb(z, n),
            "That is only the last h. Return it after each step.": lambda z, n: 1 - z**n,
        },
    ),
    FunctionExercise(
        margins,
        arrays(("tm", shares), ("tm", lambda rng, shape: rng.integers(2, size=shape))),
        {
            "That is the mean margin. One bad output spoils a step, so take the least.": (
                lambda y, targets: each_margin(y, targets).mean(axis=1)
            ),
            "That is the best margin. The worst is the least.": (
                lambda y, targets: each_margin(y, targets).max(axis=1)
            ),
            "It ignores the targets. An output on the wrong side has a negative margin.": (
                lambda y, targets: abs(y - 0.5).min(axis=1)
            ),
            "That is the worst step for each output. The outputs lie along axis 1.": (
                lambda y, targets: margins(y.T, targets.T)
            ),
            "That is the worst of all the steps. Give one margin for each.": (
                lambda y, targets: margins(y, targets).min()
            ),
            "The sides are swapped: a target of 1 needs an output above 0.5.": (
                lambda y, targets: margins(y, 1 - targets)
            ),
        },
        returns=("margin",),
    ),
    FunctionExercise(
        undoing_candidate,
        lambda rng: [(z, 1 - z * gap) for z in (0.8, 0.3, 0.95) for gap in (0.25, 1, 0.1, 1.5)],
        {
            "A candidate of −1 would undo the step in an LSTM. Here z·h shrinks h as well.": (
                lambda z, h: -1
            ),
            "That is the state before the step. Now find the g that leads there.": before,
            "That is (1 − z)·g. Divide by 1 − z.": lambda z, h: before(z, h) - z * h,
            "It takes the state before to be h − (1 − z). That was also multiplied by z.": (
                lambda z, h: (h - (1 - z) - z * h) / (1 - z)
            ),
        },
    ),
]
