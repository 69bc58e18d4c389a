"""What the readout's logits z mean, and how wrong they are.

Logits are ``(outputs, seeds, positions)``, where a position is one step of one sequence.
``weights`` is ``(positions,)``: zero on padding, and one over the number of steps elsewhere.
"""

import numpy as np

from numrnn.core.activations import sigmoid, sigmoid_slope
from numrnn.core.arrays import Array

RAREST = np.exp(-10)


class SquaredError:
    """y = σ(z), with ℓ the mean of (y − target)². Targets are ``(positions, outputs)``."""

    def outputs(self, z: Array) -> Array:
        return sigmoid(z)

    def prior(self, targets: Array, outputs: int) -> Array:
        """The logits that give each output its mean target."""
        mean = np.clip(targets.mean(axis=0), RAREST, 1 - RAREST)
        return np.log(mean / (1 - mean))

    def __call__(self, z: Array, targets: Array, weights: Array) -> tuple[Array, Array]:
        """Each seed's weighted loss, and ∂loss/∂z."""
        y = sigmoid(z)
        error = y - targets.T.astype(z.dtype, order="C")[:, None]
        weighted = error * (weights * (2 / len(z)))
        return np.einsum("osp,osp->s", weighted, error) / 2, weighted * sigmoid_slope(y)


class CrossEntropy:
    """y = softmax(z), with ℓ = −ln y[target]. Targets are symbol ids, ``(positions,)``."""

    def outputs(self, z: Array) -> Array:
        y = np.exp(z - z.max(axis=0))
        return y / y.sum(axis=0)

    def prior(self, targets: Array, outputs: int) -> Array:
        """The logits that give each symbol its frequency."""
        return np.log(np.maximum(np.bincount(targets, minlength=outputs) / len(targets), RAREST))

    def __call__(self, z: Array, targets: Array, weights: Array) -> tuple[Array, Array]:
        """Each seed's weighted loss, and ∂loss/∂z = y − onehot(target)."""
        right = targets, slice(None), np.arange(len(targets))
        z = z - z.max(axis=0)
        exp_z = np.exp(z)
        total = exp_z.sum(axis=0)
        dz = exp_z * (weights / total)
        dz[right] -= weights[:, None]
        return (np.log(total) - z[right].T) @ weights, dz


LOSSES: dict[str, SquaredError | CrossEntropy] = {
    "mse": SquaredError(),
    "cross-entropy": CrossEntropy(),
}
