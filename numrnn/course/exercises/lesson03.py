"""Lesson 3: backpropagation through time."""

from collections.abc import Iterator

import numpy as np
from numpy.linalg import norm

from numrnn.core.arrays import Array
from numrnn.course.exercises.inputs import arrays, each_with, one_step_late, signed
from numrnn.course.judging.functions import Arguments, FunctionExercise, Rng

NOT_TRANSPOSED = "Going backwards, J has to be transposed."
OWN_J = "Step t is using its own J. It needs the J of step t + 1."


def adjoints(Js: Array, qs: Array) -> Array:
    lambdas = [qs[-1]]
    for J_next, q in zip(Js[:0:-1], qs[-2::-1]):
        lambdas.append(q + J_next.T @ lambdas[-1])
    return np.array(lambdas[::-1])


def gradient(Fs: Array, lambdas: Array) -> Array:
    """Σ Fᵀλ."""
    return np.einsum("tsw,ts->w", Fs, lambdas)


def bptt(Js: Array, Fs: Array, qs: Array) -> Array:
    return gradient(Fs, adjoints(Js, qs))


def clipped(g: Array, limit: float) -> Array:
    return g if norm(g) <= limit else g * limit / norm(g)


def cut(Js: Array, window: int, first: int = 0) -> Array:
    """With J = 0 at step ``first`` and every ``window`` steps from it, so that nothing crosses."""
    return Js * ((np.arange(len(Js)) - first) % window > 0)[:, None, None]


def truncated_bptt(Js: Array, Fs: Array, qs: Array, window: int) -> Array:
    return bptt(cut(Js, window), Fs, qs)


def last_only(steps: Array) -> Array:
    """With zeros at every step but the last."""
    return np.concatenate([0 * steps[:-1], steps[-1:]])


def gradients_and_limits(rng: Rng) -> Iterator[Arguments]:
    """Limits on either side of the norm, and close to it, for norms on either side of 1."""
    for g in [np.array([3.0, -4.0]), np.array([-0.3, 0.4]), 100 * signed(rng, [6])]:
        for share in (0.2, 0.9, 0.99, 1, 1.01, 1.1, 4):
            yield g, round(share * norm(g), 3)
    yield np.zeros(2), np.float64(1)


EXERCISES = [
    FunctionExercise(
        adjoints,
        arrays("tnn", "tn"),
        {
            NOT_TRANSPOSED: lambda Js, qs: adjoints(Js.mT, qs),
            OWN_J: lambda Js, qs: adjoints(one_step_late(Js), qs),
            "Only the last q gets in. Each state affects its own loss too, so add its q.": (
                lambda Js, qs: adjoints(Js, last_only(qs))
            ),
            "Only the next step's q is passed back. Pass back its whole λ, so start at the end.": (
                lambda Js, qs: [*(qs[:-1] + np.einsum("tij,ti->tj", Js[1:], qs[1:])), qs[-1]]
            ),
            "The rows are in reverse order. Row 0 is the first step.": (
                lambda Js, qs: adjoints(Js, qs)[::-1]
            ),
        },
    ),
    FunctionExercise(
        bptt,
        arrays("tnn", "tnm", "tn"),
        {
            NOT_TRANSPOSED: lambda Js, Fs, qs: bptt(Js.mT, Fs, qs),
            OWN_J: lambda Js, Fs, qs: bptt(one_step_late(Js), Fs, qs),
            "That is the term of step 0 alone. Every step adds its own Fᵀλ.": (
                lambda Js, Fs, qs: Fs[0].T @ adjoints(Js, qs)[0]
            ),
            "No credit comes from later steps: that is Σ Fᵀq, with q in place of λ.": (
                lambda Js, Fs, qs: gradient(Fs, qs)
            ),
            "Add the steps up, and do not average them. Each q holds the divisor already.": (
                lambda Js, Fs, qs: bptt(Js, Fs, qs) / len(qs)
            ),
            "The term of the last step is missing.": (
                lambda Js, Fs, qs: bptt(Js, Fs - last_only(Fs), qs)
            ),
        },
    ),
    FunctionExercise(
        clipped,
        gradients_and_limits,
        {
            "Cutting each entry on its own changes the direction. Scale the whole vector.": (
                lambda g, limit: np.clip(g, -limit, limit)
            ),
            "It lengthens a short gradient. Leave that as it is.": (
                lambda g, limit: g * limit / norm(g)
            ),
            "It measures g by the sum of its entries' sizes. The norm is √Σg².": (
                lambda g, limit: g * min(1, limit / norm(g, 1))
            ),
            "It measures g by its largest entry. The norm is √Σg².": (
                lambda g, limit: g * min(1, limit / norm(g, np.inf))
            ),
            "It measures g by Σg². The norm is the square root of that.": (
                lambda g, limit: g * min(1, limit / (g @ g))
            ),
            "A long gradient comes out with a norm of 1. It should have a norm of limit.": (
                lambda g, limit: g if norm(g) <= limit else g / norm(g)
            ),
            "It is right but for a gradient of zero, where it divides 0 by 0.": (
                lambda g, limit: g / norm(g) * min(limit, norm(g))
            ),
        },
    ),
    FunctionExercise(
        truncated_bptt,
        each_with(arrays("tnn", "tnm", "tn"), [1, 2, 3, 5]),
        {
            NOT_TRANSPOSED: lambda Js, Fs, qs, window: truncated_bptt(Js.mT, Fs, qs, window),
            "Nothing is cut: that is the whole of BPTT.": lambda Js, Fs, qs, _: bptt(Js, Fs, qs),
            "The cuts are one step early. With window=3, it is step 3 that passes nothing back.": (
                lambda Js, Fs, qs, window: bptt(cut(Js, window, -1), Fs, qs)
            ),
            "The cuts are one step late. With window=3, it is step 3 that passes nothing back.": (
                lambda Js, Fs, qs, window: bptt(cut(Js, window, 1), Fs, qs)
            ),
            "The windows are counted from the end. Count them from step 0.": (
                lambda Js, Fs, qs, window: bptt(cut(Js, window, len(Js)), Fs, qs)
            ),
        },
    ),
]
