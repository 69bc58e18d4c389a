"""gradcheck on plain functions: every entry counts, at any size, and right ones pass."""

import itertools
import math

import numpy as np
import pytest

import numrnn as nr


def weighted_sines(shape, seed, decades=0):
    """A loss, its point and its gradient, whose entries span so many powers of ten."""
    rng = np.random.default_rng(seed)
    w, c = rng.uniform(-1, 1, shape), 10 ** rng.uniform(-decades, 0, shape)
    return (lambda p: np.sum(c * np.sin(p["w"]))), {"w": w}, c * np.cos(w)


DAMAGES = [lambda g: 0, lambda g: -g, lambda g: 1.01 * g, lambda g: np.nan, lambda g: np.inf]


@pytest.mark.parametrize("shape", [(), (7,), (11, 13), (1001,), (30, 20, 9)])
@pytest.mark.parametrize("decades", [0, 5])
def test_one_wrong_entry_anywhere_is_named(shape, decades):
    for seed, damage in enumerate(DAMAGES):
        loss, params, g = weighted_sines(shape, seed, decades)
        entry = tuple(int(np.random.default_rng(seed).integers(n)) for n in shape)
        claimed = np.array(g)
        claimed[entry] = damage(claimed[entry])
        [failure] = nr.gradcheck(loss, params, {"w": claimed}, rng=seed).failures
        assert failure.entry == entry
        assert failure.measured == pytest.approx(g[entry], rel=1e-3)
    assert nr.gradcheck(loss, params, {"w": g})


def test_errors_that_cancel_in_a_sum_are_found():
    loss, params, g = weighted_sines((2000,), 0)
    g[[5, 6]] = g[[6, 5]]
    for seed in range(5):
        assert nr.gradcheck(loss, params, {"w": g}, rng=seed).failures[0].entry in [(5,), (6,)]


@pytest.mark.parametrize("slip", ["none", "repeats", "a lost row", "a stray entry"])
def test_a_lookup_table(slip):
    table, ids = np.random.default_rng(0).normal(size=(400, 8)), np.array([5, 70, 5, 399])
    claimed = np.zeros_like(table)
    used = {"repeats": np.unique(ids), "a lost row": ids[:-1]}.get(slip, ids)
    np.add.at(claimed, used, np.cos(table[used]))
    claimed[200, 3] = 1e-7 * (slip == "a stray entry")
    report = nr.gradcheck(lambda p: np.sin(p["E"][ids]).sum(), {"E": table}, {"E": claimed})
    assert bool(report) == (slip == "none")


@pytest.mark.parametrize("small", [0, -1e-5, 1.5e-5, 1e-5])
def test_a_tiny_entry_beside_a_huge_one(small):
    report = nr.gradcheck(lambda p: p["w"] @ [1e5, 1e-5], {"w": [1.0, 1.0]}, {"w": [1e5, small]})
    assert bool(report) == (small == 1e-5)


RIGHT = {
    "at a minimum": (lambda w: (w - 1) ** 2 + (w - 1) ** 3, 1.0, 0.0),
    "far out": (np.log, 1e9, 1e-9),
    "fast, far out": (np.sin, 1e3, np.cos(1e3)),
    "steep": (lambda w: np.tanh(1e4 * w), 1e-5, 1e4 / np.cosh(0.1) ** 2),
    "a narrow bump": (lambda w: w + np.exp(-((1e4 * w) ** 2)), 1e-4, 1 - 2e4 / np.e),
    "on a large constant": (lambda w: 1e8 + w**2, 0.3, 0.6),
    "tiny": (lambda w: 1e-30 * np.sin(w), 0.3, 1e-30 * np.cos(0.3)),
    "near a kink": (lambda w: np.abs(w), 2e-6, 1.0),
    "near the edge of its domain": (math.log, 1e-5, 1e5),
    "flat between stairs": (np.floor, 0.999, 0.0),
}


@pytest.mark.parametrize("name", RIGHT)
def test_awkward_functions_pass_only_when_right(name):
    f, w, slope = RIGHT[name]
    for claimed in (slope, 1.001 * slope or 1e-6):
        report = nr.gradcheck(lambda p: f(p["w"]), {"w": w}, {"w": claimed})
        assert bool(report) == (claimed == slope), report


