"""Finding the unit that counts, and the step at which a network goes wrong."""

import numpy as np

from numrnn.arguments import choose
from numrnn.arrays import Array
from numrnn.model import Model
from numrnn.requirements import check_single, language_of, task_of
from numrnn.tasks import Language
from numrnn.training.evaluation import first_mistakes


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


def first_mistake(model: Model, word: str) -> int | None:
    """The first row of ``model.predict(word)`` that is wrong, or None, for one network.

    After an illegal symbol nothing is right or wrong, so those rows do not count.
    """
    check_single(model)
    language, row = language_of(model), int(first_mistakes(model, [word])[0, 0])
    if row < 0:
        return None
    read = language.batch(word[: row + 1 - len(language.boundary)])
    ids, legal = read.inputs[0], read.targets[0]
    is_prefix = language.can_start(ids[0]) and legal[np.arange(row), ids[1:]].all()
    return row if is_prefix else None
