"""How a network's accuracy stands up to noise in its state."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from numrnn._support.arguments import choose, real_number
from numrnn.core.network import Cursor
from numrnn.core.noise import Noise
from numrnn.core.readout import Readout
from numrnn.model import Model
from numrnn.model.preconditions import language_of
from numrnn.training.evaluation import scorable


def noisy_accuracy(
    model: Model, words: str | Sequence[str], state: str = "h", variance: float = 0.2, rng: int = 0
) -> Any:
    """The share of ``words`` that is right, with Gaussian noise added to a state at every step.

    The noise goes into what is carried to the next step, so each output is read before it.
    """
    language, words = language_of(model), scorable(model, words)
    state = choose("state", state, model.cell.states)
    size = real_number("variance", variance, least=0) ** 0.5
    if not language.lengths(words).any():  # the empty word has no output to get wrong
        return model.unstack(np.ones(len(model)))
    batch = language.batch(words)
    net, noise = model.network(batch.inputs.shape[1]), Noise(model, rng)
    readout, right = Readout(net, model.loss), np.ones((len(model), len(batch)), bool)
    cursor = Cursor()
    with np.errstate(all="ignore"):  # a network that overflows is simply wrong
        for t in range(batch.inputs.shape[1]):
            [tape] = net.run(batch.inputs[:, t : t + 1], cursor=cursor)
            signs = np.where(batch.targets[:, t].T, 1, -1)[:, None]
            right &= (readout.logits(tape)[:, :, 0] * signs > 0).all(axis=0) | ~batch.mask[:, t]
            noisy = cursor.state = tape.state[0]
            for carried in (noisy[parts[state]] for parts in net.wiring.parts):
                carried += size * noise.normal([len(carried)], len(batch))
    return model.unstack(right.mean(axis=1))
