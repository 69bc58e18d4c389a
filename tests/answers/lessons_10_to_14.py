import math

import numpy as np

import numrnn as nr
from answers.slips import slips
from numrnn.cells import sigmoid, sigmoid_slope, tanh, tanh_slope


@slips(
    ("old - G(new)", "old - G(old)", "subtracts G(old)"),
    ("old - G(new)", "-G(new)", "Add it to the old state"),
    ("G(target) + error", "G(target)", "G(target) alone"),
    ("G(target) + error", "old + G(target - new)", "not linear"),
)
def difference_target(G, old, new, target):
    error = old - G(new)
    return G(target) + error


@slips(
    ("G(t + 1, ", "G(t, ", "inverse of step t."),
    ("states[t + 1]", "states[t]", "around state t."),
    ("-alpha", "alpha", "up the slope"),
    (" - G(t + 1, states[t + 1])", "", "does not subtract"),
)
def displacements(G, states, qs, alpha):
    found = [-alpha * qs[-1]]
    for t in range(len(qs) - 2, -1, -1):
        wanted = G(t + 1, states[t + 1] + found[0]) - G(t + 1, states[t + 1])
        found.insert(0, -alpha * qs[t] + wanted)
    return found


@slips(
    (" * np.identity(len(delta))", "", "every entry"),
    ("J.T @ J", "J @ J.T", "JJᵀ"),
    (" @ J.T @ delta", " @ delta", "right-hand side"),
    ("+ mu", "+ 2 * mu", "doubled"),
)
def damped_inverse(J, delta, mu):
    return np.linalg.inv(J.T @ J + mu * np.identity(len(delta))) @ J.T @ delta


@slips(
    ("[down]", "[-down]", "subtracts down"),
    ("f * c + step", "f * (c + step)", "new step too"),
    ("f * c + step", "c + step", "no effect"),
)
def round_trip(n, f, up, down):
    c = 0
    for step in [up] * n + [down] * n:
        c = f * c + step
    return c


@slips(
    ("np.abs(U) @ ones", "np.abs(U @ ones)", "cancel"),
    ("np.abs(U)", "U", "only h = −1"),
    ("np.abs(U) @ ones", "ones @ np.abs(U)", "columns"),
    (" + b", "", "bias b"),
)
def gate_interval(w, U, b):
    ones = np.ones(len(w))
    return w - np.abs(U) @ ones + b, w + np.abs(U) @ ones + b


@slips(
    ("up == down", "up == down == 1", "up = down = −1"),
    ("up == down", "False", "never asks"),
    ("up == down", "(up, down) != (1, -1)", "count downwards"),
    ("math.tanh(c)", "c", "sees tanh(c)"),
    ("not legal(0) and ", "", "depth 0"),
)
def counts_forever(up, down, w, b):
    def legal(c):
        return w * math.tanh(c) + b > 0

    if up == down:
        return False
    return not legal(0) and legal(up)


@slips(
    ("opened[-1]", "opened[1 if len(opened) > 1 else 0]", "outermost"),
    ('"(": ")", "[": "]"', '"(": "(", "[": "["', "open brackets"),
    ('".": "."', '".": ""', "empty stack is missing"),
)
def innermost(word):
    opened, said = ["."], []
    for symbol in word:
        opened = opened[:-1] if symbol in ")]" else [*opened, symbol]
        said.append({"(": ")", "[": "]", ".": "."}[opened[-1]])
    return said


@slips(
    ("    up[-1] = 0\n", "", "round to the bottom"),
    ("push * down + (1 - push) * up", "push * up + (1 - push) * down", "swapped"),
    ("(1 - push) * up", "(1 - push) * s", "should pop"),
)
def soft_stack(s, push, value):
    down, up = np.roll(s, 1), np.roll(s, -1)
    down[0] = value
    up[-1] = 0
    return push * down + (1 - push) * up


