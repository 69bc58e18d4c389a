"""What a learning rule is given, and what it must return."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from numrnn.arrays import Array, Named, outer_sum
from numrnn.inference import check_width
from numrnn.model import Model
from numrnn.network import Network, Step
from numrnn.readout import Readout
from numrnn.rules.tape import record
from numrnn.tasks import Batch


class Episode:
    """One pass of a model over a batch, from the state ``start`` if one is given."""

    def __init__(self, model: Model, batch: Batch, start: Array | None = None) -> None:
        check_batch(model, batch)
        self.batch = batch
        self.net = Network(model)
        self.readout = Readout(self.net)
        self.start = self.net.start(len(batch)) if start is None else start

    def steps(self) -> Iterator[Step]:
        """The steps as they are taken."""
        return self.net.run(self.batch.inputs, self.batch.lengths, self.start)

    def unroll(self) -> tuple[list[Step], Array]:
        """Every step, and q = ∂ℓₜ/∂sₜ through the readout alone, ``(time, S, seeds, batch)``."""
        steps = record(self.steps())
        return steps, self.readout.score(steps, self.batch.targets, self.batch.weights)

    def gradient(self, rule: "Rule") -> Named:
        """Run ``rule``, and return the gradient of every parameter, with an axis of seeds."""
        grads = rule.estimate(self) | self.readout.gradient()
        return {name: np.ascontiguousarray(grads[name]) for name in self.net.params}


class Rule(ABC):
    """A way to estimate the gradient of the recurrent weights. The readout's is always exact."""

    @abstractmethod
    def estimate(self, episode: Episode) -> Named:
        """Run the episode, and return the gradient by name, with an axis of seeds."""


class GradientSum:
    """Σₜ Fₜᵀλₜ = Σₜ δₜvₜᵀ for each linear map, computed as a few large products."""

    COLUMNS_PER_PRODUCT = 800

    def __init__(self, net: Network) -> None:
        self.net = net
        self.totals = [np.zeros_like(linear.matrix) for linear in net.maps]
        self.deltas: list[list[Array]] = []
        self.inputs: list[list[Array]] = []

    def backpropagate(self, step: Step, adjoint: Array) -> Array:
        """Add Fᵀλ to the sum, and return Jᵀλ."""
        old, deltas = step.pull(adjoint)
        self.deltas.append(deltas)
        self.inputs.append(step.inputs)
        if len(self.deltas) * adjoint.shape[-1] >= self.COLUMNS_PER_PRODUCT:
            self._multiply()
        return old

    def result(self) -> Named:
        """The sum, by parameter name."""
        self._multiply()
        return self.net.unpack(self.totals)

    def _multiply(self) -> None:
        for total, deltas, inputs in zip(self.totals, zip(*self.deltas), zip(*self.inputs)):
            total += outer_sum(np.concatenate(deltas, axis=-1), np.concatenate(inputs, axis=-1))
        self.deltas, self.inputs = [], []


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
    check_width("targets", batch.targets, model.outputs)
