import numpy as np
import pytest

import numrnn as nr


def logistic(a):
    return 1 / (1 + np.exp(-a))


def test_a_run_follows_the_equations_and_loses_nothing():
    """The oracle's stack is a list that grows, so it has no bottom to fall off."""
    rng = np.random.default_rng(0)
    model = nr.Model("stack-rnn:depth=4", 2, 3, 2, dtype="float64")
    p, xs = model.params, rng.normal(size=(30, 2))
    p["b_push"][...] = 2
    h, s = np.zeros(3), [0.0]
    for x in xs:
        h = np.tanh(p["W_h"] @ x + p["U_h"] @ h + p["P_h"][:, 0] * s[0] + p["b_h"])
        [push], [value] = (
            logistic(p["A_push"] @ h + p["b_push"]),
            logistic(p["N_value"] @ h + p["b_value"]),
        )
        s = [push * down + (1 - push) * up for down, up in zip([value, *s], [*s[1:], 0, 0])]
    trace = model.trace(xs)
    np.testing.assert_allclose(trace["h"][-1], h, atol=1e-14)
    np.testing.assert_allclose(trace["s"][-1], s[:30], atol=1e-14)


def test_gradients_hold_beyond_the_least_depth():
    model = nr.Model("stack-rnn:depth=2", 2, 3, 2)
    assert nr.gradcheck(model, nr.random_batch(model, 9))


def test_a_run_of_unknown_length_is_refused_before_it_loses_anything():
    model, state = nr.Model("stack-rnn:depth=3", 2, 3, 2, loss="cross-entropy"), None
    stream = nr.Stream(model, "uoro")
    for _ in range(3):
        state = model.step(0, state)
        stream.step(0, 1)
    for overflow in (
        lambda: model.step(0, state),
        lambda: stream.step(0, 1),
        lambda: nr.train("pydoc", "stack-rnn", hidden=2, progress=False),
        lambda: nr.train("anbn", "stack-rnn:depth=5", "dtp", progress=False),
    ):
        with pytest.raises(ValueError, match="depth="):
            overflow()
    with pytest.raises(ValueError, match="at most 20,000"):
        model.predict(np.zeros(20_001, int))


@pytest.mark.slow
def test_it_learns_dyck2_and_shows_its_stack():
    model = nr.train("dyck2", "stack-rnn", seeds=3, progress=False).model
    accuracy = nr.accuracy(model, model.task.words("51-102")[:300])
    assert np.median(accuracy) >= 0.99
    assert nr.plots.stack(model[accuracy.argmax()], "([[]])").images[0].get_array().shape[1] == 6
