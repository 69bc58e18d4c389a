"""The ``tuned`` and ``aided`` recipes. docs/training.md says what each setting is for."""

from typing import Any

from numrnn.cells import Cell, StackRNN, cell_name
from numrnn.core.optimizers import Adam
from numrnn.memory import Memory
from numrnn.rules import BPTT, SAB, UORO, Rule
from numrnn.tasks import Brackets, Copy, CountedLanguage, Task, Text
from numrnn.training.recipes.recipe import Recipe
from numrnn.training.recipes.text import tuned_for_text
from numrnn.training.schedules import Cosine

# A tiny ε, and clipping to a tiny norm, keep the steps large after the gradient has faded.
SHARED = Recipe(group_by_length=True, optimizer=Adam(beta2=0.95, epsilon=1e-12), schedule=Cosine())

# The output of benchmarks/tune.py, which gives every cell the same search.
SEARCHED = (
    "rate",
    "gate_bias",
    "input_scale",
    "recurrent_decay",
    "clip",
    "curriculum",
    "output_prior",
)
FOUND: dict[str, dict[str, tuple[float | None, ...]]] = {
    "anbn": {
        "elman": (0.03, 3, 8, 0.3, 0.001, 0, True),
        "mi-rnn": (0.1, 3, 1, 2, 0.001, 0, False),
        "lstm": (0.03, 1, 1, 6, 0.001, 0, False),
        "peephole-lstm": (0.1, 0, 1, 0, 0.001, 0, False),
        "mi-lstm": (0.03, 3, 1, 6, 0.001, 0, False),
        "gru": (0.03, 0, 3, 0, 0.001, 0, True),
        "gru-reset-before": (0.03, 0, 1, 0, 0.001, 0, False),
        "mi-gru": (0.03, 0, 1, 0, 0.001, 0, False),
        "decoupled-gru": (0.03, 3, 1, 6, 0.001, 0, False),
    },
    "dyck1": {
        "elman": (0.03, 0, 3, 0, 0.001, 0.3, True),
        "mi-rnn": (0.03, 0, 1, 0.3, 0.001, 0, False),
        "lstm": (0.1, 3, 8, 2, 0.001, 0, False),
        "peephole-lstm": (0.1, 3, 8, 2, 0.001, 0, False),
        "mi-lstm": (0.03, 1, 3, 2, 0.001, 0, True),
        "gru": (0.03, 1, 3, 0, 0.001, 0, True),
        "gru-reset-before": (0.03, 0, 1, 0, 0.001, 0, True),
        "mi-gru": (0.01, 0, 1, 0, None, 0, True),
        "decoupled-gru": (0.1, 3, 8, 2, 0.001, 0, False),
    },
    "shuffle6": {
        "elman": (0.03, 0, 3, 0.3, 0.001, 0.3, False),
        "mi-rnn": (0.03, 0, 1, 0.3, 0.001, 0.3, True),
        "lstm": (0.1, 1, 1, 0.3, 0.001, 0, False),
        "peephole-lstm": (0.1, 1, 3, 0.3, 0.001, 0, True),
        "mi-lstm": (0.1, 0, 3, 2, 0.001, 0, True),
        "gru": (0.1, 0, 8, 0, 0.001, 0, True),
        "gru-reset-before": (0.1, 0, 3, 0, 0.001, 0, True),
        "mi-gru": (0.1, 0, 1, 0, 0.001, 0, True),
        "decoupled-gru": (0.1, 3, 8, 2, 0.001, 0, False),
    },
}
UNSEARCHED = (0.03, 1, 1, 0, 0.001, 0, True)
"""For a user's own cell or language."""

ACCUMULATORS = {"i": -3, "f": 20, "o": 20}
"""Gate biases with which a unit keeps everything, and listens to almost nothing."""

BOUNDED = ("elman", "mi-rnn", "gru", "gru-reset-before", "mi-gru")
"""Cells whose state cannot grow. They need more room and time to fit deep training strings."""


