"""The checks for the lessons on languages and counters: 1, 4, 5, 6, 11 and 12."""

from typing import Any

import numpy as np

from numrnn.analysis import prove
from numrnn.cells import GRU, LSTM, sigmoid
from numrnn.course.checking import Rng, Wrong, call, exercise, same, same_parts, slopes
from numrnn.model import Model
from numrnn.tasks import AnBn, Dyck, Shuffle, abbreviate
from numrnn.training.evaluation import first_mistakes


@exercise(1)
def depths(answer: Any, rng: Rng) -> None:
    [word] = Dyck(1).sample(1, 6, 12, rng)
    same(f"depth in {word}", call(answer, word), Dyck(1).depths(word)["depth of ()"])


@exercise(1)
def is_balanced(answer: Any, rng: Rng) -> None:
    [word] = Dyck(1).sample(1, 4, 12, rng)
    for string in [word, word[1:], word[:-1], word[::-1], f"{word})({word}", f"(({word}"]:
        if bool(call(answer, string)) != (truth := bool(Dyck(1).contains([string])[0])):
            raise Wrong(f"{string} should give {truth}. Mind both the end and the way there.")


@exercise(1)
def anbn_targets(answer: Any, rng: Rng) -> None:
    n = int(rng.integers(1, 7))
    hint = "Row 0 follows S, and the columns are S, a, b."
    same(f"table for n = {n}", call(answer, n), AnBn().batch(AnBn().word(n)).targets[0], hint)


@exercise(4)
def cell_partials(answer: Any, rng: Rng) -> None:
    a_i, a_f, a_g, c = rng.normal(size=(4, 3))
    values, derivatives = LSTM().step(a_i, a_f, a_g, a_i, c)
    partials = derivatives()["c'"]
    names = {"∂c′/∂c": "c", "∂c′/∂a_i": "a_i", "∂c′/∂a_f": "a_f", "∂c′/∂a_g": "a_g"}
    got = call(answer, values["i"], values["f"], values["g"], c)
    same_parts(got, {label: partials[x] for label, x in names.items()})


@exercise(4)
def half_life(answer: Any, rng: Rng) -> None:
    bias = rng.uniform(0, 10)
    kept = sigmoid(np.array(bias)) ** call(answer, bias)
    same(f"share of c that is left after half_life({bias:.2f}) steps", kept, 0.5)


@exercise(4)
def build_anbn(answer: Any, rng: Rng) -> None:
    _built(answer, Model("lstm", task=AnBn(), hidden=2), [1, 2, 3, int(rng.integers(200, 400))], [])


@exercise(5)
def gru_climb(answer: Any, rng: Rng) -> None:
    z, n, zero = rng.uniform(0.3, 0.95), int(rng.integers(3, 9)), np.zeros(())
    h, a_z, states = zero, np.array(np.log(z / (1 - z))), []
    for _ in range(n):
        h = GRU().step(zero, a_z, zero + 50, zero, zero, zero, zero, h)[0]["h'"]
        states.append(h)
    same(f"h for z = {z:.2f}", call(answer, z, n), states, "Entry 0 is h after one step.")


@exercise(5)
def margins(answer: Any, rng: Rng) -> None:
    y, targets = rng.random((4, 3)), rng.integers(2, size=(4, 3))
    least = (0.5 - abs(y - targets)).min(axis=1)
    same("margin", call(answer, y, targets), least, "A wrong output makes it negative.")


@exercise(5)
def undoing_candidate(answer: Any, rng: Rng) -> None:
    z, before = rng.uniform(0.6, 0.95), rng.uniform(0, 0.9)
    h = z * before + (1 - z)
    back = z * h + (1 - z) * call(answer, z, h)
    same(f"h after the step down from {h:.3f}", back, before, "It should be back where it was.")


@exercise(6)
def may_close(answer: Any, rng: Rng) -> None:
    [word] = Shuffle(2).sample(1, 8, 14, rng)
    same(f"table for {word}", call(answer, word), Shuffle(2).batch(word).targets[0, :, 1::2])


@exercise(6)
def mi_slopes(answer: Any, rng: Rng) -> None:
    alpha, beta1, beta2, u, v = rng.normal(size=(5, 3))
    by_u, by_v = slopes(
        lambda p: np.sum(alpha * p[0] * p[1] + beta1 * p[1] + beta2 * p[0]), np.array([u, v])
    )
    same_parts(call(answer, alpha, beta1, beta2, u, v), {"∂a/∂u": by_u, "∂a/∂v": by_v})


