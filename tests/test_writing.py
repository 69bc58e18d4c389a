"""Outputs are written whole or not at all, and a failure to write loses no result."""

import errno
import io
import json
import os
import shutil
import sys
import time
from pathlib import Path

import pytest
from matplotlib.animation import PillowWriter
from matplotlib.figure import Figure
from PIL import Image

import numrnn as nr
from numrnn import experiments
from numrnn._support import files
from numrnn.cli import main
from numrnn.plots.saving import save_picture

FIGURES = Path(__file__).parents[1] / "figures"
posix = pytest.mark.skipif(os.name != "posix", reason="links, modes and pipes")
WRITERS = {
    "a.txt": lambda path: files.write_text(path, "new"),
    "a.csv": lambda path: files.write_csv(path, [["new"]]),
    "a.png": lambda path: save_picture(Figure((1, 1)), path),
    "a.npz": lambda path: nr.Model("elman", 1, 1, 1).save(path, overwrite=True),
}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(time, "sleep", lambda _: None)


def fail(monkeypatch, name, code, times=1000, only=""):
    """Make a function of os fail so many times, when its last argument ends in ``only``."""
    real, left = getattr(os, name), [times]

    def failing(*arguments):
        if left[0] and str(arguments[-1]).endswith(only):
            left[0] -= 1
            raise OSError(code, os.strerror(code))
        return real(*arguments)

    monkeypatch.setattr(os, name, failing)


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("call", ["replace", "fsync"])
def test_a_brief_lock_is_waited_out(monkeypatch, name, call):
    Path(name).write_bytes(b"old")
    fail(monkeypatch, call, errno.EACCES, times=6)
    WRITERS[name](name)
    assert list(contents()) == [name]
    assert contents()[name] != b"old"


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(("call", "code"), [("replace", errno.EACCES), ("fsync", errno.ENOSPC)])
def test_a_failed_write_names_the_file_and_leaves_the_old_one(monkeypatch, name, call, code):
    Path(name).write_bytes(b"old")
    fail(monkeypatch, call, code)
    with pytest.raises(OSError, match=f"^Cannot write {name}: {os.strerror(code)}") as caught:
        WRITERS[name](name)
    assert caught.value.errno == code
    assert contents() == {name: b"old"}


def test_an_interrupted_film_leaves_the_old_one(monkeypatch, counter):
    grab = PillowWriter.grab_frame

    def once(writer):
        grab(writer)
        raise KeyboardInterrupt

    Path("a.gif").write_bytes(b"old")
    monkeypatch.setattr(PillowWriter, "grab_frame", once)
    with pytest.raises(KeyboardInterrupt):
        nr.plots.animate({"counter": counter}, "()", "a.gif")
    assert contents() == {"a.gif": b"old"}


@posix
def test_links_modes_and_long_names_survive():
    real = Path("r" * 255)
    real.write_bytes(b"old")
    real.chmod(0o640)
    Path("link").symlink_to(real)
    files.check_destination("link")
    files.write_text("link", "new")
    assert Path("link").is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o640)


@posix
@pytest.mark.parametrize("path", ["", "new/", "x" * 300, "file/x", "pipe", "dangling", "loop"])
def test_a_hopeless_path_is_found_before_training(monkeypatch, capsys, path):
    Path("file").touch()
    os.mkfifo("pipe")
    os.symlink("nowhere/x", "dangling")
    os.symlink("loop", "loop")
    monkeypatch.setattr(nr, "train", lambda **_: pytest.fail("it trained"))
    assert main(["train", "anbn", "--out", path, "--overwrite"]) == 2
    assert path.rstrip("/") in capsys.readouterr().err
    assert sorted(os.listdir()) == ["dangling", "file", "loop", "pipe"]


@pytest.mark.parametrize("taken", ["drift.csv", "drift.settings.csv", "drift.png"])
def test_an_experiment_checks_its_files_before_its_runs(monkeypatch, taken):
    Path(taken).mkdir()
    monkeypatch.setattr(experiments.reproduction, "run_points", lambda *_: pytest.fail("it ran"))
    with pytest.raises(IsADirectoryError, match=taken):
        experiments.reproduce("drift", ".")


