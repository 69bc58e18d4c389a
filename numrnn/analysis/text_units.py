"""The search for units of a language model that keep track of something countable."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from numrnn._support.arguments import whole_number
from numrnn._support.files import FilePath
from numrnn.model import Model
from numrnn.model.preconditions import check_single, text_of
from numrnn.tasks.passages import passage

MOST_CHARACTERS = 20_000


def _counter(change: Callable[[int, str], int]) -> Callable[[str], ArrayLike]:
    return lambda text: list(accumulate(text, change, initial=0))[1:]


COUNTS: dict[str, Callable[[str], ArrayLike]] = {
    "position in word": _counter(lambda n, c: n + 1 if c.isalnum() else 0),
    "position in line": _counter(lambda n, c: 0 if c == "\n" else n + 1),
    # A quote ends with its line at the latest, so that one stray mark cannot invert the rest.
    "open quote": _counter(
        lambda n, c: 1 - n if c == '"' else 1 if c in "“«" else 0 if c in "”»\n" else n
    ),
    "open brackets": _counter(lambda n, c: max(0, n + (c in "([{") - (c in ")]}"))),
}
"""What to look for: each gives a number after every character of a text."""


@dataclass(frozen=True)
class CountingUnit:
    """A unit, ``model.trace(text)[variable][:, unit]``, and how closely it follows a count."""

    count: str
    variable: str
    unit: int
    correlation: float


def find_counters(
    model: Model,
    text: FilePath,
    counts: Mapping[str, Callable[[str], ArrayLike]] = COUNTS,
    top: int = 1,
) -> list[CountingUnit]:
    """For each count that varies in ``text``, the ``top`` units most correlated with it.

    Every state of every layer is searched, over the first 20,000 known characters.
    ``text`` is as for ``nr.bits_per_character``.
    """
    check_single(model)
    whole_number("top", top)
    task = text_of(model)
    text = task.decode(passage(task, text)[0][:MOST_CHARACTERS])
    trace = model[0].trace(text)
    variables = [prefix + state for prefix in model.prefixes for state in model.cell.states]
    states = np.concatenate([trace[name] for name in variables], axis=1, dtype=float)
    states -= states.mean(axis=0)
    states /= np.linalg.norm(states, axis=0) + 1e-12

    found = []
    for name, count in counts.items():
        values = np.asarray(count(text), float)
        if values.shape != (len(text),):
            raise ValueError(f"The count {name!r} must give one number for each character.")
        if np.ptp(values):
            values = values - values.mean()
            r = values @ states / np.linalg.norm(values)
            for k in np.argsort(-np.abs(r))[:top].tolist():
                found.append(
                    CountingUnit(name, variables[k // model.hidden], k % model.hidden, float(r[k]))
                )
    return found
