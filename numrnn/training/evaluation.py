"""How well networks do: accuracy, reach, loss and bits per character.

A string is right only if every output at every step is: on the right side of 0.5 for the
"mse" loss, and the most probable symbol for "cross-entropy".
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from numrnn.arguments import whole_number
from numrnn.arrays import Array
from numrnn.inference import accepts_each, language_of, task_of, text_of
from numrnn.model import Model
from numrnn.network import Cursor, Network
from numrnn.readout import Readout
from numrnn.tasks import Batch
from numrnn.training.progress import progress_bar

REACH_LIMIT = 1000

UNITS_PER_STEP = 16_000  # enough to hide the cost of a NumPy call, and few enough for the cache
SYMBOLS_PER_BATCH = 1_000_000
CHARACTERS_PER_TICK = 4096


def correct(model: Model, words: str | Sequence[str]) -> Array:
    """Whether each of ``words`` is right, ``(words,)``. A string names one of the task's sets."""
    words = task_of(model).words(words, model.data_seed) if isinstance(words, str) else words
    net = Network(model)
    right = np.ones((len(model), len(words)), bool)
    with np.errstate(all="ignore"):  # a network that overflows is simply wrong
        for chosen, batch in _batches(model, words):
            start = 0
            for y in Readout(net).outputs(net.run(batch.inputs)):
                now = slice(start, start + y.shape[2])
                wrong = _mistakes(y, batch.targets[:, now].T) & batch.mask[:, now].T
                right[:, chosen] &= ~wrong.any(axis=1)
                start = now.stop
                if not right[:, chosen].any():
                    break
    return model.unstack(right)


def accuracy(model: Model, words: str | Sequence[str]) -> Any:
    """The share of ``words`` that is right. A string names one of the task's sets."""
    return correct(model, words).mean(axis=-1)


def accepted(model: Model, words: Sequence[str]) -> Array:
    """``model.accepts`` for many strings at once, ``(words,)``."""
    verdicts = np.empty((len(model), len(words)), bool)
    for chosen, batch in _batches(model, words):
        verdicts[:, chosen] = accepts_each(model, batch.inputs, batch.lengths)
    return model.unstack(verdicts)


def reach(model: Model, limit: int = REACH_LIMIT) -> Any:
    """The largest n, or depth of brackets, up to which there is no error; at most ``limit``."""
    language = language_of(model)
    whole_number("limit", limit)
    reached = np.zeros(len(model), np.int64)
    tested = 0
    while tested < limit and len(unbeaten := np.flatnonzero(reached == tested)):
        depths = range(tested + 1, min(limit, tested + min(max(tested, 16), 256)) + 1)
        n, words = zip(*((n, word) for n in depths for word in language.deep_words(n)))
        tested = depths[-1]
        reached[unbeaten] = np.where(correct(model[unbeaten], words), tested + 1, n).min(axis=1) - 1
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
    readout, total = Readout(Network(model)), 0
    for _, batch in _batches(model, words):
        readout.summed_loss(batch)
        total += int(batch.lengths.sum())
    return readout.loss / total


def _mistakes(y: Array, targets: Array) -> Array:
    """``(seeds, time, batch)``, from y ``(outputs, seeds, time, batch)``. NaN is a mistake."""
    if targets.ndim == 2:
        return (y.argmax(axis=0) != targets) | np.isnan(y[0])
    sign = np.where(np.ascontiguousarray(targets), np.float32(1), np.float32(-1))[:, None]
    return ~(((y - 0.5) * sign).min(axis=0) > 0)


def _batches(model: Model, words: Sequence[str]) -> Iterator[tuple[list[int], Batch]]:
    """Batches of like length, with the positions of their words."""
    if len(words) == 0:
        raise ValueError("Give at least one string.")
    order = sorted(range(len(words)), key=lambda k: -len(words[k]))
    start = 0
    while start < len(order):
        most = min(
            UNITS_PER_STEP // (model.hidden * len(model)),
            SYMBOLS_PER_BATCH // (len(words[order[start]]) + 1),
        )
        chosen = order[start : start + max(most, 1)]
        yield chosen, task_of(model).batch([words[k] for k in chosen])
        start += len(chosen)
