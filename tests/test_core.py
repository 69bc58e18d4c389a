"""The tape, the wiring and the walks, on cells and rules that use them in unusual ways."""

import gc
import pickle
import tracemalloc
import weakref

import numpy as np
import pytest
from test_rules import gap, gap_from_bptt

import numrnn as nr
from numrnn.cells import LSTM, sigmoid, sigmoid_slope, tanh, tanh_slope
from numrnn.checks.gradient_check import randomized
from numrnn.core import chain, network
from numrnn.core.chain import Step
from numrnn.core.jacobians import matrices
from numrnn.rules import RULES, blocking, online, weight_space

ONLINE = [name for name, rule in RULES.items() if issubclass(rule, nr.rules.OnlineRule)]


def build(cell, hidden=3, inputs=2, rule=None, **settings):
    memory = "gated:top=2" if rule == "sab" else None
    model = nr.Model(cell, inputs, hidden, 2, memory=memory, **settings)
    return randomized(model, np.random.default_rng(0))


class RawLSTM(LSTM):
    """Inherits gates that declare their squashing, and takes the raw ones all the same."""

    def step(self, a_i, a_f, a_g, a_o, c):
        i, f, g, o = sigmoid(a_i), sigmoid(a_f), tanh(a_g), sigmoid(a_o)
        c_new = f * c + i * g
        return {"i": i, "f": f, "g": g, "c'": c_new, "h'": o * tanh(c_new)}, lambda: {
            "i": {"a_i": sigmoid_slope(i)},
            "c'": {"c": f, "i": g, "a_f": c * sigmoid_slope(f), "a_g": i * tanh_slope(g)},
            "h'": {"c'": o * tanh_slope(tanh(c_new)), "a_o": tanh(c_new) * sigmoid_slope(o)},
        }


class BothWays(nr.Cell):
    """Takes one gate both raw and squashed, leaves one unused, and has a leak for each unit."""

    gates = {"z": sigmoid, "unused": tanh, "n": tanh}

    def step(self, z, a_z, n, h):
        leak = np.linspace(0.2, 0.8, len(h))[:, None, None]
        partials = {"h": leak, "z": n, "n": z, "a_z": 0.1}
        return {"h'": leak * h + z * n + 0.1 * a_z}, lambda: {"h'": partials}


@pytest.mark.parametrize("rule", RULES)
def test_raw_and_squashed_gates_give_the_same_gradient(rule):
    declared, raw = (build(cell, layers=2, rule=rule) for cell in (LSTM, RawLSTM))
    batch = nr.random_batch(raw, 7)
    assert gap(*(nr.gradient(each, batch, rule, rng=0)[1] for each in (declared, raw))) < 1e-14


def test_a_gate_may_be_taken_both_ways():
    assert nr.check_cell(BothWays)
    model = build(BothWays)
    trace = model.trace([0, 1, 1])
    np.testing.assert_allclose(trace["z"], 1 / (1 + np.exp(-trace["a_z"])))
    assert gap_from_bptt(model, nr.random_batch(model, 9), "rtrl") < 1e-14


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"gates": {"n": np.sin}}, "sigmoid or .*tanh"),
        ({"gates": {"h": tanh}}, "Rename one"),
        ({"vectors": ("b_n",)}, "'b_n', a name that is taken"),
        ({"vectors": ("b_out",)}, "'b_out', a name that is taken"),
        ({"open_gates": ("zz",)}, "open_gates has 'zz'"),
        ({"derived": ("c",)}, "derived has 'c'"),
        ({"step": lambda self, n: ({"h'": n}, lambda: None)}, "must be returned as"),
        ({"step": lambda self, n: ({"h'": n}, lambda: {"h'": 1})}, "must be returned as"),
    ],
)
def test_slips_in_a_declaration_are_explained(body, message):
    with pytest.raises(ValueError, match=message):
        nr.Model(type("Slip", (BothWays,), body), 1, 1, 1)


@pytest.mark.parametrize("rule", ["bptt", "rtrl"])
def test_a_noisy_step_gets_the_gradient_of_the_noise_that_it_drew(rule):
    class Zoneout(nr.Cell):
        gates = {"n": tanh}
        rng = np.random.default_rng(0)

        def step(self, n, h):
            kept = Zoneout.rng.random(h.shape) < 0.1
            return {"h'": np.where(kept, h, n)}, lambda: {"h'": {"h": kept, "n": ~kept}}

    model = build(Zoneout)
    batch = nr.random_batch(model, 60)

    def with_the_same_noise(params, rule="bptt"):
        model.params, Zoneout.rng = dict(params), np.random.default_rng(1)
        return nr.gradient(model, batch, rule)

    start = dict(model.params)
    claimed = with_the_same_noise(start, rule)[1]
    assert nr.gradcheck(lambda p: with_the_same_noise(p)[0], start, claimed)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("cell", "inputs"), [("lstm", 2), ("mi-gru", 130), ("stack-rnn", 2)])
def test_no_result_depends_on_how_the_work_is_cut_up(cell, inputs, rule, monkeypatch):
    model, rng = build(cell, inputs=inputs, rule=rule, seeds=2), np.random.default_rng(0)
    batch = nr.Batch(rng.integers(inputs, size=(3, 11)), rng.random((3, 11, 2)), [11, 4, 9])
    usual = nr.gradient(model, batch, rule, rng=0)[1]
    monkeypatch.setattr(network, "MOST_STEPS", 3)
    monkeypatch.setattr(chain, "MOST_STEPS", 4)
    monkeypatch.setattr(online, "STEPS_AT_ONCE", 2)
    monkeypatch.setattr(blocking, "INFLUENCE_BYTES", 1)
    monkeypatch.setattr(blocking, "JACOBIAN_BYTES", 1)
    for most in (0, 10**9):
        monkeypatch.setattr(weight_space, "MOST_WRITTEN_OUT", most)
        assert gap(nr.gradient(model, batch, rule, rng=0)[1], usual) < 1e-12


