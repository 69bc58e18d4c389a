import itertools

import numpy as np
import pytest

import numrnn as nr
from numrnn.training.evaluation import deep_reach

LANGUAGES = ["dyck1", "dyck2", "shuffle2", "shuffle2:crossing=false", "dyck6"]


def lattice(task, pairs):
    """Every word of this many pairs, grown from the language's targets alone."""
    begun = list(task.alphabet[::2])
    for _ in range(2 * pairs - 1):
        legal = task.batch(begun).targets[:, -1]
        begun = [
            w + s for w, row in zip(begun, legal) for s in itertools.compress(task.alphabet, row)
        ]
        begun = [w for w in begun if sum(map(w.count, task.alphabet[::2])) <= pairs]
    return begun


def fresh_words(task, n, rng):
    words = task.draw(500, 2 * n, 2 * n, rng)
    for a, h in itertools.combinations_with_replacement(range(n + 1), 2):
        words.append("()" * a + "(" * (n - h) + "()" * (h - a) + ")" * (n - h))
    for k in range(1, n + 1):
        words.append("(" * (n % k) + ("(" * k + ")" * k) * (n // k) + ")" * (n % k))
    return words


@pytest.mark.parametrize("name", LANGUAGES)
def test_the_search_tries_only_words_and_of_the_size_asked_for(name):
    task, rng = nr.get_task(name), np.random.default_rng(0)
    for n in (1, 2, 30):
        tried = task.trial_words(n, rng)
        tried += task.word_variants(tried, n, rng)
        assert task.contains(tried).all()
        assert max(map(len, tried)) == 2 * n


@pytest.mark.parametrize("name", ["dyck1", "dyck2", "shuffle2", "shuffle6"])
def test_the_short_words_are_all_that_there_are(name):
    task = nr.get_task(name)
    words = task.short_words()
    assert sorted(words) == sorted(lattice(task, len(words[0]) // 2))


@pytest.mark.slow
def test_flat_words_limit_a_network_that_is_right_on_deep_ones():
    """A second unit adds up the turns ``)(``, and shuts the output of ``(`` at the 40th."""
    model = nr.Model("lstm", task="dyck1", hidden=3)
    for name, p in model.params.items():
        p[...] = 50 * (name in ("b_i", "b_f", "b_o"))
    p = model.params
    p["W_g"][:2] = [50, -50], [0, 50]  # the depth, and whether the last symbol closed
    p["b_f"][1] = -50
    p["W_i"][2], p["b_i"][2], p["U_g"][2, 1] = [np.log(1 / 99), -50], 0, 50
    p["W_out"][1, 0], p["b_out"][1] = 20, -8
    p["W_out"][0, 2], p["b_out"][0] = -100, 100 * np.tanh(0.395)
    assert nr.training.correct(model, ["()" * 40, "()" * 41]).tolist() == [True, False]
    assert deep_reach(model, 100) == 100
    assert [nr.reach(model, limit) for limit in (7, 39, 40, 41, 1000)] == [7, 39, 40, 40, 40]


@pytest.mark.slow
def test_a_seeds_reach_is_repeatable_and_its_own():
    model = nr.train("dyck1", "gru", seeds=3, epochs=3, progress=False).model
    reached = nr.reach(model)
    assert reached.tolist() == [nr.reach(network) for network in model]
    assert (reached < deep_reach(model)).any()
    for network, n in zip(model, reached):
        words = fresh_words(model.task, int(n), np.random.default_rng(1))
        assert nr.accuracy(network, words) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "cell"), [("dyck1", "elman"), ("dyck1", "gru"), ("shuffle2", "lstm"), ("dyck2", "gru")]
)
def test_no_fresh_word_within_reach_is_wrong(task, cell):
    model = nr.train(task, cell, seeds=[11, 12, 13, 14], epochs=6, hidden=8, progress=False).model
    reached = nr.reach(model).tolist()
    assert max(reached) > 2
    for network, n in zip(model, reached):
        if n:
            words = fresh_words(model.task, n, np.random.default_rng(2))
            words += lattice(model.task, min(n, 11 if task == "dyck1" else 6))
            assert nr.accuracy(network, words) == 1


class Parity(nr.tasks.SampledLanguage):
    alphabet = "S01"

    def draw(self, count, shortest, longest, rng):
        lengths = rng.integers(shortest, longest + 1, count)
        strings = ["".join(rng.choice(["0", "1"], n)) for n in lengths]
        return [word for word in strings if word.count("1") % 2 == 0]

    def next_symbols(self, prefix):
        return "01" if prefix.count("1") % 2 else "01S"

    def deep_words(self, n):
        return ["0" * n]


def test_a_users_sampled_language_is_searched_too():
    model = nr.Model("gru", task=Parity, hidden=1)
    model.params["W_out"][...], model.params["b_out"][...] = 0, 5  # everything is always legal
    assert deep_reach(model, 20) == 20
    assert nr.reach(model, 20) == 1  # "11" is the shortest word in which the end is ever illegal


def test_a_printed_reach_on_brackets_says_that_it_is_a_search():
    settings = {"epochs": 1, "test_every": 1, "batch_size": 2000, "progress": False}
    assert "search" in repr(nr.train("dyck1", **settings))
    assert "search" not in repr(nr.train("anbn", **settings))
