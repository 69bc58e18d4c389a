"""Finding the unit that counts."""

import numpy as np

from numrnn._support.arguments import choose
from numrnn.core.arrays import Array
from numrnn.model import Model
from numrnn.model.preconditions import check_single, task_of
from numrnn.tasks import Language, Text
from numrnn.tasks.base import code_points


def traced(model: Model, word: str, variable: str | None = None) -> tuple[str, Array]:
    """A variable's name and its trace ``(time, hidden)``, for one network.

    The default is the cell's last state with an entry per unit: the LSTM's c, the GRU's h.
    A language model keeps its state over a character that it does not know, as in scoring.
    """
    check_single(model)
    task = model.task
    if isinstance(task, Text) and isinstance(word, str) and task.complaint(task.typed(word)):
        known = np.isin(code_points(task.typed(word)), code_points(task.alphabet))
        if known.any():
            name, states = traced(model, task.decode(task.known([word])[0]), variable)
            return name, np.vstack([np.zeros_like(states[:1]), states])[np.cumsum(known)]
    trace = model[0].trace(word)
    per_unit = [state for state in model.cell.states if not model.cell.size(state, 0)]
    name = choose("variable", variable or per_unit[-1], trace)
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
