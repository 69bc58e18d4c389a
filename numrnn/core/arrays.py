"""How vectors are laid out, and the products and squashing functions that act on them.

A variable is an array ``(features, seeds, batch)``. Features come first so that one gate
is one contiguous slice; seeds and batch come last so that one NumPy call serves them all.
Any further axes, such as time or several directions of differentiation, go in front.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Named = dict[str, Array]

FEATURES = -3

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
    """σ′(a) = y(1 − y), from the output y = σ(a)."""
    slope = ONE - np.asarray(y)
    slope *= y
    return slope


def tanh_slope(y: Array) -> Array:
    """tanh′(a) = 1 − y², from the output y = tanh(a)."""
    return ONE - np.square(y)


def features(rows: slice) -> tuple[Any, ...]:
    """The index of some features of a variable, whatever axes it has in front."""
    return (..., rows, slice(None), slice(None))


def has_time(partial: Array) -> bool:
    """Whether a partial derivative differs from step to step, and is not a constant or a matrix."""
    return partial.ndim == 4


def join(variables: list[Array]) -> Array:
    """The variables one under another, ``[v₁; v₂; …]``."""
    return variables[0] if len(variables) == 1 else np.concatenate(variables, FEATURES)


def matvec(matrix: Array, v: Array, out: Array | None = None) -> Array:
    """Each seed's matrix ``(seeds, m, n)`` times its vectors ``(…, n, seeds, batch)``."""
    if out is None:
        out = np.empty((*v.shape[:FEATURES], matrix.shape[1], len(matrix), v.shape[-1]), v.dtype)
    np.matmul(matrix, v.swapaxes(-3, -2), out.swapaxes(-3, -2))
    return out


def side_by_side(v: Array) -> Array:
    """Steps ``(time, features, seeds, batch)`` as one step of a batch that is time × as wide."""
    return v if v.ndim == 3 else v.transpose(1, 2, 0, 3).reshape(*v.shape[1:3], -1)


def is_wide(m: int, n: int, batch: int) -> bool:
    """Whether δvᵀ is about as large as its factors, so that one product should serve many steps."""
    return 2 * m * n > (m + n) * batch


def outer_sum(delta: Array, v: Array) -> Array:
    """Σ δvᵀ over the batch and any steps, ``(seeds, m, n)``, for m and n features."""
    if is_wide(delta.shape[FEATURES], v.shape[FEATURES], v.shape[-1]):
        delta, v = side_by_side(delta), side_by_side(v)
    products = delta.swapaxes(-3, -2) @ v.swapaxes(-3, -2).mT
    return products if products.ndim == 3 else products.sum(axis=0)


def dot(x: Array, y: Array) -> Array:
    """x·y for each sequence, as a variable with one feature."""
    return np.add.reduce(x * y, FEATURES, keepdims=True)


def norm(x: Array) -> Array:
    """‖x‖, in the same shape."""
    return np.sqrt(dot(x, x))


def by_sequence(matrices: Array) -> Array:
    """Matrices ``(m, …, n, seeds, batch)`` as new ones ``(…, seeds, batch, m, n)``, for ``@``."""
    *between, n, seeds, batch = range(1, matrices.ndim)
    return matrices.transpose(*between, seeds, batch, 0, n).copy()


def accumulate(totals: Named, name: str, term: Array) -> None:
    """``totals[name] += term``, where a missing name is zero. It is never done in place."""
    totals[name] = totals[name] + term if name in totals else term
