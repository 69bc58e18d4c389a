"""A user's class is known by what it does: edits are refused, and harmless changes are not."""

import shutil
import subprocess
import sys
import threading
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pytest
from stored.own import FOLDER, TRAINING, AnBkn, Leaky

import numrnn as nr
from numrnn._support.fingerprint import fingerprint
from numrnn.training import recognition

NOTEBOOK = """
import functools, numpy as np, numrnn as nr
CAP, DEEPEST, NAMES = 5e4, 900, {"a", "b", "c", "d"}
@functools.cache
def twice(n): return 2 * n
def squasher(gain):
    return lambda a: np.tanh(gain * a)
squash = squasher(1.0)
class Cell(nr.Cell):
    gates = ("n",)
    def __init__(self): self._leak = 0.9
    def start(self, state): return 0.25
    def step(self, a_n, h):
        "A leaky unit."
        n = squash(a_n) + 0 * (a_n > 200)
        new = np.clip(self._leak * h + n, -CAP, CAP)
        return {"h'": new}, lambda: {"h'": {"h": self._leak, "a_n": 1 - n * n}}
class Language(nr.tasks.CountedLanguage):
    alphabet = "Sab"
    def word(self, n): return "a" * n + "b" * twice(min(n, DEEPEST))
    def next_symbols(self, prefix):
        if "b" not in prefix:
            return "ab" if prefix else "a"
        return "b" if prefix.count("b") < twice(prefix.count("a")) or len(prefix) > 9e9 else "S"
class Rule(nr.rules.TBPTT):
    def estimate(self, episode):
        return {k: np.clip(g, -1e9, 1e9) for k, g in super().estimate(episode).items()}
class Optimizer(nr.training.Optimizer):
    def direction(self, g, memory):
        memory["t"] = np.array(memory.get("t", 0) + 1)
        return g * (1 if memory["t"] < 70000 else len(NAMES))
class Schedule(nr.training.Schedule):
    def factor(self, progress, validation_losses): return 1 if progress < 0.98 else 0.1
"""
CELL_EDITS = [
    ("_leak = 0.9", "_leak = 0.9001"), ("5e4", "4e4"), ("squasher(1.0)", "squasher(1.01)"),
    ("np.tanh(gain", "np.sin(gain"), ("0.25", "0.0"), ("0 * (a_n > 200)", "1 * (a_n > 200)"),
]  # fmt: skip
LANGUAGE_EDITS = [("2 * n", "3 * n"), ("900", "300"), ("9e9", "1000"), ('"ab" if', '"abS" if')]
TRAINING_EDITS = {
    "cell": ("1 - n * n", "1 - n"), "rule": ("-1e9, 1e9", "-50, 50"),
    "optimizer": ("70000", "1000"), "schedule": ("0.98", "0.97"),
}  # fmt: skip
HARMLESS = [
    ("class Cell", "# a comment\n\nclass Cell"), ("A leaky unit.", "Another docstring."),
    ("new = np", "# why\n        new = np"),
]  # fmt: skip


def notebook(old="", new=""):
    assert old in NOTEBOOK
    exec(NOTEBOOK.replace(old, new), names := {"__name__": "__main__"})
    kinds = {"task": "Language", "cell": "Cell", "rule": "Rule"}
    kinds |= {"optimizer": "Optimizer", "schedule": "Schedule"}
    return {kind: names[name]() for kind, name in kinds.items()}


def train(parts, path):
    return nr.train(**parts, checkpoint=path, epochs=2, max_n=3, progress=False)


def load(parts, path):
    return nr.load(path, parts["cell"], parts["task"])


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    train(notebook(), path := tmp_path_factory.mktemp("own") / "run.npz")
    return path


@pytest.fixture
def elsewhere(monkeypatch):
    """Another machine or Python, where only behaviour can be compared."""
    monkeypatch.setattr(recognition, "INSTALLATION", "another")


@pytest.mark.parametrize("edit", CELL_EDITS + LANGUAGE_EDITS, ids=str)
def test_a_model_is_not_loaded_into_an_edited_class(path, edit):
    with pytest.raises(ValueError, match="the cell Cell" if edit in CELL_EDITS else "the task"):
        load(notebook(*edit), path)


@pytest.mark.parametrize(
    "edit", [TRAINING_EDITS["cell"], ("np.tanh(gain * a)", "2 / (1 + np.exp(-2 * gain * a)) - 1")]
)
def test_a_mended_derivative_or_other_rounding_keeps_the_weights(path, edit):
    assert load(notebook(*edit), path).task.max_n == 3


@pytest.mark.parametrize("kind", TRAINING_EDITS)
def test_behaviour_alone_refuses_a_checkpoint(path, elsewhere, kind):
    with pytest.raises(ValueError, match=f"the {kind} .* other results"):
        train(notebook(*TRAINING_EDITS[kind]), path)


def test_code_refuses_an_edit_that_no_probe_reaches(path):
    with pytest.raises(ValueError, match=r"the optimizer, .* edited"):
        train(notebook("70000", "60000"), path)


def test_comments_and_docstrings_are_no_edit(path):
    assert {fingerprint(notebook(*edit)) for edit in HARMLESS} == {fingerprint(notebook())}
    assert train(notebook(*HARMLESS[1]), path).used["updates"] == 2


