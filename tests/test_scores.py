"""A score is of what it says, and an input that cannot be honoured is refused."""

import json
from pathlib import Path

import numpy as np
import pytest

import numrnn as nr
from numrnn.cli import main
from numrnn.tasks import Corpus

TEXT = "the cat sat on the mat\n" * 20
PRICE = np.log2(17 * 2**16)


@pytest.fixture(scope="module")
def writer():
    corpus = Corpus.split("cat", TEXT + "the жук sat")
    return nr.train(corpus, hidden=4, epochs=2, progress=False)


def test_each_unknown_character_costs_its_price_wherever_it_stands(writer):
    model, rng = writer.model, np.random.default_rng(0)
    for known in ("", "t", "the cat sat"):
        p = model.predict(known)[:-1] if known else []
        total = -sum(np.log2(row[model.alphabet.index(c)]) for row, c in zip(p, known[1:]))
        for count in (2, 30):
            text = list(known)
            for _ in range(count):
                text.insert(rng.integers(len(text) + 1), rng.choice(list("ж😀\t")))
            expected = (total + count * PRICE) / (len(known[1:]) + count)
            assert nr.bits_per_character(model, "".join(text)) == pytest.approx(expected)


def test_a_part_is_scored_alike_by_every_way_to_it(writer):
    model, test = writer.model, (TEXT + "the жук sat")[-23:]
    assert model.task.text("test") == test
    assert writer.scores.unseen["test"] == 3
    assert writer.scores["test"] == nr.bits_per_character(model, test)
    for part in ("train", "validation", "test"):
        bits = nr.bits_per_character(model, model.task.text(part))
        assert nr.bits_per_character(model, part.title()) == bits
        assert nr.evaluate(model, part) == {part: bits}
    assert not nr.evaluate(model, "train").unfitted


def test_a_trace_keeps_its_state_over_unknown_characters(writer):
    _, states = nr.analysis.counting.traced(writer.model, "жthжe")
    np.testing.assert_array_equal(states[1:], writer.model.trace("the")["c"][[0, 1, 1, 2]])


