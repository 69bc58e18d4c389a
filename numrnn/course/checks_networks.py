"""The checks for the lessons on cells and language models: 2, 13 and 14."""

import statistics
from typing import Any

import numpy as np

from numrnn.analysis import check_cell
from numrnn.cells import Elementwise, get_cell, sigmoid
from numrnn.core.arrays import Array
from numrnn.course.checking import Rng, Wrong, call, exercise, same, slopes
from numrnn.model import Model


@exercise(2)
def elman_step(answer: Any, rng: Rng) -> None:
    network = Model("elman:activation=tanh", 2, 3, 2, dtype="float64", seed=int(rng.integers(999)))
    x, h = rng.normal(size=2), rng.normal(size=3)
    weights = (network.params[name] for name in ("W_h", "U_h", "b_h"))
    same("h′", call(answer, *weights, x, h), network.step(x, h), "Is it U @ h, or h @ U?")


@exercise(2)
def elman_jacobian(answer: Any, rng: Rng) -> None:
    U, h = rng.normal(size=(3, 3)), rng.normal(size=3)
    J = slopes(lambda h: np.tanh(U @ h), h)
    same("J", call(answer, U, np.tanh(U @ h)), J, "Row i holds the derivatives of h′[i].")


@exercise(2)
def measured_jacobian(answer: Any, rng: Rng) -> None:
    A, h = rng.normal(size=(2, 3)), rng.normal(size=3)

    def f(h: Array) -> Array:
        return np.sin(A @ h)

    hint = "If it is only a little off, nudge both ways, by about 1e-5."
    same("Jacobian", call(answer, f, h), slopes(f, h), hint, tolerance=2e-9)


@exercise(2)
def weight_jacobian(answer: Any, rng: Rng) -> None:
    U, h = rng.normal(size=(3, 3)), rng.normal(size=3)
    F = slopes(lambda U: np.tanh(U @ h), U)
    same("∂h′/∂U", call(answer, h, np.tanh(U @ h)), F, "Row i of U moves unit i alone.")


@exercise(13)
def mean_bits(answer: Any, rng: Rng) -> None:
    p, ids = rng.dirichlet(np.ones(4), 6), rng.integers(4, size=6)
    likelihood = np.prod([row[following] for row, following in zip(p, ids[1:])])
    hint = "Row t predicts ids[t + 1], and bits are logarithms to base 2."
    same("mean", call(answer, p, ids), -np.log2(likelihood) / 5, hint)


@exercise(13)
def with_temperature(answer: Any, rng: Rng) -> None:
    z, temperature = rng.normal(size=4), rng.uniform(0.3, 2)
    p, expected = (np.exp(each) / np.exp(each).sum() for each in (z, z / temperature))
    same("distribution", call(answer, p, temperature), expected, "It has to add up to 1.")


@exercise(13)
def best_unit(answer: Any, rng: Rng) -> None:
    count, unit = rng.integers(9, size=200), rng.integers(6)
    states = 9 * rng.normal(size=(200, 6)) + count[:, None] + 50
    for sign in (1, -1):
        states[:, unit] = sign * (count + rng.normal(size=200))
        states = states * 10 ** rng.uniform(-2, 2, 6)
        hint = "A unit may count downwards, and in tiny steps."
        same("unit", call(answer, states, count), unit, hint)


@exercise(14)
def Accumulator(answer: Any, rng: Rng) -> None:
    a_i, a_g, h = rng.normal(size=(3, 4))
    _cell(answer, {"a_i": a_i, "a_g": a_g, "h": h}, {"h": h + sigmoid(a_i) * np.tanh(a_g)}, rng)


@exercise(14)
def paired_interval(answer: Any, rng: Rng) -> None:
    b = rng.normal(0, 10, 40)
    a = b + rng.normal(1, 1, 40)
    gap = statistics.NormalDist(float(np.mean(a - b)), float(np.std(a - b)) / 40**0.5)
    got, expected = call(answer, a, b), [gap.inv_cdf(0.025), gap.inv_cdf(0.975)]
    hint = "Resample the seeds 10,000 times, keeping each seed's two scores together."
    if np.shape(got) != (2,) or not np.allclose(got, expected, rtol=0, atol=0.25 * gap.stdev):
        raise Wrong(
            f"your interval is {np.round(got, 2)}, and not near {np.round(expected, 2)}. {hint}"
        )


@exercise(14)
def Resettable(answer: Any, rng: Rng) -> None:
    a_r, a_g, c, k = rng.normal(size=(4, 4))
    new = sigmoid(a_r) * c + np.tanh(a_g)
    _cell(answer, {"a_r": a_r, "a_g": a_g, "c": c, "k": k}, {"c": new, "h": np.tanh(new + k)}, rng)


def _cell(answer: Any, values: dict[str, Array], expected: dict[str, Array], rng: Rng) -> None:
    Elementwise(get_cell(answer).step).forward(values)
    for state, wanted in expected.items():
        if f"{state}'" not in values:
            raise Wrong(f'step should return the new state under the name "{state}\'".')
        same(f"{state}′", values[f"{state}'"], wanted)
    if not (report := check_cell(answer, layers=1, rng=rng)):
        raise Wrong(f"the step is right, but not its derivatives. {report.failures[0]}")
