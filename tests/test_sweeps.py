import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import numrnn as nr
from numrnn._support.fingerprint import fingerprint
from numrnn.cli import main

GRID = {"task": "anbn", "cell": ["lstm", "gru"], "hidden": [2, 3], "seeds": 2, "epochs": 20}


def sweep(grid, out, **options):
    return nr.sweep(grid, out, progress=False, **{"workers": 1} | options)


def weights(found):
    return [[p.tobytes() for p in nr.load(r["model"]).params.values()] for r in found.records]


def stored(out):
    return {path.name: path.stat().st_mtime_ns for path in Path(out, "runs").glob("*.json")}


def test_a_sweep_gives_what_train_gives_and_does_nothing_twice(tmp_path):
    found = sweep(GRID, tmp_path)
    alone = nr.train("anbn", "gru", hidden=3, seeds=2, epochs=20, progress=False)
    assert weights(found)[3] == [p.tobytes() for p in alone.model.params.values()]
    assert found.records[3]["scores"]["reach"] == alone.scores["reach"].tolist()
    with open(tmp_path / "results.csv", newline="", encoding="utf-8") as file:
        assert len(list(csv.DictReader(file))) == 8
    before = stored(tmp_path)
    assert sweep(GRID | {"cell": ["LSTM", nr.cells.GRU]}, tmp_path).failed == []
    assert stored(tmp_path) == before


@pytest.mark.parametrize(
    "change",
    [{"rate": 0.5}, {"seeds": 3}, {"data_seed": 1}, {"rule": "tbptt:window=3"}, {"max_n": 4},
     {"optimizer": "adam:beta1=0.5"}, {"task": "anbncn"}, {"dtype": "float64"}],
    ids=str,
)  # fmt: skip
def test_other_settings_are_another_run(tmp_path, change):
    point = {"task": "anbn", "rule": "tbptt", "seeds": 2, "epochs": 2}
    sweep([point, point | change], tmp_path)
    assert len(stored(tmp_path)) == 2


def test_an_edited_file_is_another_run(tmp_path):
    for text in ("abc " * 100, "acb " * 100):
        (tmp_path / "text.txt").write_text(text)
        assert not sweep({"task": tmp_path / "text.txt", "epochs": 1}, tmp_path).failed
    assert len(stored(tmp_path)) == 2


SOURCE = """
import numrnn as nr, numpy as np, helpers
LEAK = 0.5
def squash(a, gain=1.0):
    return helpers.inner(gain * a)
class Base(nr.Cell):
    gates = ("n",)
    table = np.array([1.0, 2.0])
    def start(self, state):
        return 0.25
class Mine(Base):
    def step(self, a_n, h):
        n = squash(a_n)
        return {"h'": LEAK * h + n}, lambda: {"h'": {"h": LEAK, "a_n": 1 - n**2}}
"""


def notebook_cell(source, inner="np.tanh(a)"):
    helpers = sys.modules["helpers"] = type(sys)("helpers")
    exec(f"import numpy as np\ndef inner(a): return {inner}", vars(helpers))
    names = {"__name__": "__main__"}
    exec(source, names)
    del sys.modules["helpers"]
    return names["Mine"]()


@pytest.mark.parametrize(
    ("old", "new"),
    [("LEAK = 0.5", "LEAK = 0.6"), ("gain=1.0", "gain=2.0"), ("gain * a", "gain + a"),
     ("n**2", "n**3"), ("0.25", "0.75"), ("2.0]", "3.0]"), ("h + n", "h - n")],
)  # fmt: skip
def test_any_edit_to_a_users_code_changes_its_fingerprint(old, new):
    original = fingerprint(notebook_cell(SOURCE))
    assert fingerprint(notebook_cell("# a comment\n" + SOURCE)) == original
    assert fingerprint(notebook_cell(SOURCE.replace(old, new))) != original
    assert fingerprint(notebook_cell(SOURCE, inner="np.sin(a)")) != original


def test_an_edited_cell_is_trained_again_and_a_checkpoint_is_refused(tmp_path):
    cells = [notebook_cell(source) for source in (SOURCE, SOURCE, SOURCE.replace("0.5", "0.9"))]
    for cell, runs in zip(cells, [1, 1, 2]):
        sweep({"task": "anbn", "cell": cell, "epochs": 2}, tmp_path)
        assert len(stored(tmp_path)) == runs
    settings = {"epochs": 2, "checkpoint": tmp_path / "c.npz", "progress": False}
    nr.train("anbn", cells[0], **settings)
    with pytest.raises(ValueError, match="code"):
        nr.train("anbn", cells[2], **settings)


