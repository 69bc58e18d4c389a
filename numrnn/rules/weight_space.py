"""UORO's vectors in the space of weights: θ̃, and each step's outer product b = δvᵀ.

They support just what ``uoro.py`` does with them. A vector has a part for each linear map, and a
number that belongs to one copy of one sequence is ``(copies, 1, seeds, batch)``.

For a few weights, θ̃ is simply written out. With many, passing over it at every step would take
most of the time. But over a few steps it is a combination of what it was and of the b::

    c₀ θ̃ + c₁ b₁ + c₂ b₂ + …

Then only the numbers c need be kept, and its length follows from bₜ·bₖ = (δₜ·δₖ)(vₜ·vₖ).
"""

import functools
from typing import NamedTuple

import numpy as np

from numrnn.core.arrays import Array, dot, outer_sum

MOST_WRITTEN_OUT = 200


class Outer(NamedTuple):
    """c·b at step t, and its length."""

    t: int
    c: Array
    length: Array


class Outers:
    """The b of all the steps, from their ``lengths``, which have time as their first axis."""

    def __init__(self, lengths: Array) -> None:
        self.lengths = lengths

    def __truediv__(self, numbers: Array) -> list[Outer]:
        return [*map(Outer, range(len(numbers)), 1 / numbers, self.lengths / abs(numbers))]

    def norm(self) -> Array:
        return self.lengths


class WrittenOut:
    """θ̃, from its ``parts``, with δ ``(copies, time, …)`` and v ``(time, …)`` for each map."""

    def __init__(self, parts: list[Array], deltas: list[Array], vs: list[Array]) -> None:
        self.deltas, self.vs = deltas, vs
        self.parts = [np.ascontiguousarray(part) for part in parts]
        self.flat = [_flat(part) for part in self.parts]
        self.sums = [np.zeros((len(f), f.shape[2], f.shape[1], 1), f.dtype) for f in self.flat]

    def __itruediv__(self, number: Array) -> "WrittenOut":
        for flat in self.flat:
            flat *= np.reciprocal(number)
        return self

    def __iadd__(self, b: Outer) -> "WrittenOut":
        for part, delta, v in zip(self.parts, self.deltas, self.vs):
            part += (b.c * delta[:, b.t])[:, :, None] * v[b.t]
        return self

    def norm(self) -> Array:
        return np.sqrt(functools.reduce(np.add, [dot(flat, flat) for flat in self.flat]))

    def add_to_gradient(self, number: Array) -> None:
        """g += number·θ̃"""
        for total, flat in zip(self.sums, self.flat):
            total += flat.swapaxes(1, 2) @ number[:, 0, :, :, None]

    def gradient(self, deltas: list[Array]) -> list[Array]:
        """For each map, Σ (δvᵀ + the mean of g over the copies), with these further δ."""
        present = [*map(outer_sum, deltas, self.vs)]
        return [now + g.mean(axis=0).reshape(now.shape) for now, g in zip(present, self.sums)]

    def by_map(self) -> list[Array]:
        """θ̃'s parts, ``(copies, rows, columns, seeds, batch)``. This is the last thing to ask."""
        return self.parts


class Combination:
    """The same, as numbers c ``(copies, 1 + time, seeds, batch)``.

    Its products are taken with the sequences first, so that ``@`` applies.
    """

    def __init__(self, parts: list[Array], deltas: list[Array], vs: list[Array]) -> None:
        self.deltas, self.vs = deltas, vs
        self.by_sequence = [
            (_sequences_first(part), _sequences_first(delta), _sequences_first(v[None]))
            for part, delta, v in zip(parts, deltas, vs)
        ]
        self.squared, self.with_theta, among_b = np.zeros(3, parts[0].dtype)
        for theta, delta, v in self.by_sequence:
            flat = theta.reshape(*theta.shape[:3], -1)
            self.squared = self.squared + np.vecdot(flat, flat)[:, None]
            self.with_theta = self.with_theta + np.einsum("...j,...j", delta @ theta, v)
            among_b = among_b + (delta @ delta.mT.copy()) * (v @ v.mT.copy())
        self.with_theta = _sequences_last(self.with_theta[..., None]).copy()
        self.among_b = _sequences_last(among_b).copy()
        copies, time, _, seeds, batch = self.among_b.shape
        self.c, self.g = np.zeros((2, copies, 1 + time, seeds, batch), parts[0].dtype)
        self.c[:, 0] = 1

    def __itruediv__(self, number: Array) -> "Combination":
        self.c *= 1 / number
        self.squared /= number * number
        return self

    def __iadd__(self, b: Outer) -> "Combination":
        """‖x + y‖² = ‖x‖² + 2x·y + ‖y‖²"""
        along_b = self.c[:, :1] * self.with_theta[:, b.t] + dot(self.c[:, 1:], self.among_b[:, b.t])
        self.squared += 2 * b.c * along_b + b.length * b.length
        self.c[:, 1 + b.t, None] += b.c
        return self

    def norm(self) -> Array:
        return np.sqrt(abs(self.squared))  # rounding can take a sum that cancels below zero

    def add_to_gradient(self, number: Array) -> None:
        self.g += number * self.c

    def gradient(self, deltas: list[Array]) -> list[Array]:
        g, gradients = self.g / len(self.g), []
        for (theta, _, _), of_b, delta, v in zip(self.by_sequence, self.deltas, deltas, self.vs):
            for copy in range(len(g)):
                delta = delta + g[copy, 1:, None] * of_b[copy]
            of_theta = (g[:, 0, :, None] @ theta.reshape(*theta.shape[:3], -1)).sum(axis=0)
            gradients.append(outer_sum(delta, v) + of_theta.reshape(-1, *theta.shape[3:]))
        return gradients

    def by_map(self) -> list[Array]:
        c, parts = self.c.transpose(0, 2, 3, 1)[..., None], []
        for theta, delta, v in self.by_sequence:
            theta *= c[..., :1, :]
            theta += delta.mT @ (c[..., 1:, :] * v)
            parts.append(_sequences_last(theta))
        return parts


def vectors(
    parts: list[Array], deltas: list[Array], vs: list[Array]
) -> tuple[WrittenOut | Combination, Outers]:
    """θ̃ in the form that suits its size, and each step's b."""
    lengths = np.sqrt(sum(dot(delta, delta) * dot(v, v) for delta, v in zip(deltas, vs)))
    weights = sum(part.shape[1] * part.shape[2] for part in parts)
    form = WrittenOut if weights <= MOST_WRITTEN_OUT else Combination
    return form(parts, deltas, vs), Outers(lengths.swapaxes(0, 1))


def _flat(part: Array) -> Array:
    return part.reshape(len(part), -1, *part.shape[3:])


def _sequences_first(matrices: Array) -> Array:
    """``(copies, m, n, seeds, batch)`` as ``(copies, seeds, batch, m, n)``."""
    return np.ascontiguousarray(matrices.transpose(0, 3, 4, 1, 2))


def _sequences_last(matrices: Array) -> Array:
    return matrices.transpose(0, 3, 4, 1, 2)
