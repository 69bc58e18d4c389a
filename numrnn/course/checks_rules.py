"""The checks for the lessons on learning rules: 3 and 7 to 10. The library is their oracle."""

import functools
from typing import Any

import numpy as np

from numrnn.analysis import influence, signals
from numrnn.core.arrays import Array
from numrnn.course.checking import Rng, Wrong, call, exercise, same, same_parts, slopes
from numrnn.course.helpers import derivatives, flat
from numrnn.memory import sparse_weights as library_weights
from numrnn.model import Model
from numrnn.rules import gradient
from numrnn.tasks import Dyck


def _example(rng: Rng) -> tuple[Model, str]:
    network = Model("gru", task="dyck1", hidden=2, dtype="float64", seed=int(rng.integers(999)))
    return network, Dyck(1).sample(1, 8, 10, rng)[0]


def _gradient(network: Model, word: str, rule: str) -> Array:
    return flat(network, gradient(network, Dyck(1).batch(word), rule)[1])


@exercise(3)
def adjoints(answer: Any, rng: Rng) -> None:
    network, word = _example(rng)
    Js, _, qs = derivatives(network, word)
    expected = np.asarray(signals(network, word).states)[:, 0]
    same("λ", call(answer, Js, qs), expected, "Step t needs the J of step t + 1, transposed.")


@exercise(3)
def bptt(answer: Any, rng: Rng) -> None:
    network, word = _example(rng)
    got = call(answer, *derivatives(network, word))
    same("gradient", got, _gradient(network, word, "bptt"), "Every step adds its own Fᵀλ.")


@exercise(3)
def clipped(answer: Any, rng: Rng) -> None:
    g = rng.normal(size=4)
    for share in (0.3, 2):
        got = call(answer, g, share * np.linalg.norm(g))
        same("gradient", got, min(share, 1) * g, "Keep its direction, and never lengthen it.")


@exercise(3)
def truncated_bptt(answer: Any, rng: Rng) -> None:
    (network, word), window = _example(rng), int(rng.integers(2, 5))
    expected = _gradient(network, word, f"tbptt:window={window}")
    hint = "Nothing passes from step window to step window − 1."
    same("gradient", call(answer, *derivatives(network, word), window), expected, hint)


@exercise(7)
def influences(answer: Any, rng: Rng) -> None:
    network, word = _example(rng)
    by_name = influence(network, word)
    M = np.concatenate([by_name[k].reshape(len(word), 2, -1) for k in network.cell_params], axis=2)
    same("M", call(answer, *derivatives(network, word)[:2]), M, "Forwards, J is not transposed.")


@exercise(7)
def rtrl(answer: Any, rng: Rng) -> None:
    network, word = _example(rng)
    got = call(answer, *derivatives(network, word))
    same("gradient", got, _gradient(network, word, "rtrl"), "Update M before you use it.")


@exercise(7)
def masked_rtrl(answer: Any, rng: Rng) -> None:
    network, word = _example(rng)
    Js, Fs, qs = derivatives(network, word)
    own_unit = flat(network, {k: np.indices(network.shapes[k])[0] for k in network.cell_params})
    got = call(answer, Js, Fs, qs, own_unit == np.arange(2)[:, None])
    same(
        "gradient", got, _gradient(network, word, "snap1"), "Mask M at every step, and keep it so."
    )


def _mean_over_signs(product: Any, count: int) -> Array:
    return np.mean([product(1 - 2.0 * np.array(bits)) for bits in np.ndindex(*[2] * count)], axis=0)


@exercise(8)
def rank_one(answer: Any, rng: Rng) -> None:
    F = rng.normal(size=(3, 4))
    same("mean over all signs", _mean_over_signs(lambda nu: np.outer(*call(answer, F, nu)), 3), F)


@exercise(8)
def uoro_step(answer: Any, rng: Rng) -> None:
    s, theta, J, F = (rng.normal(size=shape) for shape in [(3,), (4,), (3, 3), (3, 4)])
    step = functools.partial(call, answer, s, 9 * theta, J, F)
    mean = _mean_over_signs(lambda nu: np.outer(*step(nu)), 3)
    same(
        "mean over all signs", mean, J @ np.outer(s, 9 * theta) + F, "Divide where you multiplied."
    )
    # With each term's factors equally long, the even part of s̃ is as long as that of θ̃.
    even = [(a + b) / 2 for a, b in zip(step(np.ones(3)), step(-np.ones(3)))]
    length = np.sqrt(np.linalg.norm(J @ s) * np.linalg.norm(9 * theta))
    same("‖ρ₀Js̃‖, or ‖θ̃/ρ₀‖,", np.array([*map(np.linalg.norm, even)]), [length] * 2, "Check ρ₀.")
    lengths = _mean_over_signs(lambda nu: [part @ part for part in step(nu)], 3)
    same("mean of ‖s̃‖², against that of ‖θ̃‖²,", lengths[0], lengths[1], "Check ρ₁.")


