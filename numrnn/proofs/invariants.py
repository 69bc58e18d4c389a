"""Bounds on a saturated unit that hold after every prefix of every word.

Bounding c alone proves nothing about a counter: "some large number", less 1, may be any number.
So we tie c to the language's true counts n, and bound the remainder r = c − w·n. Any weights w
give true bounds. For a counter, the right ones make r a constant.

The bounds start empty and grow until no edge of the automaton leads outside them. By induction
on the length of the prefix, they then hold for all.
"""

import numpy as np

from numrnn.core.arrays import Array
from numrnn.proofs.automaton import Automaton

WIDEST = 20
"""A bound that passes this is given up, so that the search ends for a unit that drifts."""


def unit_bounds(
    graph: Automaton, changes: Array, keep: Array, step: Array, whole: int
) -> tuple[Array, int]:
    """The least and greatest c after each edge, ``(2, edges)``, and how far they can be trusted.

    In floats, c stops at ±``whole``. That cannot break a bound on r while the counts add up to
    no more than the number that is returned.
    """
    low, high, limit = np.array(-np.inf), np.array(np.inf), whole
    for w in _weights(changes, step * keep):
        wn = np.array([_least(w, graph), -_least(-w, graph)])[:, graph.target]
        # Along an edge, r moves by step − w·change. After a reset, it is step − w·n.
        moves, resets = (step - changes @ w)[graph.symbol], step[graph.symbol] - wn[::-1]
        r_low = _least_fixed_point(graph, keep[graph.symbol], moves, resets[0])
        r_high = -_least_fixed_point(graph, keep[graph.symbol], -moves, -resets[1])
        low, high = np.maximum(low, r_low + wn[0]), np.minimum(high, r_high + wn[1])
        limit = min(
            limit,
            whole - int(r_low.max(initial=0)) * bool(w.max() > 0),
            whole + int(r_high.min(initial=0)) * bool(w.min() < 0),
        )
    return np.array([low, high]), limit


def _weights(changes: Array, step: Array) -> Array:
    """No tie at all, the one that fits the steps as counts go up, and as they go down."""
    fits = [
        np.linalg.lstsq(changes[chosen], step[chosen])[0]
        for chosen in [(changes > 0).any(axis=1), (changes < 0).any(axis=1)]
    ]
    return np.unique(np.clip(np.round([0 * fits[0], *fits]), -1, 1).astype(int), axis=0)


def _least(w: Array, graph: Automaton) -> Array:
    """The least w·n in each state."""
    return graph.low[:, w > 0].sum(axis=1) - graph.high[:, w < 0].sum(axis=1)


def _least_fixed_point(graph: Automaton, keep: Array, moves: Array, resets: Array) -> Array:
    """A lower bound on r after each edge. r starts at 0."""
    bound = np.full(len(graph.low), np.inf)
    bound[0] = 0
    while True:
        after = np.where(keep, bound[graph.source] + moves, resets)
        reached = np.where(after < -WIDEST, -np.inf, np.minimum(after, WIDEST))
        new = bound.copy()
        np.minimum.at(new, graph.target, np.where(after == np.inf, np.inf, reached))
        if np.array_equal(new, bound):
            return after
        bound = new
