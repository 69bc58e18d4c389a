"""check_rule on rules that users might write."""

import random

import numpy as np
import pytest

import numrnn as nr
from numrnn.rules import BPTT, KFRTRL, TBPTT, UORO


def altered(change, base=BPTT, **options):
    """``base``, with ``change(name, g, episode)`` in place of each gradient g."""

    class Altered(base):
        def gradient(self, episode):
            return {k: change(k, g, episode) for k, g in super().gradient(episode).items()}

    return Altered(**options)


@pytest.mark.parametrize(
    "name", ["W_out", "b_out", "U_f", "layer1.b_i", "layer2.W_g", "layer3.U_o", "memory.w"]
)
def test_one_block_that_is_slightly_wrong_is_named(name):
    base = {"base": nr.rules.SAB, "window": None} if "memory" in name else {}
    report = nr.check_rule(altered(lambda k, g, _: g * (1 + 1e-3 * (k == name)), **base))
    assert report.verdict == "biased"
    assert f"most clearly in {name}" in repr(report)


def test_agreeing_with_bptt_on_a_wrong_cell_is_no_pass():
    class Wrong(nr.Cell):
        gates = ("n",)

        def step(self, a_n):
            return {"h'": np.tanh(a_n)}, lambda: {"h'": {"a_n": 1}}

    report = nr.check_rule("rtrl", Wrong)
    assert not report
    assert "check_cell" in repr(report)


class Horizon(nr.Rule):
    def __init__(self):
        self._far = 10**6

    def estimate(self, episode):
        return TBPTT(self._far).estimate(episode)


class Wrapper(nr.Rule):
    inner = TBPTT(50_000)

    def estimate(self, episode):
        return self.inner.estimate(episode)


class HardCoded(nr.Rule):
    def estimate(self, episode):
        return TBPTT(2048).estimate(episode)


class Sliding(nr.Rule):
    """Takes away the credit that the last loss sends more than 1,000 steps back."""

    def estimate(self, episode):
        steps, q = episode.unroll()
        from_later, from_last = 0, q[-1]
        for age, t in enumerate(reversed(range(len(steps)))):
            cut = from_last if age == 1000 else 0
            from_later = episode.sum.backpropagate(steps[t], q[t] + from_later - cut)
            from_last = steps[t].pull(from_last)[0]
        return episode.sum.result()


slow = pytest.mark.slow


@pytest.mark.parametrize(
    "rule",
    [
        "tbptt:window=30",
        Horizon,
        pytest.param("sab:window=1e9", marks=slow),
        pytest.param(Wrapper, marks=slow),
        pytest.param(HardCoded, marks=slow),
        pytest.param(Sliding, marks=slow),
    ],
)
def test_a_window_of_any_length_is_a_bias(rule):
    assert nr.check_rule(rule, layers=1).verdict == "biased"


def test_given_lengths_are_the_only_ones_tried():
    assert nr.check_rule("tbptt:window=30", lengths=[8]).verdict == "exact"


@slow
@pytest.mark.parametrize("cell", ["elman:activation=relu", "mi-rnn", "decoupled-gru", "stack-rnn"])
def test_large_settings_that_are_no_windows_are_harmless(cell):
    class Careful(BPTT):
        seed, most_steps = 12345, 10**6

        def estimate(self, episode):
            assert episode.count < self.most_steps
            return super().estimate(episode)

    assert nr.check_rule(Careful, cell).verdict == "exact"


def noisy(draw, mean=1.0):
    """BPTT times one random factor, which all the seeds of an ensemble share."""

    class Noisy(BPTT):
        def estimate(self, episode):
            factor = mean * draw(episode)
            return {k: factor * g for k, g in super().estimate(episode).items()}

    return Noisy


def own_noises():
    own, legacy, python = np.random.default_rng(0), np.random.RandomState(0), random.Random(0)
    return {
        "a generator": lambda _: own.normal(1, 0.1),
        "legacy": lambda _: legacy.uniform(0.8, 1.2),
        "a coin": lambda _: python.choice([0.9, 1.1]),
        "rarely": lambda _: 0.98 + 0.4 * (own.random() < 0.05),
        "the first seed's": lambda episode: episode.noise.generators[0].normal(1, 0.1),
    }


@pytest.mark.parametrize(
    "kind", [k if k == "a coin" else pytest.param(k, marks=slow) for k in own_noises()]
)
def test_random_numbers_of_a_rules_own_are_no_bias_and_hide_none(kind):
    for mean, verdict in [(1, "consistent with unbiased"), (1.1, "biased")]:
        rule = noisy(own_noises()[kind], mean)
        report = nr.check_rule(rule, "elman", layers=1, lengths=[3], draws=300)
        assert report.verdict == verdict, report


@slow
@pytest.mark.parametrize("kind", ["a coin", "rarely"])
def test_noise_that_repeats_by_chance_in_a_long_trial_is_no_bias(kind):
    report = nr.check_rule(noisy(own_noises()[kind]), "elman", layers=1, draws=300)
    assert [each.is_noisy for each in report.comparisons] == [True] * 3
    assert report, report


@pytest.mark.parametrize("base", [UORO, KFRTRL])
def test_a_bias_too_small_for_the_draws_shows_over_all_signs(base):
    rule = altered(lambda k, g, _: g * (1 + 1e-5 * (k == "U_g")), base)
    report = nr.check_rule(rule, draws=200)
    assert report.verdict == "biased"
    assert "every pattern" in repr(report)


def test_a_gradient_of_the_wrong_shape_is_explained():
    with pytest.raises(ValueError, match="of its shape"):
        nr.check_rule(altered(lambda k, g, _: g[..., :1]))


@slow
@pytest.mark.parametrize("rule", ["uoro", "kf-rtrl"])
def test_no_false_alarm_over_many_seeds(rule):
    for seed in range(20):
        report = nr.check_rule(rule, "gru", layers=1, lengths=[6], draws=500, rng=seed)
        assert report.verdict == "consistent with unbiased", (seed, report)


def test_signs_mixed_with_other_noise_are_not_taken_for_all_the_noise():
    own = np.random.default_rng(0)
    rule = altered(lambda k, g, _: g * own.choice([0.9, 1.1]) if k == "U_h" else g, UORO)
    report = nr.check_rule(rule, "elman", layers=1, lengths=[3], draws=200)
    assert report.verdict == "consistent with unbiased", report


@slow
def test_a_network_of_dead_relus_is_drawn_again():
    for seed in range(100):
        assert nr.check_rule("bptt", "elman:activation=relu", 3, lengths=[4], rng=seed)
