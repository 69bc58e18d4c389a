"""The array layout that all shared code uses, and the few products that know it.

A variable is an array ``(features, seeds, batch)``. Features come first so that one gate
is one contiguous slice; seeds and batch come last so that one NumPy call serves them all.
Any further axes, such as time or several directions of differentiation, go in front.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Named = dict[str, Array]

FEATURES = -3


def rows(start: int, stop: int) -> tuple[Any, ...]:
    """The index of features ``start`` to ``stop`` of a variable."""
    return (..., slice(start, stop), slice(None), slice(None))


def join(variables: list[Array]) -> Array:
    """The variables one under another, ``[v₁; v₂; …]``."""
    return variables[0] if len(variables) == 1 else np.concatenate(variables, FEATURES)


def matvec(matrix: Array, v: Array) -> Array:
    """Each seed's matrix ``(seeds, m, n)`` times its vectors ``(…, n, seeds, batch)``."""
    shape = list(v.shape)
    shape[FEATURES] = matrix.shape[1]
    out = np.empty(shape, matrix.dtype)
    np.matmul(matrix, v.swapaxes(-3, -2), out.swapaxes(-3, -2))
    return out


def outer_sum(delta: Array, v: Array) -> Array:
    """Σ δvᵀ over the batch, ``(seeds, m, n)``, for variables with m and n features."""
    return delta.transpose(1, 0, 2) @ v.transpose(1, 2, 0)


def by_sequence(matrices: Array) -> Array:
    """Matrices ``(m, n, seeds, batch)`` as ``(seeds, batch, m, n)``, so that ``@`` applies."""
    return np.ascontiguousarray(matrices.transpose(2, 3, 0, 1))


@functools.lru_cache(maxsize=32)
def constant(value: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """A read-only array of one value, which takes no memory."""
    return np.broadcast_to(np.array(value, dtype), shape)


def accumulate(totals: Named, name: str, term: Array) -> None:
    """``totals[name] += term``, where a missing name is zero.

    Never in place, since one array may stand under several names.
    """
    totals[name] = totals[name] + term if name in totals else term
