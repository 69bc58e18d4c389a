"""How well a language model predicts a text, in bits per character."""

import math
from typing import Any

import numpy as np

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
    cursor = Cursor()
    predicted, nats = max(len(ids) - 1, 0), np.zeros(len(model))
    with np.errstate(all="ignore"), progress_bar("scoring", progress) as tick:
        for start in range(0, predicted, CHARACTERS_PER_TICK):
            piece = ids[None, start : start + CHARACTERS_PER_TICK + 1]
            read = start + piece.size - 1
            nats += summed_loss(model, Batch(piece[:, :-1], piece[:, 1:]), cursor)
            tick(read / predicted, nats / read)
    bits = np.where(np.isnan(nats), np.inf, nats) / np.log(2) + unseen * UNSEEN_BITS
    return model.unstack(bits / (predicted + unseen))
