"""How well a language model predicts a text, in bits per character."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from numrnn._support.files import FilePath
from numrnn.core.arrays import Array
from numrnn.core.network import Cursor
from numrnn.model import Model
from numrnn.model.inference import summed_loss
from numrnn.model.preconditions import text_of
from numrnn.tasks import Batch
from numrnn.tasks.passages import passage
from numrnn.training.progress import progress_bar

UNSEEN_BITS = math.log2(0x110000)
"""The price of a character outside the alphabet: that of one among all of Unicode's, 20.09."""

CHARACTERS_PER_TICK = 4096
FEWEST_LANES, MOST_LANES, RUN_UP = 8, 64, 500

Tick = Callable[[float, Array], None]


def bits_per_character(model: Model, text: FilePath, progress: bool = False) -> Any:
    """The mean of −log₂ p over every character but the first, reading ``text`` from end to end.

    ``text`` is the text itself, the ``Path`` of a file, or a part of the corpus that the model was
    trained on: "train", "validation" or "test". A character that was not in the training text
    costs 20.09 bits, and the network reads on as if it were not there.
    """
    return bits_of(model, *passage(text_of(model), text), progress)


def bits_of(model: Model, ids: Array, unseen: int, progress: bool = False) -> Any:
    """The same, from the ids of a text's known characters and the number of its others."""
    if len(ids) + unseen < 2:
        raise ValueError("The text has fewer than two characters, so there is none to predict.")
    with np.errstate(all="ignore"), progress_bar("scoring", progress) as tick:
        nats = _in_lanes(model, ids, tick)
        nats = _read(model, ids[None], Cursor(), tick) if nats is None else nats
    bits = np.where(np.isnan(nats), np.inf, nats) / np.log(2) + unseen * UNSEEN_BITS
    return model.unstack(bits / (max(len(ids) - 1, 0) + unseen))


def _read(model: Model, lanes: Array, cursor: Cursor, tick: Tick) -> Array:
    """Each seed's summed loss on every character but the first of ``lanes``, ``(lanes, time)``."""
    nats, predicted = np.zeros(len(model)), lanes.shape[1] - 1
    steps = CHARACTERS_PER_TICK // len(lanes)
    for start in range(0, predicted, steps):
        piece = lanes[:, start : start + steps + 1]
        nats += summed_loss(model, Batch(piece[:, :-1], piece[:, 1:]), cursor)
        read = start + piece.shape[1] - 1
        tick(read / predicted, nats / (read * len(lanes)))
    return nats


def _in_lanes(model: Model, ids: Array, tick: Tick) -> Array | None:
    """The same for one text, cut into lanes that are read side by side, which is far quicker.

    A lane should start in the state in which the one before it ends. Most networks forget, so the
    last few hundred characters are enough to find that state, to within rounding. If it turns out
    that they were not, the result is None.
    """
    count = min(MOST_LANES, len(ids) // (3 * RUN_UP))
    if count < FEWEST_LANES or model.memory or model.wiring.depths:
        return None
    length = (len(ids) - 1) // count
    lanes = sliding_window_view(ids, length + 1)[::length][:count]
    run_up, quietly = Cursor(), lambda *_: None
    _read(model, lanes[:-1, -RUN_UP - 1 :], run_up, quietly)
    guessed = np.asarray(run_up.state)
    cursor = Cursor(np.concatenate([model.network().start(1), guessed], axis=-1))
    nats = _read(model, lanes, cursor, tick)
    ends, rounding = np.asarray(cursor.state), 32 * np.finfo(model.dtype).eps
    if not np.allclose(guessed, ends[..., :-1], rounding, rounding):
        return None
    return nats + _read(model, ids[None, count * length :], Cursor(ends[..., -1:]), quietly)