def tuned(task: Task, cell: Cell, rule: Rule) -> Recipe:
    """The best that we found for this task, cell and rule."""
    if not isinstance(rule, BPTT) and _can_be_aided(task, cell):
        return aided(task, cell, rule).replace(**further_aids(task, rule))
    if isinstance(task, Text):
        return tuned_for_text(task, cell, rule)
    if isinstance(task, Copy):
        return _copy(task, cell, rule)
    name = cell_name(cell).partition(":")[0]
    if isinstance(cell, StackRNN):
        return _stack(task, rule)
    like, size = _like_and_size(task, name)
    found = dict(zip(SEARCHED, FOUND.get(like, {}).get(name, UNSEARCHED)))
    if not cell.open_gates:
        found["gate_bias"] = None
    return SHARED.replace(**size, **found, memory=short_memory(rule))


def _like_and_size(task: Task, cell: str) -> tuple[str, dict[str, Any]]:
    """The searched task that is most like this one, and the network's size and budget."""
    if isinstance(task, CountedLanguage):
        hidden = 2 * max(1, len(task.symbols) - 1)
        return "anbn", {"hidden": hidden, "epochs": 3000, "max_n": task.max_n}
    if not isinstance(task, Brackets):
        return "", {"hidden": 8}
    if task.types > 1:
        return "shuffle6", {"hidden": task.types + 2, "epochs": 20}
    return "dyck1", {"hidden": 6, "epochs": 30} if cell in BOUNDED else {"hidden": 3, "epochs": 10}


def aided(task: Task, cell: Cell, rule: Rule) -> Recipe:
    """One recipe under which every rule teaches an LSTM to count.

    Units start as perfect accumulators with their input gates nearly shut, so that each is
    free to take up one bracket, and a penalty then drives the gates to 0 and 1.
    """
    if not (isinstance(task, Brackets) and _can_be_aided(task, cell)):
        raise ValueError("The recipe 'aided' is for the LSTM cells on the bracket languages.")
    return SHARED.replace(
        hidden=task.types + max(2, 2 * task.types // 3),
        memory=short_memory(rule),
        gate_bias=ACCUMULATORS,
        output_prior=True,
        epochs=6,
        rate=0.1,
        clip=0.001,
        recurrent_decay=2,
        saturation=0.003,
    )


def further_aids(task: Task, rule: Rule) -> dict[str, Any]:
    if isinstance(rule, SAB):  # it learns to count while whole strings still fit its window
        return {"epochs": 20, "curriculum": 0.6}
    if isinstance(rule, UORO) and len(task.alphabet) > 4:  # its noise grows with the width
        return {"epochs": 20}
    return {}


def _can_be_aided(task: Task, cell: Cell) -> bool:
    return isinstance(task, Brackets) and cell.saturation is not None and {*"ifo"} <= {*cell.gates}


def short_memory(rule: Rule) -> Memory | None:
    return Memory(capacity=10) if rule.needs_memory else None


def _stack(task: Task, rule: Rule) -> Recipe:
    return SHARED.replace(
        hidden=max(8, len(task.alphabet) + 4),
        memory=short_memory(rule),
        output_prior=True,
        epochs=2000 if isinstance(task, CountedLanguage) else 10,
        curriculum=0.3,
        rate=0.1,
        clip=0.001,
        recurrent_decay=0.1,
    )


def _copy(task: Copy, cell: Cell, rule: Rule) -> Recipe:
    """The state starts out holding what it has, and SAB's memory reaches the first letter."""
    steps = task.delay + 2 * task.length
    return SHARED.replace(
        hidden=32,
        memory=Memory(every=1, capacity=steps + 1) if rule.needs_memory else None,
        gate_bias={
            k: bias for k, bias in {"f": 5, "i": -3, "z": 1, "r": 1}.items() if k in cell.gates
        },
        output_prior=True,
        epochs=150,
        rate=0.02,
        clip=1,
    )
