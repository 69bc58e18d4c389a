"""Lesson 10: DTP."""

import numpy as np
from numpy.linalg import solve

from numrnn.core.arrays import Array
from numrnn.course.exercises.inputs import Formula, arrays, each_with, one_step_late, shares, wide
from numrnn.course.exercises.lesson03 import last_only
from numrnn.course.judging.functions import Function, FunctionExercise, Inputs

# Each is curved, mixes the entries, and is not zero at zero, so that no shortcut agrees with it.
INVERSE = Formula("y ↦ sin(flip(y)) + 1", lambda y: np.sin(np.flip(y)) + 1)
INVERSES = Formula("(t, y) ↦ sin(flip(y) + t) + 1", lambda t, y: np.sin(np.flip(y) + t) + 1)


def difference_target(G: Function, old: Array, new: Array, target: Array) -> Array:
    return old + G(target) - G(new)


def sweep(passed_back: Function, qs: Array, alpha: float) -> Array:
    """Every δ, where ``passed_back(t, δ)`` is what step t asks of the state before it."""
    deltas = -alpha * qs
    for t in reversed(range(1, len(qs))):
        deltas[t - 1] += passed_back(t, deltas[t])
    return deltas


def displacements(G: Function, states: Array, qs: Array, alpha: float) -> Array:
    return sweep(lambda t, delta: G(t, states[t] + delta) - G(t, states[t]), qs, alpha)


def damped_inverse(J: Array, delta: Array, mu: float) -> Array:
    return solve(J.T @ J + mu * np.eye(len(J)), J.T @ delta)


def after(G: Formula, inputs: Inputs) -> Inputs:
    """Each of ``inputs`` with G as its first argument."""
    return lambda rng: ((G, *arguments) for arguments in inputs(rng))


EXERCISES = [
    FunctionExercise(
        difference_target,
        after(INVERSE, arrays("n", "n", ("n", wide))),
        {
            "That is G(target) alone, with all of G's error in it.": (
                lambda G, old, new, target: G(target)
            ),
            "The difference has the wrong sign.": (
                lambda G, old, new, target: difference_target(G, old, target, new)
            ),
            "G is not linear. Take the difference of its values, and not G of the difference.": (
                lambda G, old, new, target: old + G(target - new)
            ),
            "That is how far to move. Add it to the old state.": (
                lambda G, old, new, target: G(target) - G(new)
            ),
            "It subtracts G(old). G takes new states, so subtract G(new).": (
                lambda G, old, new, target: difference_target(G, old, old, target)
            ),
        },
    ),
    FunctionExercise(
        displacements,
        after(INVERSES, arrays("tn", ("tn", wide), ("", shares))),
        {
            "It passes back G of the target, and does not subtract G of the state itself.": (
                lambda G, states, qs, alpha: sweep(lambda t, d: G(t, states[t] + d), qs, alpha)
            ),
            "δ[t] comes through the inverse of step t. It needs that of step t + 1.": (
                lambda G, states, qs, alpha: displacements(
                    lambda t, y: G(t - 1, y), states, qs, alpha
                )
            ),
            "G is taken around state t. It should be taken around state t + 1.": (
                lambda G, states, qs, alpha: displacements(G, one_step_late(states), qs, alpha)
            ),
            "It moves up the slope of each loss. Down the slope is −αq.": (
                lambda G, states, qs, alpha: displacements(G, states, -qs, alpha)
            ),
            "Only the last q gets in. Each state has its own −αq too.": (
                lambda G, states, qs, alpha: displacements(G, states, last_only(qs), alpha)
            ),
        },
        returns=("δ",),
    ),
    FunctionExercise(
        damped_inverse,
        each_with(arrays("nn", ("n", wide)), [2.0, 0.1]),
        {
            "It has JJᵀ where the derivative gives JᵀJ.": (
                lambda J, delta, mu: solve(J @ J.T + mu * np.eye(len(J)), J.T @ delta)
            ),
            "μ is added to every entry of JᵀJ. It belongs on the diagonal alone.": (
                lambda J, delta, mu: solve(J.T @ J + mu, J.T @ delta)
            ),
            "The right-hand side is δ. The derivative gives Jᵀδ.": (
                lambda J, delta, mu: solve(J.T @ J + mu * np.eye(len(J)), delta)
            ),
            "It solves (J + μI)x = δ. The derivative of ‖Jx − δ‖² is 2Jᵀ(Jx − δ).": (
                lambda J, delta, mu: solve(J + mu * np.eye(len(J)), delta)
            ),
            "μ is doubled. The factor 2 comes from both terms, and cancels.": (
                lambda J, delta, mu: damped_inverse(J, delta, 2 * mu)
            ),
        },
        returns=("x",),
    ),
]
