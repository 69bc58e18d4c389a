"""Files of a user's classes: ``python tests/stored/own.py NAME`` writes a new pair."""

import signal
import sys
from pathlib import Path

import numpy as np

import numrnn as nr

FOLDER = Path(__file__).with_name("format-1") / "own"


class Leaky(nr.Cell):
    gates = ("n",)

    def __init__(self, leak=0.5):
        self._leak = leak

    def step(self, a_n, h):
        n = np.tanh(a_n)
        return {"h'": self._leak * h + n}, lambda: {"h'": {"h": self._leak, "a_n": 1 - n * n}}


class AnBkn(nr.tasks.CountedLanguage):
    alphabet = "Sab"

    def __init__(self, k=2, max_n=4):
        super().__init__(max_n)
        self.k = k

    def word(self, n):
        return "a" * n + "b" * (self.k * n)

    def next_symbols(self, prefix):
        if "b" not in prefix:
            return "ab" if prefix else "a"
        return "b" if prefix.count("b") < self.k * prefix.count("a") else "S"


class Halved(nr.rules.BPTT):
    def estimate(self, episode):
        return {name: g / 2 for name, g in super().estimate(episode).items()}


class Signs(nr.training.Optimizer):
    def direction(self, g, memory):
        return g / (abs(g) + 0.01)


class Falling(nr.training.Schedule):
    def factor(self, progress, validation_losses):
        return 1 - progress


TRAINING = {
    "task": AnBkn, "cell": Leaky, "rule": Halved, "optimizer": Signs, "schedule": Falling,
    "epochs": 6, "dtype": "float64", "progress": False,
}  # fmt: skip

if __name__ == "__main__":
    from numrnn.training.trainer import Trainer

    FOLDER.mkdir(exist_ok=True)
    nr.train(**TRAINING).model.save(FOLDER / f"{sys.argv[1]}.npz")
    update = Trainer.update

    def interrupted(trainer):
        if trainer.used["updates"] == 2:
            signal.raise_signal(signal.SIGINT)
        return update(trainer)

    Trainer.update = interrupted
    signal.signal(signal.SIGINT, signal.default_int_handler)
    nr.train(**TRAINING, checkpoint=FOLDER / f"{sys.argv[1]}-checkpoint.npz")
