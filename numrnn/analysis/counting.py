"""Finding the unit that counts, and the step at which a network goes wrong."""

import numpy as np

from numrnn.arguments import choose
from numrnn.arrays import Array
from numrnn.inference import check_single, language_of, task_of
from numrnn.model import Model
from numrnn.tasks import Language


def traced(model: Model, word: str, variable: str | None = None) -> tuple[str, Array]:
    """A variable's name and its trace ``(time, hidden)``, for one network.

    The default is the cell's last state, the one that can count: the LSTM's c, the GRU's h.
    """
    check_single(model)
    trace = model[0].trace(word)
    name = choose("variable", variable or model.cell.states[-1], trace)
    return name, trace[name]


def counting_unit(model: Model, word: str) -> int:
    """The unit most correlated with the true depth; with no depth to go by, the liveliest."""
    _, states = traced(model, word)
    states = states - states.mean(axis=0)
    spread = np.linalg.norm(states, axis=0)
    task = task_of(model)
    depths = list(task.depths(word).values()) if isinstance(task, Language) else []
    if not depths:
        return int(np.argmax(spread))
    return int(np.argmax(np.abs(np.sum(depths, axis=0) @ states) / (spread + 1e-6)))


def first_mistake(model: Model, word: str) -> int | None:
    """The first row of ``model.predict(word)`` that is wrong, or None, for one network."""
    check_single(model)
    targets = language_of(model).batch(word).targets[0]
    wrong = np.flatnonzero(((model[0].predict(word) > 0.5) != targets).any(axis=1))
    return int(wrong[0]) if len(wrong) else None
