"""SnAp-1 (Menick et al. 2021): RTRL in which a weight tracks only the units it moves at once."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from numrnn.core.arrays import Array
from numrnn.core.chain import Step
from numrnn.core.network import Network
from numrnn.core.noise import Noise
from numrnn.rules.online import OnlineRule


class Trace(NamedTuple):
    """The entries of one linear map's M that are kept: K state variables for each row."""

    M: Array  # (rows, K, columns, seeds, batch)
    states: Array  # (rows, K): which state variables those are
    mask: Array  # (rows, K, 1, 1): false where a row reaches fewer than K


@dataclass(frozen=True)
class SnAp1(OnlineRule):
    """RTRL under a fixed mask, which is true where one step can carry a weight to a unit::

        M ← mask ⊙ (J M + F)
        g = Mᵀq

    In one layer of most cells, a weight reaches its own unit alone. The rule then ignores
    whatever passes from one unit to another: it has no noise, but it is biased.
    """

    def start(self, net: Network, batch: int) -> list[Trace]:
        traces = []
        for reached, (rows, columns) in zip(_reached(net), net.map_shapes):
            states = np.argsort(~reached, axis=1, kind="stable")[:, : reached.sum(axis=1).max()]
            [M] = self.zeros(net, [(rows, states.shape[1], columns, net.seeds, batch)])
            traces.append(
                Trace(M, states, np.take_along_axis(reached, states, axis=1)[..., None, None])
            )
        return traces

    def advance(
        self, influence: list[Trace], step: Step, q: Array, noise: Noise
    ) -> tuple[list[Trace], list[Array]]:
        J, Ds = step.dense()
        new_influence, gradients = [], []
        # Row i of a map keeps the state variables k and l. j is a column, s a seed, b a sequence.
        for (M, states, mask), D, v in zip(influence, Ds, step.inputs):
            J_ikl = J[states[:, :, None], states[:, None, :]] * mask[:, :, None]
            D_ik = D[states, np.arange(len(states))[:, None]]
            M = np.einsum("iklsb,iljsb->ikjsb", J_ikl, M) + D_ik[:, :, None] * v
            new_influence.append(Trace(M, states, mask))
            gradients.append(np.einsum("iksb,ikjsb->sij", q[states], M))
        return new_influence, gradients


def _reached(net: Network) -> list[Array]:
    """For each linear map, ``(rows, S)``: whether a row can move that variable's unit in one step.

    A zero derivative may be an accident of the weights. NaN survives even multiplication by
    zero, so pulling NaN back finds every path that the cell's structure allows.
    """
    step = Step(net.step(np.zeros(1, int), net.start(1)), 0)
    unit = np.arange(net.size)
    for parts in net.wiring.parts:  # a unit's h and c share a number, and a stack's cells do not
        for name in parts.keys() - net.wiring.depths.keys():
            unit[parts[name]] = unit[parts["h"]]
    probes = np.where(unit[:, None] == unit, np.nan, 0).astype(net.dtype)
    with np.errstate(invalid="ignore"):
        deltas = step.deltas(probes[..., None, None].repeat(net.seeds, axis=2))
    return [np.isnan(delta[..., 0, 0]).T for delta in deltas]
