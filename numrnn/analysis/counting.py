"""Finding the unit that counts."""

import numpy as np

from numrnn._support.arguments import choose
from numrnn.core.arrays import Array
from numrnn.model import Model
from numrnn.model.preconditions import check_single, task_of
from numrnn.tasks import Language


def traced(model: Model, word: str, variable: str | None = None) -> tuple[str, Array]:
    """A variable's name and its trace ``(time, hidden)``, for one network.

    The default is the cell's last state with an entry per unit: the LSTM's c, the GRU's h.
    """
    check_single(model)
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