@exercise(8)
def kronecker_merge(answer: Any, rng: Rng) -> None:
    (H, D), (u, v) = rng.normal(size=(2, 3, 2)), rng.normal(size=(2, 4))
    merge = functools.partial(call, answer, 9 * H, u, D, v)
    mean = _mean_over_signs(lambda c: np.multiply.outer(*merge(c[0])), 1)
    expected = np.multiply.outer(9 * H, u) + np.multiply.outer(D, v)
    same("mean over both signs", mean, expected, "The same sign goes in both factors.")
    for sign, factors, hint in [(1, (9 * H, u), "Check p₁."), (-1, (D, v), "Check p₂.")]:
        term = [np.linalg.norm(a + sign * b) / 2 for a, b in zip(merge(1), merge(-1))]
        length = np.sqrt(np.linalg.norm(factors[0]) * np.linalg.norm(factors[1]))
        same("length of one term's two factors", term, [length] * 2, hint)


@exercise(9)
def sparse_weights(answer: Any, rng: Rng) -> None:
    e, top = rng.normal(size=7), int(rng.integers(2, 5))
    hint = f"Exactly {top} weights should be positive."
    same("a", call(answer, e, top), library_weights(e, top)[0], hint, tolerance=1e-4)


@exercise(9)
def summary_pull(answer: Any, rng: Rng) -> None:
    a, m, bar = rng.random(3), rng.normal(size=(3, 3)), rng.normal(size=3)
    expected = {
        "∂L/∂a": slopes(lambda a: a @ m @ bar, a),
        "∂L/∂m": slopes(lambda m: a @ m @ bar, m),
    }
    same_parts(call(answer, a, m, bar), expected, "Memory i is row i.")


@exercise(9)
def sab_adjoints(answer: Any, rng: Rng) -> None:
    Js, qs, A = rng.normal(size=(7, 2, 2)), rng.normal(size=(7, 2)), np.tril(rng.random((7, 7)), -1)
    window = int(rng.integers(2, 4))

    def loss(nudges: Array) -> Any:
        """Of the linear network that has these derivatives, with its cuts."""
        states = 0 * nudges
        for t in range(7):
            states[t] = nudges[t] + A[t] @ states + Js[t] @ states[t - 1] * bool(t % window)
        return np.sum(qs * states)

    hint = "A retrieval passes on the whole λ of the step that made it, and not only its q."
    same("λ", call(answer, Js, qs, A, window), slopes(loss, 0 * qs), hint)


@exercise(10)
def difference_target(answer: Any, rng: Rng) -> None:
    V, (old, new, target) = rng.normal(size=(3, 3)), rng.normal(size=(3, 3))

    def G(y: Array) -> Array:
        return np.tanh(V @ y) + 1

    if not np.allclose(call(answer, G, old, new, new), old):
        raise Wrong("when the new state is already on target, the old one should be asked to stay.")
    same("target", call(answer, G, old, new, target), old + np.tanh(V @ target) - np.tanh(V @ new))


@exercise(10)
def displacements(answer: Any, rng: Rng) -> None:
    network, word = _example(rng)
    (Js, _, qs), alpha = derivatives(network, word), rng.random()
    # With Jᵀ in the inverse's place, the displacements are BPTT's adjoints times −α.
    got = call(answer, lambda t, y: Js[t].T @ y + t, rng.normal(size=qs.shape), qs, alpha)
    expected = -alpha * np.asarray(signals(network, word).states)[:, 0]
    same("δ", got, expected, "δ[t] comes through the inverse of step t + 1, at state t + 1.")
    # A curved G has that slope only at the right state, and for a tiny displacement.
    states = rng.normal(size=qs.shape)
    got = call(answer, lambda t, y: Js[t].T @ np.sin(y - states[t]), states, qs, 1e-4 * alpha)
    same("δ", 1e4 * np.asarray(got), expected, "Evaluate G around state t + 1.")


@exercise(10)
def damped_inverse(answer: Any, rng: Rng) -> None:
    J, delta, damping = rng.normal(size=(3, 3)), rng.normal(size=3), rng.uniform(0.1, 3)
    x = np.asarray(call(answer, J, delta, damping))
    slope = slopes(lambda x: np.sum((J @ x - delta) ** 2) + damping * x @ x, x)
    same("slope of the cost at x", slope, np.zeros(3), "At the minimum it is zero.")