EDITING = """
import dataclasses, importlib, pathlib, sys, numpy as np, numrnn as nr
sys.dont_write_bytecode = True
def edit(number): pathlib.Path("mine.py").write_text(f"def m(run): return dict(x={number})")
def x(measure, cell="lstm"):
    grid = {"task": "anbn", "cell": cell, "epochs": 1, "hidden": [2, 3]}
    record = nr.sweep(grid, "out", workers=2, measure=measure, progress=False).records[0]
    return record.get("error") or record["scores"]["x"][0]
def late(run):
    from mine import m
    return m(run)

edit(1); import mine
assert x(mine.m) == x(late) == 1
edit(22)
assert "import it again" in x(mine.m, "gru")
importlib.reload(mine)
assert x(mine.m) == x(late) == 22

START, rng = 0.25, np.random.default_rng(0)
@dataclasses.dataclass(frozen=True)
class Mine(nr.cells.MILSTM):
    gain: float = 1.0
    vectors, gates = (), nr.cells.LSTM.gates
    def start(self, state): return START + 0 * (rng is None) + super().start(state)
start = lambda run: {"x": run.model.cell.start("h")}
assert x(start, Mine(2.0)) == 0.25
class Slotted:
    __slots__ = ("x",)
assert x(lambda run: {"x": len([Slotted()])}) == 1
START, model = 0.5, "an unrelated name"
assert Mine().start("h") == x(start, Mine(2.0)) == 0.5
"""


@pytest.mark.slow
def test_workers_never_run_stale_code_and_leave_a_notebooks_classes_alone(tmp_path):
    subprocess.run([sys.executable, "-B", "-c", EDITING], cwd=tmp_path, check=True)


@pytest.mark.slow
def test_failures_are_recorded_and_the_rest_go_on(tmp_path):
    class Broken(nr.rules.BPTT):
        def estimate(self, episode):
            raise RuntimeError("=oops")

    class Fatal(nr.rules.BPTT):
        def estimate(self, episode):
            os._exit(1)

    grid = {"task": "anbn", "epochs": 2, "rule": [Fatal, Broken, "bptt"]}
    found = sweep(grid, tmp_path, workers=2)
    assert ["error" in record for record in found.records] == [True, True, False]
    assert "RuntimeError: =oops" in repr(found)
    mixed = {"task": "anbn", "epochs": 2, "cell": ["lstm", "gru"], "recipe": ["exact", "tuned"]}
    assert [r["point"]["cell"] for r in sweep(mixed, tmp_path).failed] == ["gru"]


@pytest.mark.parametrize(
    ("grid", "message"),
    [(GRID | {"cell": ["lstm", "gur"]}, "Did you mean 'gru'"), (GRID | {"hiden": 2}, "'hidden'"),
     ({"cell": "lstm"}, "needs a task"), (GRID | {"rate": []}, "at least one"), ("anbn", "a dict")],
)  # fmt: skip
def test_a_slip_is_refused_before_any_run(tmp_path, grid, message):
    with pytest.raises(ValueError, match=message):
        sweep(grid, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_killed_sweep_resumes_to_the_same_results(tmp_path, capsys):
    command = ["sweep", "anbn", "--cell", "lstm", "gru", "--hidden", "2", "3"]
    command += ["--epochs=250", "--seeds=2", "--rule=uoro"]
    killed, whole = tmp_path / "killed", tmp_path / "whole"
    process = subprocess.Popen(
        [sys.executable, "-m", "numrnn", *command, "--workers=1", f"--out={killed}"]
    )
    while not stored(killed) and process.poll() is None:
        time.sleep(0.01)
    process.kill()
    process.wait()
    kept = stored(killed)
    assert 0 < len(kept) < 4
    found = []
    for out in (killed, whole):
        assert main([*command, "--workers=2", f"--out={out}", "--json"]) == 0
        found.append(weights(nr.training.Sweep(json.loads(capsys.readouterr().out))))
    assert kept.items() <= stored(killed).items()
    assert found[0] == found[1]
    assert (killed / "results.csv").read_bytes() == (whole / "results.csv").read_bytes()


@pytest.mark.slow
def test_dask_gives_the_same_results(tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        remote = sweep(GRID, tmp_path / "dask", workers=None, scheduler=cluster.scheduler_address)
    assert weights(remote) == weights(sweep(GRID, tmp_path / "local"))


@pytest.mark.parametrize("text", ["=1+1", "+a", "-a", "@a", " =a", "\t=a"])
def test_no_text_becomes_a_formula(tmp_path, text):
    nr._support.files.write_csv(tmp_path / "t.csv", [[text, -1.5, np.float32(-2), "a=b"]])
    with open(tmp_path / "t.csv", newline="", encoding="utf-8") as file:
        assert next(csv.reader(file)) == [f"'{text}", "-1.5", "-2.0", "a=b"]
