"""Lesson 2: a cell and its Jacobian."""

from collections.abc import Iterator

import numpy as np

from numrnn.core.arrays import Array
from numrnn.course.exercises.inputs import Formula, arrays, one_after_another, signed, wide
from numrnn.course.judging.functions import Arguments, Function, FunctionExercise, Rng

EPSILON = 1e-5


def elman_step(W: Array, U: Array, b: Array, x: Array, h: Array) -> Array:
    return np.tanh(W @ x + U @ h + b)


def elman_jacobian(U: Array, h_new: Array) -> Array:
    return np.diag(1 - h_new**2) @ U


def measured_jacobian(f: Function, h: Array) -> Array:
    return (one_way(f, h, EPSILON) + one_way(f, h, -EPSILON)) / 2


def one_way(f: Function, h: Array, nudge: float) -> Array:
    return np.transpose([(f(h + e) - f(h)) / nudge for e in nudge * np.eye(len(h))])


def weight_jacobian(h: Array, h_new: Array) -> Array:
    return np.multiply.outer(np.diag(1 - h_new**2), h)


def functions(rng: Rng) -> Iterator[Arguments]:
    product = Formula("h ↦ [h[0] * h[1], h[1]]", lambda h: np.array([h[0] * h[1], h[1]]))
    sums = Formula("h ↦ sin(cumsum(h))[1:]", lambda h: np.sin(np.cumsum(h))[1:])
    table = Formula("h ↦ outer(h, h).ravel()", lambda h: np.outer(h, h).ravel())
    yield from [(product, signed(rng, [2])), (sums, signed(rng, [3])), (table, wide(rng, [3]))]
    # Nudging one way fails on the first of these, and too large a nudge on the second.
    yield Formula("h ↦ 1e6 * h**2", lambda h: 1e6 * np.square(h)), np.zeros(2)
    yield Formula("h ↦ sin(100 * h)", lambda h: np.sin(np.multiply(100, h))), np.zeros(2)
    yield sums, signed(rng, [7])


EXERCISES = [
    FunctionExercise(
        elman_step,
        one_after_another(
            arrays("nm", "nn", "n", "m", "n"), arrays("nm", "nn", ("n", wide), "m", "n")
        ),
        {
            "U acts transposed, as it does in h @ U. Unit i reads row i of U.": (
                lambda W, U, b, x, h: elman_step(W, U.T, b, x, h)
            ),
            "The bias b is left out.": lambda W, U, b, x, h: np.tanh(W @ x + U @ h),
            "The bias belongs inside the tanh.": lambda W, U, b, x, h: np.tanh(W @ x + U @ h) + b,
            "That is a. The new state is its tanh.": lambda W, U, b, x, h: W @ x + U @ h + b,
            "The old state is left out.": lambda W, U, b, x, h: np.tanh(W @ x + b),
            "A matrix times a vector is written with @, since * goes entry by entry.": (
                lambda W, U, b, x, h: np.tanh(W * x + U * h + b)
            ),
        },
    ),
    FunctionExercise(
        elman_jacobian,
        arrays(("nn", wide), "n"),
        {
            "The slopes scale the columns of U. They should scale its rows.": (
                lambda U, h_new: (1 - h_new**2) * U
            ),
            "That is J transposed. Row i holds the derivatives of h′[i].": (
                lambda U, h_new: elman_jacobian(U, h_new).T
            ),
            "h_new has been through the tanh already, so do not apply it again.": (
                lambda U, h_new: elman_jacobian(U, np.tanh(h_new))
            ),
            "The slope of tanh is 1 − h′², and the square is missing.": (
                lambda U, h_new: np.diag(1 - h_new) @ U
            ),
            "Only the diagonal is left. A product of matrices is written with @.": (
                lambda U, h_new: np.diag(1 - h_new**2) * U
            ),
        },
    ),
    FunctionExercise(
        measured_jacobian,
        functions,
        {
            "It nudges one way only. Compare f(h + ε) with f(h − ε).": (
                lambda f, h: one_way(f, h, EPSILON)
            ),
            "That is the transpose. Nudging h[j] gives column j.": (
                lambda f, h: measured_jacobian(f, h).T
            ),
            "It is twice too large: the two points are 2ε apart.": (
                lambda f, h: 2 * measured_jacobian(f, h)
            ),
            "The sign is wrong. Take the value below from the value above.": (
                lambda f, h: -measured_jacobian(f, h)
            ),
        },
    ),
    FunctionExercise(
        weight_jacobian,
        arrays("n", "n"),
        {
            "U[i, j] moves unit i alone, so the entries with k ≠ i are zero.": (
                lambda h, h_new: np.multiply.outer(np.outer(1 - h_new**2, h**0), h)
            ),
            "U multiplies the old state, so the factor is h[j], and not h′[j].": (
                lambda h, h_new: weight_jacobian(h_new, h_new)
            ),
            "The slope of the tanh comes from the new state, and not the old.": (
                lambda h, h_new: weight_jacobian(h, h)
            ),
            "i and j are swapped: U[i, j] carries h[j] to unit i.": (
                lambda h, h_new: weight_jacobian(h, h_new).mT
            ),
            "That is ∂a/∂U. The slope of the tanh is missing.": (
                lambda h, h_new: weight_jacobian(h, 0 * h_new)
            ),
            "Those are the entries with k = i. Place them in an array with an axis for k.": (
                lambda h, h_new: np.outer(1 - h_new**2, h)
            ),
        },
    ),
]