@exercise(6)
def build_shuffle(answer: Any, rng: Rng) -> None:
    task = Shuffle(int(rng.integers(2, 7)))
    _built(
        answer, Model("lstm", task=task, hidden=task.types), [1, 100], task.sample(20, 10, 40, rng)
    )


@exercise(11)
def round_trip(answer: Any, rng: Rng) -> None:
    n, up, down = int(rng.integers(2, 60)), rng.random(), -rng.random()
    for f in np.array([rng.uniform(0.9, 1), 1]):
        c = 0.0
        for step in [up] * n + [down] * n:
            c = f * c + step
        same(f"c for f = {f:.3g}", call(answer, n, f, up, down), c, "f acts on the way down too.")


@exercise(11)
def gate_interval(answer: Any, rng: Rng) -> None:
    w, U, b = rng.normal(size=3), rng.normal(size=(3, 3)), rng.normal(size=3)
    corners = w + b + (2 * np.array([*np.ndindex(2, 2, 2)]) - 1) @ U.T
    bounds = {"low": corners.min(axis=0), "high": corners.max(axis=0)}
    same_parts(call(answer, w, U, b), bounds, "Each entry of h may be anywhere from −1 to 1.")


@exercise(11)
def counts_forever(answer: Any, rng: Rng) -> None:
    network = Model("lstm", task="dyck1", hidden=1, gate_bias=50)
    for up, down in [(1, -1), (-1, 1), (1, 1)]:
        for w, b in np.array([(9, -3), (-9, -3), (9, -8), (9, 1)]) * rng.uniform(0.5, 2):
            network.params["W_g"][...] = 50 * up, 50 * down
            network.params["W_out"][...], network.params["b_out"][...] = [[0], [w]], [9, b]
            truth = bool(prove(network, longest=1))
            if bool(call(answer, up, down, w, b)) != truth:
                raise Wrong(
                    f"up = {up}, down = {down}, w = {w:.2f}, b = {b:.2f} should give {truth}."
                )


@exercise(12)
def innermost(answer: Any, rng: Rng) -> None:
    [word] = Dyck(2).sample(1, 10, 16, rng)
    legal = Dyck(2).batch(word).targets[0, :, 1::2]
    expected = "".join(")" if round_ else "]" if square else "." for round_, square in legal)
    if (got := "".join(call(answer, word))) != expected:
        raise Wrong(f"{word} should give {expected!r}, not {got!r}.")


def _soft_stack(s: Any, push: Any, value: Any) -> Any:
    return (
        push * np.eye(len(s), k=-1) + (1 - push) * np.eye(len(s), k=1)
    ) @ s + push * value * np.eye(len(s))[0]


@exercise(12)
def soft_stack(answer: Any, rng: Rng) -> None:
    s, (push, value) = rng.random(5), rng.random(2)
    same("s′", call(answer, s, push, value), _soft_stack(s, push, value), "Entry 0 is the top.")


@exercise(12)
def soft_stack_pull(answer: Any, rng: Rng) -> None:
    point, new_bar = rng.random(7), rng.normal(size=5)
    bars = slopes(lambda p: new_bar @ _soft_stack(p[:5], p[5], p[6]), point)
    expected = {"∂L/∂s": bars[:5], "∂L/∂push": bars[5], "∂L/∂value": bars[6]}
    same_parts(call(answer, point[:5], point[5], point[6], new_bar), expected)


def _built(answer: Any, network: Model, deep: list[int], others: list[str]) -> None:
    """Let the answer set a blank network's weights, and try it."""
    for p in network.params.values():
        p[...] = 0
    answer(network)
    assert isinstance(network.task, AnBn | Shuffle)
    words = [word for n in deep for word in network.task.deep_words(n)] + others
    for word, row in zip(words, first_mistakes(network, words)[0]):
        if row >= 0:
            outputs = network.predict(word)[row].astype(float).round(2).tolist()
            wanted = network.task.batch(word).targets[0, row].astype(int).tolist()
            raise Wrong(
                f"on {abbreviate(word)}, row {row} of the prediction is {outputs}, not {wanted}."
            )