def test_a_failed_save_shows_the_scores_and_keeps_the_training(monkeypatch, capsys):
    fail(monkeypatch, "replace", errno.ENOSPC, times=1, only="m.npz")
    command = ["train", "anbn", "--epochs", "5", "--out", "m.npz", "--json"]
    assert main(command) == 2
    first = capsys.readouterr()
    assert json.loads(first.out)["scores"][0]["name"] == "train"
    assert "Cannot write m.npz: " in first.err
    assert "saved in m.npz.checkpoint" in first.err
    assert main(command) == 0
    assert (capsys.readouterr().out, os.listdir()) == (first.out, ["m.npz"])


def test_a_model_whose_folder_has_gone_is_saved_elsewhere(monkeypatch, capsys):
    def train_and_lose_the_folder(real=nr.train, **keywords):
        run = real(**keywords)
        shutil.rmtree("folder")
        return run

    os.mkdir("folder")
    monkeypatch.setattr(nr, "train", train_and_lose_the_folder)
    assert main(["train", "anbn", "--epochs", "5", "--out", "folder/m.npz"]) == 2
    said = capsys.readouterr()
    assert "reach" in said.out
    assert nr.load(said.err.rpartition("saved in ")[2].strip()).task.name == "anbn"


def test_each_model_has_a_picture_of_its_own(monkeypatch, counter):
    monkeypatch.setattr(nr.plots, "sheet", lambda *_: Figure((1, 1)))
    models = ["lr0.1", "lr0.3", "lr0.5.npz", "m.npz", "m.npz.checkpoint", "x.png"]
    for name in models:
        counter.save(name)
        assert main(["plot", name]) == 0
    assert main(["plot", "x.png", "--out", "./x.png"]) == 2
    pictures = ["lr0.1", "lr0.3", "lr0.5", "m", "m.npz.checkpoint", "x.png"]
    assert set(os.listdir()) == {*models, *(f"{name}.png" for name in pictures)}
    assert nr.load("x.png").hidden == 1


@pytest.mark.slow
def test_the_demo_writes_all_that_it_can(monkeypatch, capsys):
    fail(monkeypatch, "replace", errno.ENOSPC, only="gru.npz")
    assert main(["demo", "--seeds", "1", "--epochs", "5", "--models", "."]) == 2
    said = capsys.readouterr()
    assert "GRU counts to" in said.out
    assert "Cannot write gru.npz" in said.err
    assert sorted(os.listdir()) == ["demo.png", "exact-lstm.npz", "lstm.npz"]


@pytest.mark.slow
def test_a_film_has_a_frame_for_each_step(counter):
    nr.plots.animate({"counter": counter}, "()", "a.gif")
    with Image.open("a.gif") as film:
        assert (film.format, film.n_frames, os.listdir()) == ("GIF", 2, ["a.gif"])


def test_an_experiment_that_cannot_be_saved_still_shows_its_table(monkeypatch):
    shutil.copy(FIGURES / "stack.csv", ".")
    table = repr(experiments.redraw("stack", ".").tables[0])
    before = contents()
    fail(monkeypatch, "fsync", errno.ENOSPC)
    with pytest.raises(OSError, match=r"Cannot write stack\.md") as caught:
        experiments.redraw("stack", ".")
    assert table in str(caught.value)
    assert contents() == before


@pytest.mark.parametrize("text", ["", "run;score\n0;train\n", "run,score,seed 0\n0,train,x\n"])
def test_damaged_numbers_are_named(text):
    Path("stack.csv").write_text(text)
    with pytest.raises(ValueError, match=r"stack\.csv is not as numrnn wrote it"):
        experiments.redraw("stack", ".")


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437"])
def test_redirected_output_and_errors_keep_their_letters(monkeypatch, encoding):
    model = nr.Model("lstm", task=nr.tasks.Text("letters", "αж天"), hidden=2)
    model.save("m.npz")
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding) for _ in range(2))
    monkeypatch.setattr(sys, "stdout", out)
    monkeypatch.setattr(sys, "stderr", err)
    assert main(["sample", "m.npz", "--prompt", "α", "--length", "20", "--rng", "0"]) == 0
    assert main(["eval", "天.npz"]) == 2
    err.flush()
    assert out.buffer.getvalue().decode().strip() == model.sample("α", 20, rng=0)
    assert "天.npz" in err.buffer.getvalue().decode()
