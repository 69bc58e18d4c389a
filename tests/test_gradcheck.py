import numpy as np
import pytest

import numrnn as nr
from numrnn.cells import CELLS, LSTM
from numrnn.core.routes import Move
from numrnn.core.stages import Linear
from numrnn.rules import GradientSum


@pytest.mark.slow
@pytest.mark.parametrize("cell", [*CELLS, "elman:activation=relu"])
def test_no_false_alarm_over_100_seeds(cell):
    for seed in range(100):
        loss, layers, length = (
            ["mse", "cross-entropy"][seed % 2],
            1 + seed // 2 % 3,
            [1, 2, 7][seed // 6 % 3],
        )
        model = nr.Model(cell, 2, 2, 2, layers=layers, loss=loss, seed=seed)
        report = nr.gradcheck(model, nr.random_batch(model, length, rng=seed), rng=seed)
        assert report, (seed, report)


def faulty_lstm(damage):
    class Faulty(LSTM):
        def step(self, i, f, g, o, c):
            values, derivatives = super().step(i, f, g, o, c)
            return values, lambda: derivatives() | {"c'": damage(derivatives()["c'"])}

    return Faulty


@pytest.mark.parametrize(
    ("damage", "partial", "parameter"),
    [
        pytest.param(
            lambda d: {k: d[k] for k in d if k != "f"},
            "∂c'/∂a_f",
            "W_f",
            id="dropped forget term",
        ),
        pytest.param(lambda d: {k: d[k] for k in d if k != "c"}, "∂c'/∂c", "U_g", id="lost carry"),
        pytest.param(
            lambda d: d | {"i": d["f"], "f": d["i"]}, "∂c'/∂a_i", "W_i", id="swapped gates"
        ),
        pytest.param(lambda d: d | {"g": d["g"] * 1.001}, "∂c'/∂a_g", "b_g", id="0.1% error"),
        pytest.param(lambda d: d | {"g": d["g"] * np.nan}, "∂c'/∂a_g", "b_g", id="NaN"),
    ],
)
def test_faults_in_a_cell_are_caught_and_named(damage, partial, parameter):
    report = nr.check_cell(faulty_lstm(damage))
    first = report.failures[0]
    assert not report
    assert first.name == partial
    assert (
        f"{partial} at entry {list(first.entry)}: claimed {first.claimed:.9g}, "
        f"measured {first.measured:.9g}" in str(report)
    )
    assert any(block.name.startswith(("J[", "F[")) for block in report.failures)

    model = nr.Model(faulty_lstm(damage), 2, 3, 2)
    assert parameter in [
        block.name for block in nr.gradcheck(model, nr.random_batch(model, 7)).failures
    ]


def test_overwriting_in_place_of_adding_over_time_is_caught(monkeypatch):
    backpropagate = GradientSum.backpropagate

    def forgetful(self, step, adjoint):
        self.result()
        for total in self.totals:
            total[...] = 0
        return backpropagate(self, step, adjoint)

    monkeypatch.setattr(GradientSum, "backpropagate", forgetful)
    model = nr.Model("elman", 2, 3, 2)
    assert [b.name for b in nr.gradcheck(model, nr.random_batch(model, 7)).failures] == [
        "W_h",
        "U_h",
        "b_h",
    ]


def test_overwriting_in_place_of_adding_over_paths_is_caught(monkeypatch):
    monkeypatch.setattr(Move, "_replace", lambda move, adds: move)
    assert nr.check_cell("gru", layers=1).failures[0].name == "J[h', h]"


def test_a_small_error_in_one_block_is_the_only_failure(monkeypatch):
    unpack = Linear.unpack
    monkeypatch.setattr(
        Linear,
        "unpack",
        lambda *a: {k: g * (1 + 1e-3 * (k == "U_f")) for k, g in unpack(*a).items()},
    )
    model = nr.Model("lstm", 2, 3, 2, seeds=2)
    report = nr.gradcheck(model, nr.random_batch(model, 7))
    assert [block.name for block in report.failures] == ["U_f of seed 0", "U_f of seed 1"]
    assert report.error == pytest.approx(1e-3, rel=0.2)


def test_a_fault_that_zero_parameters_would_hide_is_caught():
    class Blind(nr.cells.PeepholeLSTM):
        def step(self, a_i, a_f, g, a_o, c, p_i, p_f, p_o):
            values, derivatives = super().step(a_i, a_f, g, a_o, c, p_i, p_f, p_o)
            by = derivatives()["c'"]
            without_p_f = {"c'": by | {"c": by["c"] - by["a_f"] * p_f}}
            return values, lambda: derivatives() | without_p_f

    model = nr.Model(Blind, 2, 3, 2)
    assert not model.params["p_f"].any()
    assert not nr.gradcheck(model, nr.random_batch(model, 7))


def test_the_model_is_left_alone_and_a_large_one_is_checked_whole():
    model = nr.Model("gru", 5, 40, 5)
    before = model.astype("float32")
    report = nr.gradcheck(model, nr.random_batch(model, 3))
    assert report
    assert "checked whole" in str(report)
    for name, p in model.params.items():
        np.testing.assert_array_equal(p, before.params[name], strict=True)


XS = np.random.default_rng(0).normal(size=(6, 3))
PARAMS = {"U": np.random.default_rng(1).normal(size=(3, 3)) / 2}


def students_forward(params, nudges):
    hs = [np.zeros(3)]
    for x, nudge in zip(XS, nudges["h"]):
        hs.append(np.tanh(params["U"] @ hs[-1] + x) + nudge)
    return hs


def students_loss(params, nudges=None):
    return np.sum(np.square(students_forward(params, nudges or {"h": 0 * XS})))


def students_backward(wrong_at=None):
    hs, U = students_forward(PARAMS, {"h": 0 * XS}), PARAMS["U"]
    dU, dh, carry = 0 * U, 0 * XS, 0
    for t in reversed(range(6)):
        dh[t] = 2 * hs[t + 1] + (0 if t == wrong_at else carry)
        da = dh[t] * (1 - hs[t + 1] ** 2)
        dU, carry = dU + np.outer(da, hs[t]), U.T @ da
    return {"U": dU}, {"h": dh}


def test_a_plain_function():
    assert nr.gradcheck(students_loss, PARAMS, students_backward()[0])
    assert nr.gradcheck(students_loss, PARAMS, students_backward(3)[0]).failures[0].name == "U"


@pytest.mark.parametrize("step", [None, 0, 2, 4])
def test_the_first_wrong_adjoint_is_named(step):
    grads, adjoints = students_backward(step)
    report = nr.gradcheck(students_loss, PARAMS, grads, adjoints=adjoints)
    assert bool(report) == (step is None)
    assert (f"first wrong value is the adjoint of h at step {step}." in str(report)) == (
        step is not None
    )


def test_a_kink_is_pointed_out():
    report = nr.gradcheck(lambda p: np.maximum(p["w"], 0).sum(), {"w": [0.0]}, {"w": [0.0]})
    assert not report
    assert "kink" in str(report)


@pytest.mark.parametrize(
    ("loss", "claimed", "message"),
    [
        (students_loss, {}, "needs a gradient for 'U'"),
        (students_loss, {"U": np.zeros(3)}, r"shape \(3, 3\)"),
        (lambda p: np.float32(1), PARAMS, "one float64 number"),
        (lambda p: (1.0, p), PARAMS, "one float64 number"),
        (lambda p: np.nan, PARAMS, "not finite"),
    ],
)
def test_misuse_is_explained(loss, claimed, message):
    with pytest.raises(ValueError, match=message):
        nr.gradcheck(loss, PARAMS, claimed)
