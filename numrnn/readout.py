"""The readout: logits z = W_out h + b_out from the top layer, and the loss on them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from numrnn.arrays import Array, Named, outer_sum
from numrnn.cells.linear import Linear
from numrnn.losses import LOSSES
from numrnn.network import STEPS_PER_CHUNK, Network, Step


class Readout:
    """Scores steps against their targets. It sums the loss and its own exact gradient."""

    def __init__(self, net: Network) -> None:
        self.net = net
        self.criterion = LOSSES[net.model.loss]
        self.linear = Linear("z", ["out"], {"h": "W", "1": "b"})
        self.linear.load(net.params, constants=["1"])
        self.loss = np.zeros(net.seeds, net.dtype)
        self._gradient = np.zeros_like(self.linear.matrix)

    def outputs(self, steps: Iterable[Step]) -> Iterator[Array]:
        """The outputs y, in chunks ``(outputs, seeds, time, batch)`` of consecutive steps."""
        remaining = (step.output for step in steps)
        while chunk := list(islice(remaining, STEPS_PER_CHUNK)):
            z, _ = self._logits(chunk)
            yield self.criterion.outputs(z).reshape(*z.shape[:2], len(chunk), -1)

    def score(self, steps: Sequence[Step], targets: Array, weights: Array) -> Array:
        """Add these steps' loss, and return q = ∂ℓₜ/∂sₜ, ``(time, S, seeds, batch)``.

        ``targets`` and ``weights`` begin with the axes ``(batch, time)``.
        """
        z, v = self._logits([step.output for step in steps])
        targets = targets.swapaxes(0, 1).reshape(-1, *targets.shape[2:])
        loss, dz = self.criterion(z, targets, weights.T.astype(z.dtype).ravel())
        adjoints = {"z": dz, "0": dz}
        self.linear.pull(v, adjoints)
        self.loss += loss
        self._gradient += outer_sum(dz, v)

        q = np.zeros((len(steps), *steps[0].state.shape), z.dtype)
        q[self.net.top] = (
            adjoints["h"].reshape(-1, self.net.seeds, *weights.T.shape).transpose(2, 0, 1, 3)
        )
        return q

    def score_all(self, steps: Iterator[Step], targets: Array, weights: Array) -> Array:
        """Score a whole run without keeping it, and return the loss so far."""
        for start in range(0, weights.shape[1], STEPS_PER_CHUNK):
            now = slice(start, start + STEPS_PER_CHUNK)
            self.score(list(islice(steps, STEPS_PER_CHUNK)), targets[:, now], weights[:, now])
        return self.loss

    def gradient(self) -> Named:
        """The gradient of the loss so far, for the readout's parameters."""
        return self.linear.unpack(self._gradient)

    def _logits(self, outputs: list[Array]) -> tuple[Array, Array]:
        # Steps side by side are just a wider batch, which takes one product.
        h = np.concatenate(outputs, axis=-1)
        values = {"h": h, "1": np.ones((1, *h.shape[1:]), h.dtype)}
        v = self.linear.forward(values)
        return values["z"], v
