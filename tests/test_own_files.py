import io
import json

import matplotlib.pyplot as plt
import numpy as np
import pytest

import numrnn as nr
from numrnn.cli import main
from numrnn.training.feeds import Strings

WORDS = nr.get_task("dyck1").sample(200, 2, 40, rng=5)
CLEAN = "\n".join(WORDS) + "\n"
SAVED_AS = {
    "windows": lambda text: text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "mark": lambda text: "\ufeff" + text,
    "no last newline": lambda text: text[:-1],
    "all three": lambda text: "\ufeff" + text[:-1].replace("\n", "\r\n"),
}
UNTIDY = {
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "spaces": lambda text: text.replace("\n", " \t\n"),
}


def written(folder, text, name="file.txt"):
    (folder / name).write_bytes(text.encode())
    return str(folder / name)


@pytest.mark.parametrize("way", SAVED_AS | UNTIDY)
def test_how_strings_were_saved_changes_nothing(tmp_path, way):
    path = written(tmp_path, (SAVED_AS | UNTIDY)[way](CLEAN))
    assert nr.get_task("dyck1", path).own_words == tuple(WORDS)


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("chunk", [1, 7, 4096])
def test_how_a_text_was_saved_changes_nothing(tmp_path, way, chunk, monkeypatch):
    monkeypatch.setattr("numrnn.tasks.files.CHARACTERS_PER_CHUNK", chunk)
    text = "One fish,\n\n\ntwo fish. \n" * 10
    corpus = nr.get_task(written(tmp_path, SAVED_AS[way](text)))
    assert "".join(map(corpus.text, corpus.ids)) == text[:-1]


@pytest.mark.slow
def test_a_small_file_trains_as_well_as_generated_words(tmp_path, capsys):
    path, out = written(tmp_path, CLEAN), str(tmp_path / "m.npz")
    assert (
        main(["train", "dyck1", "--data", path, "--recipe", "exact", "--out", out, "--json"]) == 0
    )
    scores = {
        each["name"]: each["median"] for each in json.loads(capsys.readouterr().out)["scores"]
    }
    assert scores["train"] == scores["validation"] == scores["253-512"] == 1
    assert nr.prove(nr.load(out))
    assert main(["eval", out, path]) == 0
    assert "100.00%" in capsys.readouterr().out


def test_own_words_never_reach_a_test_set(tmp_path):
    task = nr.get_task("dyck1", written(tmp_path, CLEAN * 2))
    train, validation, test = (set(task.words(name)) for name in ("train", "validation", "2-50"))
    assert (len(train), len(validation)) == (180, 20)
    assert train | validation == set(WORDS)
    assert not test & set(WORDS)
    assert len(nr.get_task("dyck1").words()) == 10_000


def test_every_word_is_dealt_once_with_its_own_targets():
    rng = np.random.default_rng(0)
    for name in ("dyck2", "shuffle2", "anbncn"):
        plain = nr.get_task(name)
        lengths = [*rng.integers(6, 60, 12), 3000]
        task = plain.with_words([w for n in lengths for w in plain.long_words(int(n)).values()])
        feed = Strings(task, nr.Recipe(batch_size=int(rng.integers(2, 9))), 0)
        seen = []
        for batch in (feed.batch(k, 1) for k in range(feed.per_epoch)):
            for one in (batch[k] for k in range(len(batch))):
                seen.append("".join(task.alphabet[k] for k in one.inputs[0]).removeprefix("S"))
                np.testing.assert_array_equal(one.targets, plain.batch(seen[-1]).targets)
        assert sorted(seen) == sorted(task.words())


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("()\n\n(x)\n", ["dyck1", "--data"], "line 3: Symbol 'x' at column 2"),
        ("()\n\n())(\n", ["dyck1", "--data"], "line 3: ())( is not a word of dyck1"),
        ("()\n([)]\n", ["dyck2", "--data"], "line 2: ([)] is not a word of dyck2"),
        (" \n", ["dyck1", "--data"], "holds no strings"),
        (CLEAN, [], "train dyck1 --data"),
        ("ab\n", ["anbn", "--max-n", "3", "--data"], "max_n does not apply"),
        ("ab\n", ["copy", "--data"], "takes no data"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_named_with_its_place(tmp_path, capsys, text, arguments, message):
    assert main(["train", *arguments, written(tmp_path, text)]) == 2
    assert message in capsys.readouterr().err


class Awkward(nr.tasks.CountedLanguage):
    alphabet, name = "S$<", "$\\oops{$ <b>&"

    def word(self, n):
        return "$" * n + "<" * n

    def counters(self):
        return nr.tasks.Counters([self.name], [[0], [1], [-1]], nr.tasks.AnBn().counters().legal)


@pytest.mark.slow
def test_a_users_symbols_stay_text():
    """Read as mathematics, these would stop the drawing with an error."""
    run = nr.train(Awkward, recipe="exact", epochs=600, progress=False)
    for kind in ("all", "machine"):
        nr.plots.sheet(run.model, kind=kind).savefig(io.BytesIO())
    nr.plots.side_by_side({Awkward.name: run.model}, "$$<<").savefig(io.BytesIO())
    plt.close("all")
    for shown in (
        run,
        nr.analysis.machine(run.model),
        nr.analysis.diagnose(run.model, search=False),
    ):
        html = shown._repr_html_()
        assert "<b>" not in html
        assert html.count("$") == html.count("<span>$</span>") > 0


@pytest.mark.parametrize("name", ["dyck1", "anbn"])
@pytest.mark.slow
def test_a_saved_model_remembers_what_it_was_trained_on(tmp_path, name):
    plain, path = nr.get_task(name), tmp_path / "m.npz"
    own = plain.words("253-512" if name == "dyck1" else "train")
    model = nr.Model("gru", task=plain.with_words(own), hidden=2)[[0, 0]]
    model.save(path)
    loaded = nr.load(path)
    assert loaded.seeds == (0, 0)
    assert set(nr.evaluate(model)) - {"train", "validation"} == set(nr.evaluate(loaded))
    assert not {word for each in loaded.task.sets for word in loaded.task.words(each)} & set(own)
    assert nr.load(path, task=model.task).task.words() == model.task.words()
    assert main(["plot", str(path)]) == main(["prove", str(path), "--longest", "100"]) == 0
