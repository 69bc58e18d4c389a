"""A sweep's folder loses no result, and never gives a stale one."""

import csv
from pathlib import Path

import pytest
from stored.own import Leaky

import numrnn as nr
from numrnn.training.trainer import Trainer

POINT = {"task": "anbn", "epochs": 2, "max_n": 2}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sweep(measure=lambda run: {"x": -1.5}, **grid):
    return nr.sweep(POINT | grid, "out", workers=1, measure=measure, progress=False)


def column(name, file="results.csv"):
    with open(Path("out", file), newline="", encoding="utf-8-sig") as table:
        return [row[name] for row in csv.DictReader(table)]


def test_sweeps_share_one_table():
    sweep(cell="lstm")
    sweep(cell=["gru", "elman"], hidden=2)
    before = Path("out/results.csv").read_bytes()
    sweep(cell=["gru", "elman"], hidden=2)
    assert Path("out/results.csv").read_bytes() == before
    assert (column("cell"), column("hidden")) == (["lstm", "gru", "elman"], ["", "2", "2"])
    assert column("x") == ["-1.5"] * 3
    assert len(list(Path("out").glob("*.csv"))) == 1


def test_other_scores_for_the_same_point_keep_the_old_table():
    for x in (1, 2, 3):
        sweep(lambda run, x=x: {"x": x})
    files = "results-1.csv", "results-2.csv", "results.csv"
    assert [column("x", file) for file in files] == [["1.0"], ["2.0"], ["3.0"]]


@pytest.mark.parametrize("contents", [b"", b"my,notes\n", b"\xff\xfe", b"task;seed;error\n"])
def test_a_foreign_table_is_kept(contents):
    Path("out").mkdir()
    Path("out/results.csv").write_bytes(contents)
    sweep()
    assert (Path("out/results-1.csv").read_bytes(), column("x")) == (contents, ["-1.5"])


def test_a_failed_measure_keeps_the_model_and_a_mended_one_needs_no_training(monkeypatch):
    [record] = sweep(lambda run: 1 / 0).failed
    bias = nr.load(record["model"]).params["b_out"][0]
    monkeypatch.setattr(Trainer, "update", None)
    found = sweep(lambda run: {"b": run.model.params["b_out"][0], "n": len(run.history["loss"])})
    assert found.records[0]["scores"] == {"b": [bias], "n": [2]}
    assert column("error") == [""]


def test_a_file_that_a_measure_reads_is_followed():
    for x in (1, 2):
        Path("x").write_text(str(x))
        found = sweep(lambda run: {"x": int(Path("x").read_text())})
        assert found.records[0]["scores"] == {"x": [x]}


def test_a_file_that_a_language_reads_is_followed():
    class Listed(nr.tasks.AnBn):
        def generate(self, name, data_seed):
            return Path("words").read_text().split()

    for words in ("ab", "ab aaabbb"):
        Path("words").write_text(words)
        found = sweep(lambda run: {"n": run.history["loss"][-1]}, task=Listed)
        alone = nr.train(**POINT | {"task": Listed}, progress=False)
        assert found.records[0]["scores"]["n"] == [alone.history["loss"][-1]]


@pytest.mark.slow
def test_private_options_are_other_runs_with_other_labels():
    found = sweep(cell=[Leaky(0.5), Leaky(0.9)])
    assert column("cell") == ["Leaky:_leak=0.5", "Leaky:_leak=0.9"]
    assert found.records[0]["model"] != found.records[1]["model"]
