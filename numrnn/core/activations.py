"""Squashing functions and their slopes. A slope takes the function's output, not its input."""

import numpy as np

from numrnn.core.arrays import Array

# NumPy takes longer to convert a Python number than to multiply a small array by it.
# Both constants are exact in float32, and neither changes the dtype of an array.
HALF = np.array(0.5, np.float32)
ONE = np.array(1.0, np.float32)

tanh = np.tanh


def sigmoid(a: Array) -> Array:
    """σ(a) = (1 + tanh(a/2))/2, which cannot overflow and saturates to exactly 0 and 1."""
    y = tanh(np.asarray(a) * HALF)
    y *= HALF
    y += HALF
    return y


def sigmoid_slope(y: Array) -> Array:
    """σ′(a) = y(1 − y), where y = σ(a)."""
    slope = ONE - np.asarray(y)
    slope *= y
    return slope


def tanh_slope(y: Array) -> Array:
    """tanh′(a) = 1 − y², where y = tanh(a)."""
    return ONE - np.square(y)
