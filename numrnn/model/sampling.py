"""Letting a language model write."""

from collections import deque

import numpy as np

from numrnn._support.arguments import real_number
from numrnn._support.limits import limited
from numrnn.core.network import Cursor
from numrnn.core.readout import Readout
from numrnn.model.preconditions import text_of
from numrnn.model.weights import Weights


def sample(
    model: Weights, prompt: str, length: int, temperature: float, rng: np.random.Generator
) -> str:
    """``prompt``, and ``length`` more characters from one network."""
    text = text_of(model)
    model.check_finite()
    temperature = real_number("temperature", temperature, least=0)
    prompt = text.typed(prompt)
    # With no prompt, the network starts as if a line or a word had just ended.
    lead = prompt or next(symbol for symbol in "\n " + text.alphabet if symbol in text.alphabet)
    ids, _ = text.encode([lead])

    net, cursor, written = model.network(), Cursor(), []
    readout = Readout(net, model.loss)
    for _ in range(limited("length", length, least=0)):
        [last] = deque(net.run(ids, cursor=cursor), maxlen=1)
        z = readout.logits(last)[:, 0, -1, 0]
        # The largest of z/T plus Gumbel noise is a draw from softmax(z/T). Multiplying through
        # by T leaves nothing to overflow, and makes T = 0 pick the likeliest.
        ids = np.array([[np.argmax(z + temperature * rng.gumbel(size=len(z)))]])
        written.append(text.alphabet[ids.item()])
    return prompt + "".join(written)
