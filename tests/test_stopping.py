"""However training or a sweep is stopped, the work is kept, and the last line says where."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

import numrnn as nr
from numrnn.cli import main
from numrnn.model import storage
from numrnn.training import checkpoint, feeds, run
from numrnn.training.trainer import Trainer

SETTINGS = {"task": "anbn", "rule": "uoro", "epochs": 12, "max_n": 3, "progress": False}
posix = pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without a signal")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextlib.contextmanager
def during(owner, name, call, action):
    """Do something at the start of one call of a function."""
    usual, calls = getattr(owner, name), []

    def disturbed(*args, **options):
        calls.append(None)
        if len(calls) == call:
            action()
        return usual(*args, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, disturbed)
        yield


def press(times=1, number=signal.SIGINT):
    return lambda: [signal.raise_signal(number) for _ in range(times)]


def named_last(capsys):
    return Path(capsys.readouterr().err.splitlines()[-1].partition("saved in ")[2])


def assert_resumes(path):
    resumed, unbroken = nr.train(**SETTINGS, checkpoint=path), nr.train(**SETTINGS)
    np.testing.assert_array_equal(resumed.model.params["W_g"], unbroken.model.params["W_g"])
    np.testing.assert_array_equal(resumed.history["loss"], unbroken.history["loss"])


@pytest.mark.parametrize("times", [1, 2])
@pytest.mark.parametrize(
    "place", [(nr.Updater, "update", 5), (feeds.Strings, "validation_loss", 12)], ids=str
)
def test_any_number_of_presses_anywhere_resumes_exactly(capsys, place, times):
    with during(*place, press(times)), pytest.raises(KeyboardInterrupt) as stop:
        nr.train(**SETTINGS | {"progress": True})
    path = named_last(capsys)
    assert str(stop.value).endswith(path.name)
    assert_resumes(path)


def test_the_first_press_is_answered_before_the_update_ends(capsys):
    def press_and_listen():
        press()()
        assert "Stopping" in capsys.readouterr().err

    with during(Trainer, "update", 3, press_and_listen), pytest.raises(KeyboardInterrupt):
        nr.train(**SETTINGS)


def test_presses_do_not_break_into_the_save(capsys):
    saving = during(storage, "write_archive", 1, press(3))
    with during(Trainer, "update", 3, press()), saving, pytest.raises(KeyboardInterrupt):
        nr.train(**SETTINGS, checkpoint="run")
    assert named_last(capsys) == Path("run")
    assert (
        storage.read_archive("run")[0]["training"]["state"]["dict"]["used"]["dict"]["updates"] == 3
    )


def test_a_stop_with_nothing_to_save_says_so():
    with during(Trainer, "update", 1, press(2)), pytest.raises(KeyboardInterrupt, match="nothing"):
        nr.train(**SETTINGS)
    assert not os.listdir()


def test_sigterm_saves_and_ends_the_program(capsys):
    with during(Trainer, "update", 3, press(1, signal.SIGTERM)), pytest.raises(SystemExit) as end:
        nr.train(**SETTINGS)
    assert (end.value.code, signal.getsignal(signal.SIGTERM)) == (143, signal.SIG_DFL)
    assert_resumes(named_last(capsys))


def test_a_stop_during_scoring_keeps_the_model(capsys):
    with during(run, "evaluate", 1, press()):
        assert main(["train", "anbn", "--epochs=3"]) == 130
    trained = nr.train("anbn", epochs=3, progress=False).model
    np.testing.assert_array_equal(nr.load(named_last(capsys)).params["U_f"], trained.params["U_f"])


@pytest.fixture
def full_disk(monkeypatch):
    """The file "run" cannot be written."""
    write = storage.write_archive

    def failing(path, *contents):
        if path == "run":
            raise OSError(28, "No space left on device")
        write(path, *contents)

    monkeypatch.setattr(storage, "write_archive", failing)
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)


@pytest.mark.filterwarnings("ignore:Could not save")
def test_a_checkpoint_that_cannot_be_written_loses_nothing(full_disk, capsys):
    with pytest.warns(UserWarning, match="in run: .*No space"):
        assert nr.train(**SETTINGS, checkpoint="run").used["updates"] == 12
    with during(Trainer, "update", 3, press()), pytest.raises(KeyboardInterrupt):
        nr.train(**SETTINGS, checkpoint="run")
    assert_resumes(named_last(capsys))


SWEEP = """
import os, pathlib, signal, time, numrnn as nr
signal.signal(signal.SIGINT, signal.default_int_handler)
def measure(run):
    pathlib.Path(f"{os.getpid()}.busy").touch()
    time.sleep(600)
nr.sweep({"task": "anbn", "epochs": 1, "hidden": range(1, 9)}, "out", workers=2, measure=measure)
"""


@posix
@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_killed_sweep_leaves_no_workers(name):
    with open("said", "w") as said:
        parent = psutil.Popen([sys.executable, "-c", SWEEP], stderr=said, stdin=subprocess.DEVNULL)
    while len(list(Path().glob("*.busy"))) < 2 and parent.poll() is None:
        time.sleep(0.05)
    family = [parent, *parent.children(recursive=True)]
    parent.send_signal(getattr(signal, name))

    def is_alive(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    for _ in range(300):
        if not (left := [*filter(is_alive, family)]):
            break
        time.sleep(0.1)
    for process in left:
        process.kill()
    parent.wait()
    assert len(family) >= 3 and not left
    assert [nr.load(path).task.name for path in Path("out/runs").glob("*.npz")] == ["anbn"] * 2
    assert name == "SIGKILL" or Path("said").read_text(errors="replace").endswith("saved in out\n")