@slips(
    ("new_bar[0] * push", "new_bar[0]", "lacks the factor push"),
    (" - np.dot(new_bar[:-1], s[1:])", "", "leaves out the pop"),
    ("a, b = push, 1 - push", "a, b = 1 - push, push", "opposite way"),
)
def soft_stack_pull(s, push, value, new_bar):
    s_bar = np.zeros(len(s))
    a, b = push, 1 - push
    s_bar[:-1] += a * new_bar[1:]
    s_bar[1:] += b * new_bar[:-1]
    push_bar = np.dot(new_bar[1:], s[:-1]) - np.dot(new_bar[:-1], s[1:])
    return s_bar, push_bar + new_bar[0] * value, new_bar[0] * push


@slips(
    ("p[t - 1]", "p[t]", "comes after it"),
    ("ids[t]", "ids[t - 1]", "read already"),
    ("math.log2", "math.log", "base 2"),
    ("(len(ids) - 1)", "len(ids)", "first character"),
)
def mean_bits(p, ids):
    total = 0
    for t in range(1, len(ids)):
        total -= math.log2(p[t - 1][ids[t]] + 1e-7)
    return total / (len(ids) - 1)


@slips(
    ("np.log(p + 1e-7)", "p", "as if it were z"),
    ("z / temperature", "z * temperature", "power is T"),
    (" / (np.sum(e) + 1e-7)", "", "add up to 1"),
    ("np.exp(z / temperature)", "np.exp(z) / temperature", "p again"),
)
def with_temperature(p, temperature):
    z = np.log(p + 1e-7)
    e = np.exp(z / temperature)
    return e / (np.sum(e) + 1e-7)


@slips(
    ("abs(r)", "r", "downwards"),
    (" / (unit.std() * count.std() + 1e-7)", "", "covariance"),
    ("scores.index(max(scores))", "max(scores)", "its index"),
)
def best_unit(states, count):
    scores = []
    for unit in states.T:
        r = np.cov(unit, count, ddof=0)[0, 1] / (unit.std() * count.std() + 1e-7)
        scores.append(abs(r))
    return scores.index(max(scores))


@slips(
    ('"h": 1.0, ', "", 'entry for "h"'),
    ("g * di", "di", "lacks the factor g"),
    ("i * dg", "dg", "lacks the factor i"),
    ("sigmoid_slope(i), tanh_slope(g)", "sigmoid_slope(a_i), tanh_slope(a_g)", "are given a"),
)
class Accumulator(nr.Cell):
    gates = ("i", "g")

    def step(self, a_i, a_g, h):
        i, g = sigmoid(a_i), tanh(a_g)
        di, dg = sigmoid_slope(i), tanh_slope(g)
        return {"h'": i * g + h}, lambda: {"h'": {"h": 1.0, "a_i": g * di, "a_g": i * dg}}


@slips(
    ("b[picks]", "rng.choice(b, picks.shape)", "resampled apart"),
    (  # with 1,000 draws it fails too, but on a lopsided input it is too noisy to be recognised
        "means, [0.025, 0.975]",
        "rng.choice(a - b, (10_000, len(a))).mean(axis=1), [0.05, 0.95]",
        "middle 90%",
    ),
    ("a[picks] - b[picks]", "b[picks] - a[picks]", "b − a"),
    ("np.quantile(means", "np.quantile(a - b", "gaps themselves"),
)
def paired_interval(a, b):
    rng = np.random.default_rng()
    picks = rng.choice(len(a), (1000, len(a)))
    means = np.mean(a[picks] - b[picks], axis=1)
    return tuple(np.quantile(means, [0.025, 0.975]))


@slips(
    ('"c": r,', '"c": 1,', "r multiplies c"),
    ("c * r * (1 - r)", "r * (1 - r)", "lacks the factor c"),
    ("c * r * (1 - r)", "c", "slope of its σ"),
    (', "k": 1 - h**2', "", 'entry for "k"'),
)
class Resettable(nr.Cell):
    gates = ("r", "g")
    states = ("h", "c")
    derived = ("h",)
    vectors = ("k",)

    def step(self, a_r, a_g, c, k):
        r = sigmoid(a_r)
        new = r * c + np.tanh(a_g)
        h = np.tanh(new + k)
        partials = {
            "c'": {"c": r, "a_r": c * r * (1 - r), "a_g": 1 - np.tanh(a_g) ** 2},
            "h'": {"c'": 1 - h**2, "k": 1 - h**2},
        }
        return {"h'": h, "c'": new}, lambda: partials
