"""How well networks do: accuracy, reach, loss and bits per character.

A string is right only if every output at every step is: on the right side of 0.5 for the
"mse" loss, and the most probable symbol for "cross-entropy".
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from numrnn._support.arguments import strings
from numrnn._support.limits import limited
from numrnn.core.arrays import Array
from numrnn.core.network import Cursor, Network
from numrnn.core.readout import Readout
from numrnn.model import Model
from numrnn.model.inference import accepts_each, stream
from numrnn.model.preconditions import language_of, task_of, text_of
from numrnn.tasks import Batch, Language, Task, abbreviate
from numrnn.tasks.batch import SYMBOLS_PER_BATCH, like_lengths
from numrnn.training.progress import progress_bar

REACH_LIMIT = 1000

UNITS_PER_STEP = 16_000  # enough to hide the cost of a NumPy call, and few enough for the cache
CHARACTERS_PER_TICK = 4096


def correct(model: Model, words: str | Sequence[str]) -> Array:
    """Whether each of ``words`` is right, ``(words,)``. A string names one of the task's sets."""
    task = task_of(model)
    words = task.words(words, model.data_seed) if isinstance(words, str) else _words(task, words)
    return model.unstack(first_mistakes(model, words) < 0)


def first_mistakes(model: Model, words: Sequence[str]) -> Array:
    """``(seeds, words)``: the first step at which an output is wrong, or −1 if there is none."""
    task, first = task_of(model), np.full((len(model), len(words)), -1)
    with np.errstate(all="ignore"):  # a network that overflows is simply wrong
        for chosen, batch in _batches(model, words):
            found, start = first[:, chosen], 0
            for _, real, targets, y in stream(model, task.pieces(batch), len(batch[0]) + 1):
                wrong = _mistakes(y, targets.T) & real.T
                if (new := wrong.any(axis=1) & (found < 0)).any():
                    found[new] = start + wrong.argmax(axis=1)[new]
                    if found.min() >= 0:
                        break
                start += y.shape[2]
            first[:, chosen] = found
    return first


def accuracy(model: Model, words: str | Sequence[str]) -> Any:
    """The share of ``words`` that is right. A string names one of the task's sets."""
    return correct(model, words).mean(axis=-1)


def accepted(model: Model, words: Sequence[str]) -> Array:
    """``model.accepts`` for many strings at once, ``(words,)``."""
    verdicts = np.empty((len(model), len(words)), bool)
    for chosen, batch in _batches(model, words):
        verdicts[:, chosen] = accepts_each(model, batch)
    return model.unstack(verdicts)


def reach(model: Model, limit: int = REACH_LIMIT) -> Any:
    """The largest n, or depth of brackets, up to which there is no error; at most ``limit``."""
    language = language_of(model)
    limited("limit", limit)
    reached = np.zeros(len(model), np.int64)
    tested = 0
    while tested < limit and len(unbeaten := np.flatnonzero(reached == tested)):
        depths = range(tested + 1, min(limit, tested + min(max(tested, 16), 256)) + 1)
        n, words = zip(*((n, word) for n in depths for word in language.deep_words(n)))
        tested, right = depths[-1], first_mistakes(model[unbeaten], words) < 0
        reached[unbeaten] = np.where(right, tested + 1, n).min(axis=1) - 1
    return model.unstack(reached)


def bits_per_character(model: Model, text: str, progress: bool = False) -> Any:
    """The mean of −log₂ p over every character but the first, reading ``text`` from end to end.

    Characters that were not in the training text are left out, as if they were not there.
    """
    ids, _ = text_of(model).known([text])
    if len(ids) < 2:
        raise ValueError("The text has fewer than two characters that the model knows.")
    readout, cursor = Readout(Network(model)), Cursor()
    with np.errstate(all="ignore"), progress_bar("scoring", progress) as tick:
        for start in range(0, len(ids) - 1, CHARACTERS_PER_TICK):
            piece = ids[None, start : start + CHARACTERS_PER_TICK + 1]
            read = start + piece.size - 1
            nats = (
                readout.summed_loss(Batch(piece[:, :-1], piece[:, 1:]), cursor).astype(float) / read
            )
            tick(read / (len(ids) - 1), nats)
    return model.unstack(np.where(np.isnan(nats), np.inf, nats) / np.log(2))


def mean_loss(model: Model, words: Sequence[str]) -> Array:
    """Each seed's loss over all the steps of ``words``, ``(seeds,)``."""
    readout, total = Readout(Network(model, max(map(len, words)) + 1)), 0
    for _, some in _batches(model, words):
        batch = task_of(model).batch(some)
        readout.summed_loss(batch)
        total += int(batch.lengths.sum())
    return readout.loss / total


def _words(task: Task, given: Sequence[str]) -> list[str]:
    words = strings(given)
    if isinstance(task, Language) and not (inside := task.contains(words)).all():
        raise ValueError(
            f"{abbreviate(words[inside.argmin()])} is not a word of {task.name}, so it has no "
            "targets. nr.evaluate and model.accepts take any string."
        )
    return words


def _mistakes(y: Array, targets: Array) -> Array:
    """``(seeds, time, batch)``, from y ``(outputs, seeds, time, batch)``. NaN is a mistake."""
    if targets.ndim == 2:
        return (y.argmax(axis=0) != targets) | np.isnan(y[0])
    sign = np.where(np.ascontiguousarray(targets), np.float32(1), np.float32(-1))[:, None]
    return ~(((y - 0.5) * sign).min(axis=0) > 0)


def _batches(model: Model, words: Sequence[str]) -> Iterator[tuple[list[int], list[str]]]:
    """Groups of like length that suit this model, with the positions of their words."""
    streams = isinstance(model.task, Language) and model.task.counters()

    def most(longest: int) -> int:
        stack = sum(model.cell.size(state, longest) or 0 for state in model.cell.states)
        in_cache = UNITS_PER_STEP // ((model.hidden + stack // 8) * len(model))
        return in_cache if streams else min(in_cache, SYMBOLS_PER_BATCH // longest)

    return like_lengths(words, most)
