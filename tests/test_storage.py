import numpy as np
import pytest

import numrnn as nr
from numrnn.model import storage


@pytest.fixture
def saved(tmp_path, counter):
    counter.save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


@pytest.mark.parametrize(
    "settings",
    [
        {
            "cell": "mi-rnn:activation=relu,bare=true",
            "task": "shuffle3:crossing=false",
            "seeds": [4, 2],
        },
        {
            "cell": "peephole-lstm",
            "task": "anbncn:max_n=40",
            "layers": 2,
            "seed": 5,
            "dtype": "float64",
        },
        {"cell": "gru", "inputs": 3, "outputs": 5, "loss": "cross-entropy", "seeds": 1},
    ],
)
def test_a_model_comes_back_whole(tmp_path, settings):
    model = nr.Model(hidden=3, **settings)
    model.save(tmp_path / "no-suffix")
    loaded = nr.load(tmp_path / "no-suffix")
    assert (repr(loaded), loaded.task, loaded.loss) == (repr(model), model.task, model.loss)
    for name, p in model.params.items():
        np.testing.assert_array_equal(loaded.params[name], p, strict=True)


def test_an_existing_file_is_replaced_only_on_request(saved):
    other = nr.Model("gru", 1, 1, 1)
    with pytest.raises(FileExistsError, match="overwrite"):
        other.save(saved)
    assert nr.load(saved).alphabet == "()"
    other.save(saved, overwrite=True)
    assert nr.load(saved).alphabet is None


def test_a_failed_write_leaves_the_old_file(saved, counter, monkeypatch):
    def interrupted(file, **arrays):
        file.write(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(np, "savez", interrupted)
    with pytest.raises(KeyboardInterrupt):
        counter.save(saved, overwrite=True)
    assert list(saved.parent.iterdir()) == [saved]
    assert nr.load(saved).accepts("()")


def test_a_file_cut_anywhere_is_refused_by_name(saved):
    whole = saved.read_bytes()
    for size in range(0, len(whole), 97):
        saved.write_bytes(whole[:size])
        with pytest.raises(ValueError, match=r"model\.npz is not a numrnn model"):
            nr.load(saved)


@pytest.mark.parametrize("arrays", [{"x": np.zeros(3)}, {"numrnn": np.array([print], object)}])
def test_foreign_and_pickled_files_are_refused(saved, arrays):
    np.savez(saved, **arrays)
    with pytest.raises(ValueError, match="not a numrnn model"):
        nr.load(saved)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "format 99.*Upgrade"),
        ({"hidden": 10**9}, "at most"),
        ({"cell": "gru"}, "do not match"),
    ],
)
def test_a_header_that_does_not_fit_is_refused(saved, change, message):
    header, arrays = storage.read_archive(saved)
    storage.write_archive(saved, header | change, arrays)
    with pytest.raises(ValueError, match=message):
        nr.load(saved)


def test_a_users_cell_must_come_back_with_the_same_settings(tmp_path):
    class Own(nr.cells.LSTM):
        def __init__(self, leak=0.5):
            self.leak = leak

    nr.Model(Own(0.9), 1, 1, 1).save(tmp_path / "own.npz")
    assert nr.load(tmp_path / "own.npz", cell=Own(0.9)).cell.leak == 0.9
    with pytest.raises(ValueError, match=r"Own:leak=0\.9"):
        nr.load(tmp_path / "own.npz", cell=Own)


def test_a_users_cell_is_never_taken_for_a_built_in_one(tmp_path):
    class LSTM(nr.cells.LSTM):
        pass

    nr.Model(LSTM, 1, 1, 1).save(tmp_path / "own.npz")
    with pytest.raises(ValueError, match="cell="):
        nr.load(tmp_path / "own.npz")


def test_a_file_remembers_that_its_strings_were_a_users(tmp_path):
    mine = nr.get_task("dyck1").words("253-512")[:10]
    nr.Model("gru", task=nr.get_task("dyck1").with_words(mine), hidden=1).save(tmp_path / "m")
    task = nr.load(tmp_path / "m").task
    assert task.words("253-512") and not set(task.words("253-512")) & set(mine)
    with pytest.raises(ValueError, match="your own strings"):
        task.words("train")
    assert not nr.get_task("dyck1").own_digests
