"""All else that a user waits for, at the usual size and at ten times it: ``python waits.py``."""

import io
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import matplotlib

import numrnn as nr

FOLDER = tempfile.TemporaryDirectory()


def waits(k):
    """Each wait by name, as a function to time, at ``k`` times its usual size."""
    dyck = nr.train("dyck1", recipe="aided", seeds=10, epochs=2, progress=False).model
    shuffle, text = nr.get_task("shuffle6"), nr.get_task("pydoc")
    writer = nr.Model("lstm", task=text, hidden=128)
    wide = nr.Model("lstm", 50, int(256 * k**0.5), 50)
    small = nr.Model("lstm", 2, int(5 * k**0.5), 2)
    word, path = "(" * 500 * k + ")" * 500 * k, Path(FOLDER.name, f"{k}.npz")
    words = dyck.task.sample(50 * k, 253, 512, rng=0)
    return {
        "draw 10,000 Shuffle-6 words": lambda: shuffle.sample(10_000 * k, 2, 50, rng=0),
        "draw a word of 100,000 symbols": lambda: shuffle.sample(1, 10**5 * k, 10**5 * k, rng=0),
        "score 50 long strings, 10 seeds": lambda: nr.accuracy(dyck, words),
        "`accepts`, 1,000 symbols": lambda: dyck.accepts(word),
        "reach to 1,000": lambda: nr.reach(_counters(), int(1000 * k**0.5)),
        "`gradcheck`, 170 weights": lambda: nr.gradcheck(small, nr.random_batch(small, 10)),
        "trace 1,000 symbols": lambda: dyck.trace(word),
        "plot 1,000 symbols": lambda: nr.plots.states(dyck[0], word).figure.savefig(io.BytesIO()),
        "sample 300 characters": lambda: writer.sample(length=300 * k, rng=0),
        "score 20,000 characters": lambda: nr.bits_per_character(
            writer, text.text("train")[: 20_000 * k]
        ),
        "save 330,000 weights": lambda: wide.save(path, overwrite=True),
        "load them": lambda: nr.load(path),
    }


def _counters():
    """Perfect counters, so that the search for reach runs to its limit."""
    model = nr.Model("lstm", task="dyck1", hidden=3, seeds=10, gate_bias=50)
    model.params["W_g"][...] = 50, -50
    model.params["W_out"][...], model.params["b_out"][...] = [[0], [9]], [9, -9]
    return model


def milliseconds(call):
    first = timeit.timeit(call, number=1)
    best = first if first > 1 else min(timeit.repeat(call, number=1, repeat=3))
    return f"{float(f'{1e3 * best:.2g}'):g}"


if __name__ == "__main__":
    matplotlib.use("Agg")
    print("| Wait | Usual size (ms) | Ten times that (ms) |\n|---|---|---|")
    commands = {
        "`import numrnn`": ["-c", "import numrnn"],
        "`numrnn --help`": ["-m", "numrnn", "--help"],
        "`numrnn gradcheck --cell lstm`": ["-m", "numrnn", "gradcheck", "--cell", "lstm"],
    }
    for name, arguments in commands.items():
        command = [sys.executable, *arguments]
        print(f"| {name} | {milliseconds(lambda c=command: subprocess.check_output(c))} | |")
    for (name, usual), large in zip(waits(1).items(), waits(10).values()):
        print(f"| {name} | {milliseconds(usual)} | {milliseconds(large)} |", flush=True)
