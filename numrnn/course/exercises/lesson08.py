"""Lesson 8: UORO and KF-RTRL.

Two factors stand for their product, and doubling one while halving the other changes nothing.
So these checks compare products.
"""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.linalg import norm

from numrnn.core.arrays import Array
from numrnn.course.exercises.inputs import arrays, each_with, signed, wide
from numrnn.course.judging.functions import Arguments, Function, FunctionExercise, Measure, Rng

Pair = tuple[Array, Array]

NO_SCALES = "That is unbiased, but noisier than it need be: the factors are not rescaled."
UPSIDE_DOWN = "That is unbiased, but both scales are upside down, which adds to the noise."
NO_ROOTS = "That is unbiased, but the scales lack their square roots."


def rank_one(F: Array, nu: Array) -> Pair:
    return nu, F.T @ nu


def balance(x: Array, y: Array) -> Array:
    """The ρ for which ρ·x and y/ρ are equally long."""
    return np.sqrt(norm(y) / norm(x))


def merged(terms: tuple[Pair, Pair], scale: Function = balance) -> Pair:
    """One product in place of two."""
    (a, b), (x, y) = terms
    rho0, rho1 = scale(a, b), scale(x, y)
    return rho0 * a + rho1 * x, b / rho0 + y / rho1


def uoro_terms(s: Array, theta: Array, J: Array, F: Array, nu: Array) -> tuple[Pair, Pair]:
    return (J @ s, theta), rank_one(F, nu)


def uoro_step(s: Array, theta: Array, J: Array, F: Array, nu: Array) -> Pair:
    return merged(uoro_terms(s, theta, J, F, nu))


def uoro_without_dividing(s: Array, theta: Array, J: Array, F: Array, nu: Array) -> Pair:
    (a, _), (_, b) = uoro_terms(s, theta, J, F, nu)
    return uoro_step(s, theta, J, F, nu)[0], theta * balance(a, theta) + b * balance(nu, b)


def kronecker_terms(H: Array, u: Array, D: Array, v: Array, c: float) -> tuple[Pair, Pair]:
    return (H, u), (c * D, c * v)


def kronecker_merge(H: Array, u: Array, D: Array, v: Array, c: float) -> Pair:
    return merged(kronecker_terms(H, u, D, v, c))


def badly_scaled(terms: Function) -> dict[str, Function]:
    return {
        NO_SCALES: lambda *given: merged(terms(*given), lambda x, y: 1),
        UPSIDE_DOWN: lambda *given: merged(terms(*given), lambda x, y: balance(y, x)),
        NO_ROOTS: lambda *given: merged(terms(*given), lambda x, y: balance(x, y) ** 2),
    }


def product(answer: Function, *given: Array) -> Array:
    return np.multiply.outer(*answer(*given))


def mean_product(answer: Function, F: Array) -> Array:
    every_nu = np.array(list(itertools.product([1.0, -1.0], repeat=len(F))))
    return np.mean([product(answer, F, nu) for nu in every_nu], axis=0)


def dominant(rng: Rng, shape: Sequence[int]) -> Array:
    """With a diagonal that outweighs the rest, so that neither Js̃ nor Fᵀν is near zero."""
    return (signed(rng, shape) + np.eye(shape[0], shape[1]) * (max(shape) + 1)).round(1)


def uoro_inputs(rng: Rng) -> Iterator[Arguments]:
    for *given, draws in arrays("n", ("m", wide), ("nn", dominant), ("nm", dominant), "n")(rng):
        yield from ((*given, nu) for nu in (np.sign(draws), -np.sign(draws)))


EXERCISES = [
    FunctionExercise(
        rank_one,
        arrays(("nm", wide)),
        {
            "Only one factor holds the signs, so the product averages to zero.": (
                lambda F, nu: (nu, F.sum(axis=0))
            ),
            "The factors are in the wrong order, so their product averages to Fᵀ.": (
                lambda F, nu: rank_one(F, nu)[::-1]
            ),
            "ν has a sign for each row of F, so it needs Fᵀν, and not Fν.": (
                lambda F, nu: (nu, F @ nu)
            ),
            "The mean is too small by the number of signs. The mean of ννᵀ is I as it stands.": (
                lambda F, nu: rank_one(F / len(nu), nu)
            ),
        },
        returns=("first vector", "second vector"),
        measure=Measure("mean outer product over all signs", mean_product),
    ),
    FunctionExercise(
        uoro_step,
        uoro_inputs,
        badly_scaled(uoro_terms)
        | {
            "Both factors are multiplied by ρ. Divide θ̃'s terms, so that each ρ cancels.": (
                uoro_without_dividing
            ),
            "J acts transposed. Going forwards, it is J @ s.": (
                lambda s, theta, J, F, nu: uoro_step(s, theta, J.T, F, nu)
            ),
            "ρ₀ is measured with s̃. It should be measured with Js̃.": (
                lambda s, theta, J, F, nu: merged(
                    uoro_terms(s, theta, J, F, nu),
                    lambda x, y: balance(s if y is theta else x, y),
                )
            ),
        },
        returns=("s̃", "θ̃"),
        measure=Measure("outer product of s̃ and θ̃", product),
        also_right=[lambda s, theta, J, F, nu: uoro_step(s, theta, J, F, -nu)],
    ),
    FunctionExercise(
        kronecker_merge,
        each_with(arrays(("nm", wide), "k", "nm", ("k", wide)), [1, -1]),
        badly_scaled(kronecker_terms)
        | {
            "Only A gets the sign. u needs it too, so that D·v gets c² = 1.": (
                lambda H, u, D, v, c: merged(((H, u), (c * D, v)))
            ),
            "Only u gets the sign. A needs it too, so that D·v gets c² = 1.": (
                lambda H, u, D, v, c: merged(((H, u), (D, c * v)))
            ),
            "The sign has no effect, so the cross terms never cancel.": (
                lambda H, u, D, v, c: merged(((H, u), (D, v)))
            ),
        },
        returns=("A", "u"),
        measure=Measure("outer product of A and u", product),
        also_right=[lambda H, u, D, v, c: kronecker_merge(H, u, D, v, -c)],
    ),
]