def test_a_gradient_that_rounding_hides_is_not_passed():
    report = nr.gradcheck(lambda p: 1e17 + p["w"] ** 2, {"w": 1.0}, {"w": 5.0})
    assert not report
    assert "too rough" in str(report)


@pytest.mark.parametrize("kind", ["dropout", "faint", "rare", "counting"])
def test_a_loss_that_is_not_repeatable_is_called_so(kind):
    rng, calls = np.random.default_rng(0), itertools.count()
    extra = {
        "dropout": lambda: rng.random() > 0.5,
        "faint": lambda: 1e-10 * rng.random(),
        "rare": lambda: next(calls) % 20 == 19,
        "counting": lambda: 1e-6 * next(calls),
    }[kind]
    with pytest.raises(ValueError, match="differs from call to call"):
        nr.gradcheck(lambda p: p["w"].sum() + extra(), {"w": np.ones(9)}, {"w": np.ones(9)})


def test_a_loss_may_write_into_what_it_is_given():
    def loss(p):
        p["w"] *= 2
        return p["w"].sum()

    w = np.ones(3)
    assert nr.gradcheck(loss, {"w": w}, {"w": 2 * w})
    assert (w == 1).all()


@pytest.mark.parametrize("shape", [(5,), (1500,)])
def test_tolerance_sets_the_error_allowed(shape):
    loss, params, g = weighted_sines(shape, 0)
    for error, tolerance in itertools.product([3e-8, 3e-5, 3e-3], [1e-8, 1e-6, 1e-4, 1e-2]):
        report = nr.gradcheck(loss, params, {"w": g * (1 + error)}, tolerance=tolerance)
        assert bool(report) == (error < tolerance), (error, tolerance)


def test_errors_within_the_tolerance_do_not_hide_one_beyond_it():
    loss, params, g = weighted_sines((1500,), 0)
    g *= 1 + np.random.default_rng(1).uniform(-9e-4, 9e-4, len(g))
    assert nr.gradcheck(loss, params, {"w": g}, tolerance=1e-3)
    g[777] *= 1.003
    assert nr.gradcheck(loss, params, {"w": g}, tolerance=1e-3).failures[0].entry == (777,)


def test_a_loss_in_float32_needs_a_tolerance_and_still_has_to_be_right():
    w = np.random.default_rng(0).normal(size=20)

    def check(claimed, **settings):
        def loss(p):
            return float(np.sin(p["w"].astype("float32")).sum())

        return nr.gradcheck(loss, {"w": w}, {"w": claimed}, **settings)

    assert "larger tolerance=" in str(check(np.cos(w)))
    assert check(np.cos(w), tolerance=1e-2)
    assert not check(np.cos(w) * (np.arange(20) != 4), tolerance=1e-2)


@pytest.mark.parametrize("tolerance", [0, -1, 1, np.nan, np.inf, "1e-3", None])
def test_a_tolerance_that_makes_no_sense_is_refused(tolerance):
    with pytest.raises(ValueError, match="tolerance must be"):
        nr.gradcheck(lambda p: p["w"], {"w": 1.0}, {"w": 1.0}, tolerance=tolerance)
    with pytest.raises(ValueError, match="tolerance must be"):
        nr.check_cell("gru", tolerance=tolerance)


def test_claims_that_cannot_be_checked_are_refused():
    with pytest.raises(ValueError, match="'b', which is not in params"):
        nr.gradcheck(lambda p: p["w"], {"w": 1.0}, {"w": 1.0, "b": 7.0})
    with pytest.raises(ValueError, match="complex"):
        nr.gradcheck(lambda p: p["w"], {"w": 1.0}, {"w": 1 + 2j})


def test_one_wrong_entry_of_a_large_model_is_named():
    class OneSlip(nr.rules.BPTT):
        def estimate(self, episode):
            grads = super().estimate(episode)
            grads["U_h"][0, 17, 31] *= 1.01
            return grads

    model = nr.Model("elman", 2, 40, 2)
    [failure] = nr.gradcheck(model, nr.random_batch(model, 3), rule=OneSlip).failures
    assert (failure.name, failure.entry) == ("U_h", (17, 31))
