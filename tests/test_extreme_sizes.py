"""Verdicts and memory where gradients, ensembles or words are very large or very small."""

import platform
import subprocess
import sys

import numpy as np
import pytest

import numrnn as nr
from numrnn._support import limits


@pytest.mark.parametrize(
    "base", [nr.rules.BPTT, pytest.param(nr.rules.UORO, marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("limit", [5, 1000])
def test_a_rule_that_clips_is_biased(base, limit):
    class Changed(base):
        def estimate(self, episode):
            return {k: np.clip(g, -limit, limit) for k, g in super().estimate(episode).items()}

    assert nr.check_rule(Changed, layers=1).verdict == "biased"


def test_a_rule_that_drops_small_entries_is_biased():
    class Sparse(nr.rules.BPTT):
        def estimate(self, episode):
            return {name: g * (abs(g) > 1e-8) for name, g in super().estimate(episode).items()}

    assert nr.check_rule(Sparse, layers=1).verdict == "biased"


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(limits, "available_bytes", lambda: 10**8)


@pytest.mark.parametrize("call", [nr.evaluate, nr.accuracy, lambda m, words: m.accepts(*words)])
def test_scoring_many_deep_stacks_gets_an_estimate(little_memory, call):
    model = nr.Model("stack-rnn", task="dyck2", hidden=2, seeds=300)
    with pytest.raises(MemoryError, match="would need about"):
        call(model, ["(" * 5000 + ")" * 5000])


def test_a_wide_batch_gets_an_estimate(little_memory):
    model = nr.Model("lstm", inputs=1, hidden=200, outputs=1)
    with pytest.raises(MemoryError, match="would need about"):
        model.predict(np.zeros((50_000, 2, 1)))


@pytest.mark.parametrize("task", ["dyck1", "shuffle6"])
def test_long_words_get_an_estimate(little_memory, task):
    with pytest.raises(MemoryError, match="would need about"):
        nr.get_task(task).long_words(10**8)


@pytest.mark.parametrize("task", ["dyck1", "anbn"])
def test_long_words_have_a_limit(task):
    with pytest.raises(ValueError, match="at most"):
        nr.get_task(task).long_words(10**12)


def test_deep_words_get_an_estimate(little_memory):
    with pytest.raises(MemoryError, match="would need about"):
        nr.get_task("dyck30").deep_words(10**7)


WIDE_GRADIENT = """
import sys, numpy as np, psutil, numrnn as nr
memory = nr.Memory() if sys.argv[1] == "sab" else None
before = psutil.Process().memory_info().rss
model = nr.Model("lstm", inputs=2, hidden=128, outputs=2, memory=memory)
nr.gradient(model, nr.Batch(np.zeros((200, 200, 2)), np.zeros((200, 200, 2))), sys.argv[1])
del model
print(psutil.Process().memory_info().rss - before)
"""


@pytest.mark.slow
@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="allocators differ")
@pytest.mark.parametrize("rule", ["bptt", "dtp", "sab"])
def test_a_wide_gradient_gives_its_memory_back(rule):
    kept = subprocess.check_output([sys.executable, "-c", WIDE_GRADIENT, rule])
    assert int(kept) < 10**8