@pytest.mark.parametrize("score", [nr.bits_per_character, nr.evaluate, nr.analysis.find_counters])
def test_a_name_is_never_scored_as_its_letters(writer, score, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes").write_text(TEXT)
    writer.model.save("m.npz")
    assert score(writer.model, Path("notes")) == score(writer.model, TEXT.rstrip())
    for name, cause in [
        ("notes", "Path"),
        ("no.txt", "Path"),
        ("valid", "part"),
        ("ptb", "corpus"),
    ]:
        with pytest.raises(ValueError, match=cause):
            score(writer.model, name)
    with pytest.raises(ValueError, match="holds no text"):
        score(nr.load("m.npz"), "test")


def test_the_command_states_the_price(writer, tmp_path, capsys):
    model, text = tmp_path / "m.npz", tmp_path / "text"
    writer.model.save(model)
    text.write_text("жук", encoding="utf-8")
    assert main(["eval", str(model), str(text)]) == 0
    assert "cost 20.09 bits each" in capsys.readouterr().out
    assert main(["eval", str(model), str(text), "--json"]) == 0
    [score] = json.loads(capsys.readouterr().out)
    assert score["median"] == score["bits_per_unseen"] == pytest.approx(PRICE)


def test_a_sets_name_is_scored_as_that_set():
    model = nr.Model("gru", task="copy:letters=26,length=1,delay=1", hidden=2)
    assert nr.evaluate(model, "test") == {"test": nr.accuracy(model, "test")}


@pytest.mark.parametrize("cell", ["lstm", "stack-rnn"])
@pytest.mark.parametrize("name", ["dyck1", "dyck2", "shuffle2"])
@pytest.mark.parametrize("others", [[], [""], ["()"], ["()" * 700]], ids=len)
def test_the_empty_word_in_any_list(cell, name, others):
    model, words = nr.Model(cell, task=name, hidden=2, seeds=2), ["", *others]
    assert model.task.contains(words).all()
    assert nr.training.correct(model, words)[:, 0].all()
    assert model.accepts("").tolist() == [True, True]
    assert (nr.evaluate(model, [*words, ")"])["accuracy"] >= 0.5).all()
    assert (
        nr.analysis.noisy_accuracy(model, words[:1] + words[-1:] * (len(words[-1]) < 9)) > 0
    ).all()


@pytest.mark.parametrize("rule", ["bptt", "rtrl"])
def test_the_empty_word_adds_nothing_to_a_gradient(rule):
    model = nr.Model("gru", task="dyck2", hidden=2, dtype="float64")
    (loss, grads), (same_loss, same) = (
        nr.gradient(model, model.task.batch(words), rule) for words in (["", "([])"], ["([])"])
    )
    assert loss == pytest.approx(same_loss)
    for name, g in grads.items():
        np.testing.assert_allclose(g, same[name], atol=1e-12)
    nr.train(model.task.with_words(["", "()"]), epochs=1, batch_size=1, progress=False)


def test_the_empty_string_is_no_word_of_letters():
    assert list(nr.evaluate(nr.Model("gru", task="anbn", hidden=2), [""])) == ["non-words rejected"]


def test_a_test_set_that_was_all_trained_on_is_drawn_again():
    plain = nr.get_task("dyck1")
    own = plain.words("253-512")
    task = plain.with_words(own)
    assert len(task.words("253-512")) == len(own)
    assert not set(task.words("253-512")) & set(own)
    assert plain.with_digests(task.own_digests).words("253-512") == task.words("253-512")


class Tiny(nr.tasks.Dyck):
    sizes = {"train": (3, 2, 4), "six": (5, 6, 6)}


def test_a_test_set_with_no_other_words_is_not_scored():
    model = nr.Model("gru", task=Tiny(1).with_words(Tiny(1).words("six")), hidden=2)
    assert list(nr.evaluate(model)) == ["train"]
    with pytest.raises(ValueError, match="your own"):
        nr.accuracy(model, "six")


@pytest.mark.parametrize(("name", "word"), [("dyck1", "(())()"), ("anbn", "aaabbb")])
def test_generated_strings_never_stand_in_for_a_users(name, word):
    plain = nr.get_task(name)
    task = plain.with_digests(plain.with_words([word]).own_digests)
    assert not {"train", "validation"} & set(task.sets)
    assert task.longest_trained() == 6
    with pytest.raises(ValueError, match="your own strings"):
        task.words("train")


@pytest.mark.parametrize("target", [-1e-6, 1.001, -1, 2])
def test_a_target_that_no_sigmoid_reaches_is_refused(target):
    model, x = nr.Model("gru", 1, 2, 1), np.zeros((1, 2, 1))
    with pytest.raises(ValueError, match="between 0 and 1"):
        nr.gradient(model, nr.Batch(x, [[[0], [target]]]))
    with pytest.raises(ValueError, match="between 0 and 1"):
        nr.Stream(model).step([0.0], [target])
    nr.gradient(model, nr.Batch(x, [[[1], [target]]], lengths=[1]))  # padding is no target


def masked(*shape):
    return np.ma.array(np.ones(shape), mask=np.arange(np.prod(shape)).reshape(shape) == 0)


def with_masked_weights(model):
    model.params["b_out"] = masked(2)
    return model


@pytest.mark.parametrize(
    "call",
    [
        lambda m: nr.Batch(masked(1, 3, 2), np.ones((1, 3, 2))),
        lambda m: nr.Batch(np.ones((1, 3, 2)), [list(masked(3, 2))]),
        lambda m: nr.Batch([[0], [0]], [[0], [0]], masked(2).astype(int)),
        lambda m: m.predict(masked(3, 2)),
        lambda m: m.trace([masked(2)]),
        lambda m: m.step(masked(2)),
        lambda m: m.jacobians(0, masked(2)),
        lambda m: nr.Stream(m).step(masked(2), np.ones(2)),
        lambda m: nr.Stream(m).step(np.ones(2), masked(2)),
        lambda m: nr.Updater(m).update(m.params | {"b_out": masked(2)}, 0.1),
        lambda m: nr.Updater(m).update(m.params, masked(1)),
        lambda m: with_masked_weights(m).predict([0]),
        lambda m: with_masked_weights(m).astype("float64"),
        lambda m: nr.Model.from_torch({"weight_ih_l0": masked(2, 2)}),
    ],
)
def test_a_mask_is_never_dropped(call):
    with pytest.raises(ValueError, match="masked"):
        call(nr.Model("gru", 2, 2, 2))


@pytest.mark.parametrize("seeds", [None, 1, 4])
def test_a_gradient_of_another_shape_changes_nothing(seeds):
    model = nr.Model("gru", 2, 3, 5, seeds=seeds)
    before = {name: p.copy() for name, p in model.params.items()}
    W = before["W_out"]
    for wrong in ({"W_out": W.mT}, {"W_out": W.T}, {"W_out": W.ravel()}, {"W_other": W}):
        with pytest.raises(ValueError, match="shapes"):
            nr.Updater(model).update(before | wrong, 0.1)
    np.testing.assert_equal(model.params, before)


def test_a_seed_counts_once_but_a_network_can_be_copied():
    for seeds in ([0, 0], (3, 1, 3), np.zeros(2, int)):
        with pytest.raises(ValueError, match="more than once"):
            nr.Model("gru", 1, 1, 1, seeds=seeds)
        with pytest.raises(ValueError, match="more than once"):
            nr.train("anbn", seeds=seeds)
    assert nr.Model("gru", 1, 1, 1, seeds=2)[[1, 1]][::-1].seeds == (1, 1)


def test_scores_go_into_a_data_frame():
    scores = nr.evaluate(nr.Model("gru", task="anbn", hidden=2, seeds=3))
    assert isinstance(scores, dict)  # which is what pandas asks
    frame = pytest.importorskip("pandas").DataFrame(scores)
    assert frame.to_dict("list") == {name: list(values) for name, values in scores.items()}


@pytest.mark.parametrize("task", ["anbn", "copy:delay=1,length=1"])
def test_a_run_that_did_not_fit_says_so(task, capsys):
    run = nr.train(task, seeds=[4, 7], epochs=1, progress=False)
    for shown in (repr(run), run._repr_html_(), repr(run.scores)):
        assert "Seeds 4, 7 did not fit" in shown
    assert run.as_dict()["unfitted"] == [4, 7]
    assert main(["train", task, "--epochs", "1"]) == 0
    assert "Seed 0 did not fit" in capsys.readouterr().out


def test_only_the_seeds_that_did_not_fit_are_named(counter):
    model = counter[[0, 0]]
    model.seeds = (5, 6)
    assert "fit" not in repr(nr.evaluate(model, "train"))
    model.params["b_f"][1] = 1
    assert "Seed 6 did not fit" in repr(nr.evaluate(model, "train"))
