"""What a learning rule is given: one pass of a model over a batch."""

from collections.abc import Iterator

import numpy as np

from numrnn._support.limits import check_fits
from numrnn.core.arrays import Array, Named
from numrnn.core.network import Cursor, Network
from numrnn.core.noise import Noise
from numrnn.core.readout import Readout
from numrnn.core.step import Step
from numrnn.core.symbols import Symbols, add_outer_sums
from numrnn.model import Model
from numrnn.model.preconditions import check_targets, check_width
from numrnn.rules.tape import record, tape_bytes
from numrnn.tasks import Batch


class GradientSum:
    """Σₜ Fₜᵀλₜ = Σₜ δₜvₜᵀ for each linear map, computed as a few large products."""

    COLUMNS_PER_PRODUCT = 800

    def __init__(self, net: Network) -> None:
        self.net = net
        self.totals = [np.zeros_like(linear.matrix) for linear in net.maps]
        self.deltas: list[list[Array]] = []
        self.inputs: list[list[Array | Symbols]] = []

    def backpropagate(self, step: Step, adjoint: Array) -> Array:
        """Add Fᵀλ to the sum, and return Jᵀλ."""
        old, deltas = step.pull(adjoint)
        self.deltas.append(deltas)
        self.inputs.append(step.given)
        if len(self.deltas) * adjoint.shape[-1] >= self.COLUMNS_PER_PRODUCT:
            self._multiply()
        return old

    def add_local(self, step: Step, adjoint: Array) -> None:
        """Add Fᵀλ to the sum, and send nothing back in time."""
        self.backpropagate(step, adjoint)

    def add(self, gradients: list[Array]) -> None:
        """Add a matrix ``(seeds, rows, columns)`` for each linear map."""
        for total, gradient in zip(self.totals, gradients):
            total += gradient

    def result(self) -> Named:
        """The sum, by parameter name."""
        self._multiply()
        return self.net.unpack(self.totals)

    def _multiply(self) -> None:
        for total, deltas, inputs in zip(self.totals, zip(*self.deltas), zip(*self.inputs)):
            add_outer_sums(total, deltas, inputs)
        self.deltas, self.inputs = [], []


class Episode:
    """Runs ``model`` over ``batch`` once, carrying on from ``cursor`` if one is given.

    A rule reads it with ``unroll`` or with ``scored_steps``, and builds up ``sum``. In both,
    q = ∂ℓₜ/∂sₜ is the derivative through the readout alone, and is zero on padding.
    """

    def __init__(
        self,
        model: Model,
        batch: Batch,
        noise: Noise | None = None,
        cursor: Cursor | None = None,
        dropout: float = 0.0,
    ) -> None:
        check_batch(model, batch)
        self.batch = batch
        self.noise = noise or Noise(model)
        self.cursor = cursor or Cursor()
        # A run that is carried on keeps the stack that it started with.
        self.net = Network(model, batch.inputs.shape[1] if self.cursor.steps == 0 else 0)
        self.readout = Readout(self.net, self.noise, dropout)
        self.sum = GradientSum(self.net)
        self.counted = batch.mask
        """``(batch, time)``: the steps whose loss counts."""
        self._unrolled: tuple[list[Step], Array] | None = None

    @property
    def count(self) -> int:
        """The number of steps that the loss is the mean of."""
        return int(np.count_nonzero(self.counted))

    def steps(self) -> Iterator[Step]:
        """The steps as they are taken."""
        return self.net.run(self.batch.inputs, self.batch.lengths, self.cursor)

    def unroll(self) -> tuple[list[Step], Array]:
        """Every step, and q ``(time, S, seeds, batch)``."""
        if self._unrolled is None:
            needed = tape_bytes(self.net, self.counted.size)
            check_fits(
                needed, "Keeping every step", "Use a smaller batch, or fewer steps, units or seeds."
            )
            steps = record(self.steps())
            weights = self.counted / self.count
            self._unrolled = steps, self.readout.score(steps, self.batch.targets, weights)
        return self._unrolled

    def scored_steps(self) -> Iterator[tuple[Step, Array]]:
        """Each step with its q, in memory that does not grow with the number of steps."""
        if self._unrolled is not None:  # the episode runs only once
            return zip(*self._unrolled)
        return self.readout.scored(self.steps(), self.batch.targets, self.counted, self.count)


def check_batch(model: Model, batch: Batch) -> None:
    """Raise an error that says why ``batch`` does not fit ``model``, if it does not."""
    if not isinstance(batch, Batch):
        raise TypeError("Give an nr.Batch(inputs, targets), or make one with task.batch(words).")
    if (batch.targets.ndim == 3) != (model.loss == "mse"):
        raise ValueError(
            f"Targets of shape {batch.targets.shape} do not fit the loss {model.loss!r}: "
            "'mse' takes (batch, time, outputs), and 'cross-entropy' takes ids (batch, time)."
        )
    check_width("inputs", batch.inputs, model.inputs)
    check_targets(model, batch.targets)
