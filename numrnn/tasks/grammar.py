"""Random bracket words of any length, from the grammar S → (S) | SS | ε.

The three rules have probabilities 1/2, 1/4 and 1/4. That process is critical: its words
have infinite mean length, so expanding it overflows the stack, and waiting for a long word
is hopeless. This module draws the length first and then a word of exactly that length,
with the probabilities that the grammar gives.

A word with n pairs is a tree with n + 1 nodes, in which a pair's children are the pairs
directly inside it. Let G be the generating function of words and A that of single
bracketed words. G = A + G²/4 + 1/4 gives G = 2 − √(3 − 4A), and the grammar's trees are
those in which each node independently has m children with probability [Aᵐ]G / 2ᵐ.
"""

import numpy as np

from numrnn.core.arrays import Array

_TERMS = 72  # both series below fall geometrically, and are under rounding by then


def _square_root_series(ratio: float, terms: int) -> Array:
    """The Taylor coefficients of √(1 − ratio·x)."""
    k = np.arange(1, terms)
    return np.cumprod([1.0, *(ratio * (k - 1.5) / k)])


CHILDREN = 2 * (np.arange(_TERMS) == 0) - np.sqrt(3) * _square_root_series(2 / 3, _TERMS)
"""The probability that a node has 0, 1, 2, … children."""


def pair_probabilities(most: int) -> Array:
    """The probability that the grammar's word has 0, 1, … ``most`` pairs.

    With A = xG/2, these are the coefficients of G = 2 − x − √3·√(1 − x)·√(1 − x/3).
    """
    roots = np.convolve(_square_root_series(1, most + 2), _square_root_series(1 / 3, _TERMS))
    probabilities = -np.sqrt(3) * roots
    probabilities[:2] += 2, -1
    return probabilities[: most + 1]


def draw_shapes(pairs: Array, rng: np.random.Generator) -> Array:
    """One word for each entry of ``pairs``, end to end, as true for "(" and false for ")"."""
    children = _draw_trees(pairs + 1, rng)
    # Reading nodes in order, the number still awaited changes by children − 1 at each.
    # A node's subtree ends where that number first falls below its value at the node.
    awaited = np.concatenate([[0], np.cumsum(children - 1)])
    keys = awaited * len(awaited) + np.arange(len(awaited))
    in_order = np.sort(keys)
    ends = in_order[np.searchsorted(in_order, keys[:-1] - len(awaited))] % len(awaited)

    is_pair = np.ones(len(children), bool)
    is_pair[_starts(pairs + 1)] = False  # roots stand for whole words
    closed_before = np.cumsum(np.bincount(ends[is_pair], minlength=len(awaited)))[:-1]
    opens = np.zeros(2 * pairs.sum(), bool)
    opens[np.arange(pairs.sum()) + closed_before[is_pair]] = True
    return opens


def shuffle_within(groups: Array, rng: np.random.Generator) -> Array:
    """A random permutation that keeps each run of equal, ascending ``groups`` in place."""
    return np.argsort(groups + rng.random(len(groups)) / 2)


def _draw_trees(sizes: Array, rng: np.random.Generator) -> Array:
    """Each node's number of children, in depth-first order, for trees of the given sizes.

    This is Devroye's method. Draw how many nodes have each number of children, until the
    children add up to size − 1. Shuffle the nodes: exactly one rotation is then a tree.
    """
    number = np.arange(min(_TERMS, sizes.max()))
    chances = CHILDREN[number] / CHILDREN[number].sum()
    tallies = np.zeros((len(sizes), len(number)), np.int64)
    tallies[:, 0] = 1
    waiting = np.flatnonzero(sizes > 1)
    while len(waiting):
        drawn = rng.multinomial(sizes[waiting], chances)
        fits = drawn @ number == sizes[waiting] - 1
        tallies[waiting[fits]] = drawn[fits]
        waiting = waiting[~fits]

    tree = np.repeat(np.arange(len(sizes)), sizes)
    children = np.repeat(np.tile(number, len(sizes)), tallies.ravel())[shuffle_within(tree, rng)]
    total, starts = len(children), _starts(sizes)
    # The rotation that is a tree starts just after the first lowest point of the running sum.
    lowest = np.minimum.reduceat(np.cumsum(children - 1) * total + np.arange(total), starts) % total
    shift = (lowest + 1 - starts)[tree]
    return children[starts[tree] + (np.arange(total) - starts[tree] + shift) % sizes[tree]]


def _starts(sizes: Array) -> Array:
    return np.cumsum(sizes) - sizes
