import functools
import hashlib
import http.server
import threading
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

import numrnn as nr
from numrnn.tasks import Corpus, corpora
from numrnn.training import bits
from numrnn.training.feeds import Windows

VERSE = 'the cat (so they say) sat "on the mat"\nand then the dog sat on the log\n' * 30


def train(task, *args, **settings):
    return nr.train(task, *args, **{"hidden": 8, "epochs": 1, "progress": False} | settings)


def write(tmp_path, content, name="text.txt"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


@pytest.fixture(scope="module")
def poet():
    return train(Corpus.split("verse", VERSE), hidden=32, epochs=80, window=20, rate=0.03)


def test_it_learns_the_text_and_writes_it(poet):
    assert poet.scores["test"] < 0.3
    assert poet.model.sample("the cat (so", 26, temperature=0) == VERSE[:37]


@pytest.mark.parametrize("rule", nr.rules.RULES)
def test_every_rule_trains_a_language_model(rule):
    run = train(
        Corpus.split("verse", VERSE), "mi-lstm", rule, epochs=12, window=8, rate=0.03, batch_size=16
    )
    _, counts = np.unique(list(VERSE), return_counts=True)
    assert run.scores["test"] < 0.7 * -np.average(np.log2(counts / len(VERSE)), weights=counts)


@pytest.mark.parametrize("memory", [None, "mean"])
def test_bits_per_character_are_those_of_predict(memory):
    task = Corpus.split("verse", VERSE)
    model, text = (
        nr.Model("lstm", task=task, hidden=5, seeds=2, memory=memory, gate_bias=3),
        VERSE * 2,
    )
    p = model.predict(text)[:, range(len(text) - 1), [task.alphabet.index(c) for c in text[1:]]]
    np.testing.assert_allclose(
        nr.bits_per_character(model, text), -np.log2(p).mean(axis=1), rtol=1e-5
    )


@pytest.mark.parametrize("recipe", ["tuned", "paper"])
def test_held_out_text_changes_no_weight(recipe):
    first, second = (
        train(
            Corpus("verse", lambda: [VERSE], lambda t=t: [t], lambda t=t: [t]),
            recipe=recipe,
            epochs=8,
            rate=1,
        ).model
        for t in ("the cat sat", "ttttt zzz ttttt")
    )
    for name, p in first.params.items():
        np.testing.assert_array_equal(p, second.params[name])


@pytest.mark.parametrize("seed", range(10))
def test_windows_read_each_lane_in_order(seed):
    size, lanes, window = np.random.default_rng(seed).integers([100, 1, 1], [900, 20, 60])
    text = "".join(chr(0x4E00 + k) for k in range(size))
    feed = Windows(Corpus("t", *[lambda: [text]] * 3), nr.Recipe(batch_size=lanes, window=window))
    batches = [feed.batch(k, 0) for k in range(feed.per_epoch)]
    inputs, targets = (
        np.hstack([getattr(b, part) for b in batches]).ravel() for part in ("inputs", "targets")
    )
    assert inputs.tolist() == (targets - 1).tolist() == list(range(len(inputs)))
    assert len(inputs) >= size - lanes


def test_the_state_carries_across_windows():
    task = Corpus.split("verse", VERSE)
    run = train(task, rate=0, dropout=0, batch_size=1, window=7, dtype="float64", gate_bias=4)
    lengths = np.diff([*range(0, len(task.ids["train"]) - 1, 7), len(task.ids["train"]) - 1])
    bits = np.average(run.history["loss"], weights=lengths) / np.log(2)
    assert bits == pytest.approx(nr.bits_per_character(run.model, task.text("train")), abs=1e-12)


def test_budgets():
    task = Corpus.split("verse", VERSE)
    used = nr.train(task, hidden=2, characters=1000, batch_size=4, window=10, progress=False).used
    assert (used["updates"], used["characters"]) == (25, 1000)
    run = nr.train(task, hidden=2, minutes=0.002, progress=False)
    assert run.recipe.epochs is None
    assert run.used["seconds"] >= 0.12


def test_dropout_has_the_gradient_of_its_own_loss():
    model = nr.Model("gru", 2, 4, 2, loss="cross-entropy", dtype="float64")
    batch = nr.random_batch(model, 5)

    def run(params):
        model.params = dict(params)
        episode = nr.rules.Episode(model, batch, dropout=0.5)
        return {
            k: g[0] for k, g in nr.rules.BPTT().gradient(episode).items()
        }, episode.readout.loss[0]

    params = model.params
    grads, loss = run(params)
    assert loss != nr.gradient(model, batch)[0]
    assert nr.gradcheck(lambda p: run(p)[1], params, grads)


@pytest.mark.parametrize("rule", ["bptt", "rtrl", "uoro", "sab", "dtp"])
@pytest.mark.parametrize("cell", ["lstm", "mi-gru:bare=true", "mi-lstm", "gru-reset-before"])
def test_a_large_alphabet_gives_the_one_hot_gradient(cell, rule):
    memory = "sum" if rule == "sab" else None
    model = nr.Model(cell, 200, 2, 3, layers=2, seeds=2, dtype="float64", memory=memory)
    ids = np.random.default_rng(0).choice([0, 7, 199], (3, 5))
    looked_up, multiplied = (
        nr.gradient(model, nr.Batch(inputs, np.ones((3, 5, 3)), [5, 2, 4]), rule, rng=0)[1]
        for inputs in (ids, np.eye(200)[ids])
    )
    for name, g in multiplied.items():
        np.testing.assert_allclose(looked_up[name], g, atol=1e-14)


def test_a_large_alphabet_makes_no_one_hot_vectors():
    model = nr.Model("mi-lstm", 4000, 4, 2, loss="cross-entropy")
    batch = nr.Batch(
        np.random.default_rng(0).integers(4000, size=(64, 100)), np.zeros((64, 100), int)
    )
    tracemalloc.start()
    nr.gradient(model, batch)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 64 * 100 * 4 / 10


@pytest.mark.parametrize("text", ["Привет, мир. ", "Γειά σου κόσμε. ", "你好世界", "🙂🚀👩‍👩‍👧$<&"])
def test_any_script_survives_train_save_load_and_sample(tmp_path, text):
    train(write(tmp_path, text * 50)).model.save(tmp_path / "m.npz")
    (tmp_path / "text.txt").unlink()
    model = nr.load(tmp_path / "m.npz")
    assert model.alphabet == "".join(sorted(set(text)))
    written = [model.sample(text[:2], 200, temperature, rng=0) for temperature in (0, 1e-6, 100)]
    assert written[0] == written[1]
    assert (written[2][:2], len(written[2]), set(written[2])) == (text[:2], 202, set(text))
    assert len(model.sample(length=5)) == 5


def test_samples_follow_the_predicted_probabilities():
    model = nr.Model("gru", task=nr.tasks.Text("t", "ab"), hidden=1)
    model.params.update(W_out=[[0], [0]], b_out=[0, 1])
    assert model.sample(length=4000, temperature=0.5, rng=0).count("b") / 4000 == pytest.approx(
        1 / (1 + np.exp(-2)), abs=0.02
    )


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (VERSE.replace("\n", "\r\n").encode("utf-8-sig"), None),
        (VERSE.encode("utf-8-sig"), "utf-8"),
        (VERSE.replace("\n", "\r").encode(), None),
        (VERSE.encode("utf-16"), "utf-16"),
    ],
)
def test_how_a_file_was_saved_changes_nothing(tmp_path, content, encoding, monkeypatch):
    monkeypatch.setattr("numrnn.tasks.files.CHARACTERS_PER_CHUNK", 13)
    corpus = nr.get_task(write(tmp_path, content), encoding=encoding)
    assert "".join(map(corpus.text, ["train", "validation", "test"])) == VERSE.rstrip("\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("é".encode("cp1252") * 200, "--encoding"),
        (VERSE.encode("utf-16"), "--encoding"),
        (VERSE.encode("utf-16-le"), "--encoding"),
        (b"tiny", "at least 100 characters"),
        (b"", "at least 100 characters"),
    ],
)
def test_bad_files_are_explained(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        train(write(tmp_path, content))


@pytest.mark.parametrize("recipe", ["tuned", "paper"])
@pytest.mark.parametrize("text", [VERSE[:100], "a" * 100])
def test_the_shortest_file_trains(tmp_path, text, recipe):
    assert np.isfinite(train(write(tmp_path, text), recipe=recipe).scores["test"])


def test_unseen_characters_are_charged_in_scores_and_named_in_prompts(poet):
    scores = nr.evaluate(poet.model, "the cЖat sat!")
    assert scores["text"] == pytest.approx(
        (10 * nr.bits_per_character(poet.model, "the cat sat") + 2 * np.log2(0x110000)) / 12
    )
    assert "2 characters that were not in the training text" in repr(scores)
    with pytest.raises(ValueError, match="never saw '!', 'Ж'"):
        poet.model.sample("the cЖat!")


def test_a_network_that_overflows_scores_worst_and_spoils_no_summary(poet):
    model = poet.model[[0, 0, 0]]
    model.params["b_out"][1] = np.nan
    [score] = nr.evaluate(model, "the cat").as_list()
    assert score["per_seed"] == [score["median"], None, score["median"]]


def test_a_ptb_model_reads_spaces_as_underscores():
    model = nr.Model("gru", task=nr.tasks.Text("ptb", "_ab"), hidden=2)
    assert nr.bits_per_character(model, "ab ba") == nr.bits_per_character(model, "ab_ba")
    assert model.sample("a b", 0) == "a_b"


def test_a_planted_counting_unit_is_found_and_shown():
    task = Corpus.split("verse", VERSE)
    model = nr.Model("lstm", task=task, hidden=4)
    for name, p in model.params.items():
        if not name.endswith("_out"):
            p[2] = 50 * name.startswith("b")
    model.params["W_f"][2, task.alphabet.index("\n")] = -100
    found = {each.count: each for each in nr.analysis.find_counters(model, VERSE)}
    assert found.keys() == {"position in word", "position in line", "open quote", "open brackets"}
    best = found["position in line"]
    assert (best.variable, best.unit, best.correlation) == ("c", 2, pytest.approx(1, abs=1e-3))
    ax = nr.plots.text_sheet(model, "the\ncat", unit=2).axes[0]
    assert "".join(text.get_text() for text in ax.texts) == "the¶cat"
    assert ax.images[0].get_array()[1, :3].tolist() == [2, 3, 4]


def test_pydoc_needs_no_download():
    corpus = nr.get_task("pydoc")
    assert len(corpus.ids["train"]) > 200_000
    assert "statement" in corpus.text("train")


WORDS = " a cat <unk> N \n i \n the end \n"
STREAM = "a_cat_<unk>_N\ni\nthe_end\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [("ptb.{}.txt", WORDS), ("ptb.char.{}.txt", "".join(c + " " for c in STREAM))],
)
def test_both_forms_of_ptb_give_one_stream(tmp_path, name, content):
    for part in ("train", "valid", "test"):
        write(tmp_path, content, name.format(part))
    corpus = nr.get_task("PTB", data=tmp_path)
    assert (
        corpus.text("validation")
        == STREAM
        == nr.tasks.read_text(tmp_path / name.format("test"), corpus)
    )


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A server on loopback in place of the real sources, with an empty cache."""
    monkeypatch.setattr("time.sleep", lambda _: None)
    served = tmp_path / "served"
    served.mkdir()
    for part in ("train", "valid", "test"):
        write(served, WORDS, f"ptb.{part}.txt")
    with zipfile.ZipFile(served / "text8.zip", "w") as archive:
        archive.writestr("text8", "one two " * 100)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        sources = {
            p.name: (url, "md5:" + hashlib.md5(p.read_bytes()).hexdigest())
            for p in served.iterdir()
        }
        monkeypatch.setattr(corpora, "SOURCES", sources)
        monkeypatch.setenv("NUMRNN_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield served
        server.shutdown()


def test_downloads_are_cached(site):
    for _ in range(2):
        assert nr.get_task("ptb").text("train") == STREAM
        assert [len(ids) for ids in nr.get_task("text8").ids.values()] == [720, 40, 40]
        for file in site.iterdir():
            file.unlink()


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_text("changed")])
def test_a_failed_download_says_where_to_get_the_file_and_where_to_put_it(site, spoil):
    spoil(site / "text8.zip")
    with pytest.raises(
        OSError, match=r"from http://127.0.0.1:\d+/text8.zip and put it in .*cache, or .*--data"
    ):
        nr.get_task("text8")
    assert not (site.parent / "cache" / "text8.zip").exists()


@pytest.mark.parametrize(("gate_bias", "is_quick"), [(0, True), (30, False)])
def test_a_long_text_scores_as_if_read_from_end_to_end(gate_bias, is_quick, monkeypatch):
    """Whether the network forgets, so that lanes will do, or counts for ever, so they will not."""
    monkeypatch.setattr(bits, "RUN_UP", 100)
    task = nr.tasks.Text("text", "abc")
    model = nr.Model("lstm", task=task, hidden=3, seeds=2, gate_bias=gate_bias, dtype="float64")
    ids = np.random.default_rng(0).integers(3, size=3007)
    p = model.predict(ids[:-1])[:, np.arange(3006), ids[1:]]
    found = nr.bits_per_character(model, "".join("abc"[k] for k in ids))
    np.testing.assert_allclose(found, -np.log2(p).mean(axis=1), rtol=1e-12)
    assert (bits._in_lanes(model, ids, lambda *_: None) is not None) == is_quick