@pytest.mark.parametrize("given", ["ids", "vectors"])
def test_a_wide_network_and_a_large_alphabet_have_true_gradients(given):
    model, rng = build("mi-lstm", hidden=6, inputs=130), np.random.default_rng(0)
    ids = rng.integers(130, size=(2, 5))
    inputs = ids if given == "ids" else rng.normal(size=(2, 5, 130)) / 10
    batch = nr.Batch(inputs, rng.random((2, 5, 2)))
    assert nr.gradcheck(model, batch)
    assert gap_from_bptt(model, batch, "rtrl") < 1e-13


@pytest.mark.parametrize("cell", [*nr.cells.CELLS, BothWays])
def test_the_diagonals_give_the_dense_jacobians(cell):
    model = build(cell, seeds=2)
    batch = nr.random_batch(model, 4)
    [tape] = model.network(4).run(batch.inputs, batch.lengths)
    J, Ds = matrices(Step(tape))
    for t, step in enumerate(Step(tape)):
        dense_J, dense_Ds = step.dense()
        for found, dense in zip([J, *Ds], [dense_J, *dense_Ds]):
            np.testing.assert_allclose(found[t], dense.transpose(2, 3, 0, 1), atol=1e-14)


def test_a_rule_may_visit_steps_in_any_order_and_keep_what_it_is_given():
    class OneLossAtATime(nr.Rule):
        def estimate(self, episode):
            steps, q = episode.unroll()
            waiting = list(enumerate(q))
            while waiting:
                t, adjoint = waiting.pop(np.random.default_rng(len(waiting)).integers(len(waiting)))
                earlier = episode.sum.backpropagate(steps[t], adjoint)
                waiting += [(t - 1, earlier)] * (t > 0)
            return episode.sum.result()

    model = build("gru", layers=2)
    assert gap_from_bptt(model, nr.random_batch(model, 55), OneLossAtATime) < 1e-13


@pytest.mark.parametrize("kind", [nr.rules.RTRL, nr.rules.UORO, nr.rules.KFRTRL])
def test_a_subclass_that_overrides_advance_gets_single_steps(kind):
    seen = []

    class Watching(kind):
        def advance(self, influence, step, q, noise):
            seen.append((step.state, step.state.copy()))
            return super().advance(influence, step, q, noise)

    model = build("lstm")
    batch = nr.random_batch(model, 120)
    assert gap(*(nr.gradient(model, batch, each, rng=0)[1] for each in (Watching, kind))) < 1e-12
    assert len(seen) == 120
    assert all(kept.shape == (6, 1, 3) and (kept == copy).all() for kept, copy in seen)


@pytest.mark.parametrize("rule", ONLINE)
def test_an_influence_does_not_overflow_on_padding(rule):
    model = nr.Model("elman", 2, 3, 2)
    model.params["U_h"][...], model.params["b_h"][...] = 1.5 * np.eye(3), 0
    model.params["W_h"][...] = [0, 3]  # padding leaves h at 0, where J is greater than 1
    batch = nr.Batch(np.ones((2, 400), int), np.ones((2, 400, 2)), [400, 3])
    assert all(np.isfinite(g).all() for g in nr.gradient(model, batch, rule)[1].values())


@pytest.mark.parametrize("rule", RULES)
def test_a_gradient_leaves_nothing_behind(rule):
    """Not even for the collector of cycles, which may not come round before the next update."""
    model = build("lstm", hidden=8, rule=rule)
    batch = nr.random_batch(model, 100, size=20)
    nr.gradient(model, batch[0], rule)
    gc.disable()
    tracemalloc.start()
    try:
        nr.gradient(model, batch, rule)
        left, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    assert left < peak / 50


def test_a_tape_knows_its_size():
    model = build("mi-lstm", layers=2, seeds=2)
    net = model.network()
    [tape] = net.run(np.zeros((5, 7), int))
    assert net.tape_bytes(5 * 7) == tape.rows[1:].nbytes


def test_an_episode_is_never_counted_twice():
    class Twice(nr.rules.BPTT):
        def estimate(self, episode):
            list(episode.scored_steps())
            return super().estimate(episode)

    model = build("lstm")
    batch = nr.random_batch(model, 4)
    with pytest.raises(ValueError, match="only once"):
        nr.gradient(model, batch, Twice)
    nr.rules.BPTT().gradient(episode := nr.rules.Episode(model, batch))
    with pytest.raises(ValueError, match="new one"):
        nr.rules.BPTT().gradient(episode)


def test_a_wide_tape_is_used_again_only_once_it_is_free_and_goes_with_its_model(monkeypatch):
    monkeypatch.setattr(network, "SHELVED_BYTES", range(2**28))
    model = build("lstm")
    first, second = (nr.random_batch(model, 9, rng=k) for k in (0, 1))
    expected = nr.gradient(model, first)[1]
    size = model.shelf.nbytes
    assert size > 0 == model[0].shelf.nbytes == pickle.loads(pickle.dumps(model)).shelf.nbytes

    state = nr.rules.Episode(model, first).unroll()[0][3].state
    assert model.shelf.nbytes == 0
    kept = state.copy()
    nr.gradient(model, second)
    np.testing.assert_array_equal(state, kept)
    del state
    assert gap(nr.gradient(model, first)[1], expected) == 0
    assert model.shelf.nbytes == size

    space = weakref.ref(model.shelf._unused[0])
    del model
    assert space() is None
    assert nr.train("anbn", epochs=2, progress=False).model.shelf.nbytes == 0
