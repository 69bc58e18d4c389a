"""The readout: logits z = W_out h + b_out from the top layer, and the loss on them.

A model with a memory adds V_out σ, where σ is the summary of what it retrieved.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from numrnn.core.arrays import Array, Named, constant, join, outer_sum
from numrnn.core.linear import Linear
from numrnn.core.losses import LOSSES
from numrnn.core.network import STEPS_PER_CHUNK, Cursor, Network
from numrnn.core.noise import Noise
from numrnn.core.step import Step
from numrnn.tasks import Batch

STEPS_PER_SCORE = 8  # scoring a few steps together saves NumPy calls


class Readout:
    """Scores steps against their targets. It sums the loss and its own exact gradient.

    With ``dropout``, scoring hides that share of h at random, and scales up the rest.
    """

    def __init__(self, net: Network, noise: Noise | None = None, dropout: float = 0.0) -> None:
        self.net, self.noise, self.dropout = net, noise, dropout
        self.criterion = LOSSES[net.model.loss]
        summary = {"summary": "memory.V"} if net.attention else {}
        self.linear = Linear("z", ["out"], {"h": "W", **summary, "1": "b"})
        self.linear.load(net.params, net.model.hidden, constants=["1"])
        self._loss = np.zeros(net.seeds)  # float32 could not add up a long text
        self._gradient = np.zeros_like(self.linear.matrix)

    @property
    def loss(self) -> Array:
        """Each seed's loss so far."""
        return self._loss.astype(self.net.dtype)

    def outputs(self, steps: Iterable[Step]) -> Iterator[Array]:
        """The outputs y, in chunks ``(outputs, seeds, time, batch)`` of consecutive steps."""
        remaining = (step.outputs for step in steps)
        while chunk := list(islice(remaining, STEPS_PER_CHUNK)):
            z, _ = self._logits(chunk)
            yield self.criterion.outputs(z).reshape(*z.shape[:2], len(chunk), -1)

    def score(self, steps: Sequence[Step], targets: Array, weights: Array) -> Array:
        """Add these steps' loss, and return q = ∂ℓₜ/∂sₜ, ``(time, S, seeds, batch)``.

        ``targets`` and ``weights`` begin with the axes ``(batch, time)``. For a model with a
        memory, q has further rows after the first S, which hold ∂ℓₜ/∂σₜ.
        """
        kept = self._kept(weights.size)
        dz, v = self._add_loss(steps, targets, weights, kept)
        adjoints = {"z": dz, "0": dz}
        self.linear.pull(v, adjoints)
        if kept is not None:
            adjoints["h"] *= kept
        self._gradient += outer_sum(dz, v)

        def by_step(name: str) -> Array:
            return (
                adjoints[name].reshape(-1, self.net.seeds, *weights.T.shape).transpose(2, 0, 1, 3)
            )

        q = np.zeros((len(steps), *steps[0].state.shape), dz.dtype)
        q[self.net.top] = by_step("h")
        return join([q, by_step("summary")]) if self.net.attention else q

    def scored(
        self, steps: Iterator[Step], targets: Array, mask: Array, total: int = 1
    ) -> Iterator[tuple[Step, Array]]:
        """Each step with its q, keeping only a few at a time. The loss is divided by ``total``."""
        for chunk, now in _chunks(steps, mask.shape[1]):
            yield from zip(chunk, self.score(chunk, targets[:, now], mask[:, now] / total))

    def summed_loss(self, batch: Batch, cursor: Cursor | None = None) -> Array:
        """Run over ``batch``, and return each seed's loss so far, summed over steps."""
        steps = self.net.run(batch.inputs, batch.lengths, cursor)
        for chunk, now in _chunks(steps, batch.mask.shape[1]):
            self._add_loss(chunk, batch.targets[:, now], batch.mask[:, now])
        return self.loss

    def gradient(self) -> Named:
        """The gradient of the loss so far, for the readout's parameters."""
        return self.linear.unpack(self._gradient)

    def logits(self, step: Step) -> Array:
        """One step's z, ``(outputs, seeds, batch)``."""
        return self._logits([step.outputs])[0]

    def _add_loss(
        self, steps: Sequence[Step], targets: Array, weights: Array, kept: Array | None = None
    ) -> tuple[Array, Any]:
        """Add these steps' loss, and return ∂loss/∂z with the readout's input v."""
        z, v = self._logits([step.outputs for step in steps], kept)
        targets = targets.swapaxes(0, 1).reshape(-1, *targets.shape[2:])
        loss, dz = self.criterion(z, targets, weights.T.astype(z.dtype).ravel())
        self._loss += loss
        return dz, v

    def _kept(self, positions: int) -> Array | None:
        if self.noise is None or not self.dropout:
            return None
        draws = self.noise.uniform([self.net.model.hidden], positions)
        return (draws >= self.dropout) * self.net.dtype.type(1 / (1 - self.dropout))

    def _logits(self, outputs: list[list[Array]], kept: Array | None = None) -> tuple[Array, Any]:
        # Steps side by side are just a wider batch, which takes one product.
        values = {
            name: np.concatenate(series, axis=-1)
            for name, series in zip(self.linear.sources, zip(*outputs))
        }
        if kept is not None:
            values["h"] *= kept
        values["1"] = constant(1, (1, *values["h"].shape[1:]), self.net.dtype)
        v = self.linear.forward(values)
        return values["z"], v


def _chunks(steps: Iterator[Step], time: int) -> Iterator[tuple[list[Step], slice]]:
    """A few steps at a time, with their place on the time axis."""
    for start in range(0, time, STEPS_PER_SCORE):
        yield list(islice(steps, STEPS_PER_SCORE)), slice(start, start + STEPS_PER_SCORE)
