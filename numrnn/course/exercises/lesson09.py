"""Lesson 9: SAB."""

from collections.abc import Iterator, Sequence

import numpy as np

from numrnn.core.arrays import Array
from numrnn.course.exercises.inputs import arrays, each_with, shares, wide
from numrnn.course.exercises.lesson03 import NOT_TRANSPOSED, adjoints, cut
from numrnn.course.judging.functions import Arguments, FunctionExercise, Rng, reversed_parts


def tau(e: Array, top: int) -> Array:
    return np.sort(e)[-top - 1]


def normalised(r: Array) -> Array:
    return r / r.sum()


def sparse_weights(e: Array, top: int) -> Array:
    return normalised(np.maximum(e - tau(e, top), 0))


def summary_pull(a: Array, m: Array, u_bar: Array) -> tuple[Array, Array]:
    return m @ u_bar, np.outer(a, u_bar)


def sweep(Js: Array, qs: Array, A: Array) -> Array:
    lambdas = qs.copy()
    for t in reversed(range(len(qs) - 1)):
        lambdas[t] += Js[t + 1].T @ lambdas[t + 1] + A[:, t] @ lambdas
    return lambdas


def sab_adjoints(Js: Array, qs: Array, A: Array, window: int) -> Array:
    return sweep(cut(Js, window), qs, A)


def scores(rng: Rng) -> Iterator[Arguments]:
    """No two are equal. They lie on both sides of zero, then all below it, and then far apart."""
    for count, scale, shift in [(2, 1, 0), (3, 1, 0), (4, 1, 0), (5, 1, -3), (9, 10, 0)]:
        for top in range(1, count):
            e = rng.choice(np.arange(-19, 20, 2), count, replace=False) * scale / 10 + shift
            yield e.round(1), top


def retrievals(rng: Rng, shape: Sequence[int]) -> Array:
    return np.tril(shares(rng, shape), -1)


EXERCISES = [
    FunctionExercise(
        sparse_weights,
        scores,
        {
            "τ is the last score that survives. It should be the best one that does not.": (
                lambda e, top: sparse_weights(e, top - 1)
            ),
            "That is r. Divide it by its sum.": lambda e, top: np.maximum(e - tau(e, top), 0),
            "The right scores survive, but τ is not taken away from them.": (
                lambda e, top: normalised(e * (e > tau(e, top)))
            ),
            "The right scores survive, but they go through a softmax. Use r = e − τ.": (
                lambda e, top: normalised(np.exp(e) * (e > tau(e, top)))
            ),
            "The scores below τ get negative weights. They should get 0.": (
                lambda e, top: normalised(e - tau(e, top))
            ),
            "τ is counted from the lowest score. Count from the highest.": (
                lambda e, top: sparse_weights(e, len(e) - 1 - top)
            ),
        },
        returns=("vector a",),
    ),
    FunctionExercise(
        summary_pull,
        arrays(("n", shares), ("nm", wide), "m"),
        {
            "∂L/∂m is transposed. Memory i is row i.": (
                lambda a, m, u_bar: (m @ u_bar, np.outer(u_bar, a))
            ),
            "In ∂L/∂a, m acts transposed. Memory i is row i.": (
                lambda a, m, u_bar: (m.T @ u_bar, np.outer(a, u_bar))
            ),
            "Each memory gets the whole of ū. It should get a share as large as its weight.": (
                lambda a, m, u_bar: summary_pull(a**0, m, u_bar)
            ),
            "∂L/∂a is multiplied by a. The slope of aᵢmᵢ by aᵢ is mᵢ alone.": (
                lambda a, m, u_bar: summary_pull(a, a[:, None] * m, u_bar)
            ),
        }
        | reversed_parts(summary_pull),
        returns=("∂L/∂a", "∂L/∂m"),
    ),
    FunctionExercise(
        sab_adjoints,
        each_with(arrays("tnn", "tn", ("tt", retrievals)), [1, 2, 3, 5]),
        {
            NOT_TRANSPOSED: lambda Js, qs, A, window: sab_adjoints(Js.mT, qs, A, window),
            "A retrieval passes back only the q of the step that made it. Pass its whole λ.": (
                lambda Js, qs, A, window: adjoints(cut(Js, window), qs + A.T @ qs)
            ),
            "No credit comes through A. Step t needs column t of it.": (
                lambda Js, qs, A, window: adjoints(cut(Js, window), qs)
            ),
            "The path through J is never cut.": lambda Js, qs, A, window: sweep(Js, qs, A),
            "The cuts are one step late. With window=3, nothing passes from step 3 to step 2.": (
                lambda Js, qs, A, window: sweep(cut(Js, window, 1), qs, A)
            ),
            "The last step of a window gets nothing through A. Only the path through J is cut.": (
                lambda Js, qs, A, window: sab_adjoints(
                    Js, qs, A * (np.arange(1, len(A) + 1) % window > 0), window
                )
            ),
        },
        returns=("λ",),
    ),
]
