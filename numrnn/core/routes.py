"""Choosing, once, which edges a walk of the chain rule must take, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from numrnn.core.stages import Product


class Link(NamedTuple):
    """An edge whose ends have been given their rows."""

    y: slice
    x: slice
    pull: Product | None
    push: Product | None


class Move(NamedTuple):
    """``target = product(the partial of edge, source)``, or with ``adds``, ``target += …``."""

    edge: int
    product: Product
    source: slice
    target: slice
    adds: bool


@dataclass(frozen=True, eq=False)
class Route:
    """The moves that carry a vector from the rows ``given`` to those that are wanted."""

    given: slice
    moves: list[Move]
    zeros: list[slice]
    """Rows that are read or added to before anything has been written there."""


def plan_route(
    links: Sequence[Link], given: slice, wanted: Sequence[slice], backwards: bool = True
) -> Route:
    """Adjoints go ``backwards``, from each y to its x. Tangents go the other way.

    Edges that the given rows do not reach, or that lead to nothing wanted, are left out.
    """
    moves = [
        Move(k, product, *((y, x) if backwards else (x, y)), adds=False)
        for k, (y, x, pull, push) in enumerate(links)
        if (product := pull if backwards else push)
        if y != x  # a sum that was made in place has nothing to pass to itself
    ]
    height = max(rows.stop for rows in [given, *wanted, *(end for m in moves for end in m[2:4])])
    matters, written, cleared = np.zeros((3, height), bool)

    useful = []
    for rows in wanted:
        matters[rows] = True
    for move in moves if backwards else reversed(moves):  # from the walk's end to its start
        if matters[move.target].any():
            matters[move.source] = True
            useful.append(move)

    taken = []
    written[given] = True
    for move in reversed(useful):
        if written[move.source].any():
            adds = bool(written[move.target].any())
            for rows in [move.source, move.target][: 1 + adds]:
                cleared[rows] |= ~written[rows]
            written[move.target] = True
            taken.append(move._replace(adds=adds))
    for rows in wanted:
        cleared[rows] |= ~written[rows]
    ends = np.flatnonzero(np.diff(cleared, prepend=False, append=False)).reshape(-1, 2)
    return Route(given, taken, [slice(*span) for span in ends.tolist()])