def test_every_edit_changes_the_fingerprint():
    edits = [("", ""), *CELL_EDITS, *LANGUAGE_EDITS, *TRAINING_EDITS.values()]
    for state in (True, False):
        assert len({fingerprint(notebook(*edit), state=state) for edit in edits}) == len(edits)


@pytest.mark.slow
def test_a_fingerprint_is_the_same_in_another_process_and_after_a_trip(tmp_path):
    import cloudpickle

    (tmp_path / "sent").write_bytes(cloudpickle.dumps(notebook("@functools.cache", "")))
    code = NOTEBOOK.replace("@functools.cache", "") + (
        "import pickle\nfrom numrnn._support.fingerprint import fingerprint as f\n"
        "print(f([Language(), Cell(), Rule(), Optimizer(), Schedule()]))\n"
        "print(f([*pickle.load(open('sent', 'rb')).values()]))"
    )
    said = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert said.split() == 2 * [fingerprint([*notebook("@functools.cache", "").values()])]


class Zoneout(Leaky):
    def __init__(self):
        self._leak, self._calls, self._rng = 0.5, 0, np.random.default_rng()

    def step(self, a_n, h):
        self._calls += 1
        return super().step(a_n * (self._rng.random(a_n.shape) > 0.01), h)


class Chaotic(Leaky):
    def step(self, a_n, h):
        return super().step(a_n, 9 * np.sin(h) * self.rounding())

    def rounding(self):
        return 1


class Fussy(Leaky):
    def __init__(self):
        self._leak, self._lock = 0.5, threading.Lock()

    def step(self, a_n, h):
        assert abs(a_n).max() < 100
        return super().step(a_n, h)


@pytest.mark.slow
@pytest.mark.parametrize("cell", [Zoneout, Fussy])
def test_an_awkward_cell_is_never_locked_out(tmp_path, cell):
    same = cell()
    for each in (same, same, cell()):
        nr.train("anbn", each, epochs=2, checkpoint=tmp_path / "run", progress=False)
    assert type(nr.load(tmp_path / "run", cell).cell) is cell


def test_chaos_does_not_turn_rounding_into_a_refusal(tmp_path, monkeypatch):
    nr.Model(Chaotic, 1, 1, 1).save(tmp_path / "m")
    monkeypatch.setattr(Chaotic, "rounding", lambda self: 1 + 4e-16)
    nr.load(tmp_path / "m", Chaotic)
    with pytest.raises(ValueError, match="other results"):
        nr.load(tmp_path / "m", Chaotic(0.6))


def test_a_subclass_of_a_built_in_language_is_a_users(tmp_path):
    class Shallow(nr.tasks.Dyck):
        _most = 10**6

        def targets(self, ids):
            legal = nr.tasks.Dyck(1).targets(ids)
            legal[..., 0] = np.cumsum(1 - 2 * ids, axis=1) < self._most
            return legal

    nr.Model("gru", task=Shallow(1), hidden=1).save(tmp_path / "m")
    nr.load(tmp_path / "m", task=Shallow(1))
    Shallow._most = 200
    with pytest.raises(ValueError, match="targets"):
        nr.load(tmp_path / "m", task=Shallow(1))


@pytest.mark.parametrize("name", ["without-behaviour", "with-behaviour"])
def test_stored_files_of_own_classes_open_and_resume(tmp_path, elsewhere, name):
    finished = nr.load(FOLDER / f"{name}.npz", Leaky, AnBkn)
    path = shutil.copy(FOLDER / f"{name}-checkpoint.npz", tmp_path)
    halfway = nr.load(path, Leaky, AnBkn).params["W_n"]
    resumed = nr.train(**TRAINING, checkpoint=path).model.params["W_n"]
    np.testing.assert_allclose(resumed, finished.params["W_n"], atol=1e-9)
    assert not np.allclose(halfway, resumed)
    with pytest.raises(ValueError, match="task"):
        nr.load(FOLDER / f"{name}.npz", Leaky, AnBkn(3))


class Private(AnBkn):
    def __init__(self, times):
        self.k = self._kept = times


@dataclass(frozen=True)
class Fields(AnBkn):
    k: int = 1


class Tabled(AnBkn):
    def __init__(self, k=1, max_n=10):
        super().__init__(k, max_n)
        self._words = [self.word(n + 1) for n in range(max_n)]

    def generate(self, name, data_seed):
        return self._words


class Cached(AnBkn):
    @cached_property
    def all_words(self):
        return [self.word(n + 1) for n in range(self.max_n)]

    def generate(self, name, data_seed):
        return self.all_words


@pytest.mark.parametrize("language", [AnBkn(3), Private(3), Fields(k=3), Tabled(3), Cached(3)])
@pytest.mark.parametrize("max_n", [2, 12])
def test_max_n_changes_nothing_else(language, max_n):
    before = language.words()
    task = nr.train(language, max_n=max_n, epochs=1, progress=False).model.task
    assert task.words() == ["a" * n + "bbb" * n for n in range(1, max_n + 1)]
    assert language.words() == before


def test_max_n_is_refused_where_it_cannot_be_followed():
    class Forgetful(Tabled):
        def __init__(self, times=1, max_n=10):
            super().__init__(times, max_n)

    with pytest.raises(ValueError, match="Give max_n=5 to Forgetful"):
        nr.train(Forgetful(3), max_n=5)
