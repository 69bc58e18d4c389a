"""Why a network that was not driven to saturation stops counting, and at what depth.

Within a run of one symbol, a unit follows c′ = (1 − leak)·c + step. The leak is read from the
Jacobian, and the step from the trace. A leak makes the steps shrink on the way up and grow on the
way down, and so does to the count what unequal steps do: at the end it is not back where it began.
For a GRU, h′ = z⊙h + (1 − z)⊙n has leak = 1 − z, and its step can be no greater than that leak.
"""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from numrnn._support.tables import Table
from numrnn.core.arrays import Array
from numrnn.core.network import Network
from numrnn.core.readout import Readout
from numrnn.model import Model
from numrnn.model.preconditions import check_single, language_of
from numrnn.proofs.search import find_mistake
from numrnn.tasks import abbreviate
from numrnn.training import reach

TRACED_DEPTH = 50
DEPTHS = np.unique(np.geomspace(TRACED_DEPTH + 1, 2**24, 600).round())
"""Those at which failure is looked for, about 2% apart."""


class Drift(NamedTuple):
    """A unit that goes one way in a run of one symbol, and back in a run of another."""

    unit: int
    symbols: str
    leak: float
    leak_down: float
    """The share of its value that the unit loses at a step, on the way up and on the way down."""

    up: float
    down: float

    @property
    def imbalance(self) -> float:
        """By what share the step down exceeds the step up."""
        return -self.down / self.up - 1


@dataclass(frozen=True, repr=False)
class Diagnosis:
    units: list[Drift]

    traced: int
    """The depth that was traced: 50, or the network's reach if that is less."""

    predicted: int | None
    """The first depth that should fail, or None if none up to 2²⁴ should."""

    counterexample: str | None

    def table(self) -> Table:
        """A row for each counting unit, and the verdict below."""
        rows = [
            [str(d.unit), d.symbols, f"{d.leak:.2g}", f"{d.leak_down:.2g}", f"{d.up:+.4f}",
             f"{d.down:+.4f}", f"{d.imbalance:+.3%}"]
            for d in self.units
        ]  # fmt: skip
        if self.predicted is None:
            notes = [f"Its traces to depth {self.traced} predict no failure."]
        elif self.predicted <= TRACED_DEPTH:
            notes = [f"It fails at depth {self.predicted}, which is seen and not predicted."]
        else:
            notes = [f"Its traces to depth {self.traced} predict failure at {self.predicted:,}."]
        if (leak := min((d.leak for d in self.units), default=0)) > 0.01:
            notes += [f"Each step up is about {leak:.0%} smaller than the one before."]
        word = self.counterexample
        notes += [f"It is wrong on {abbreviate(word)}." if word else "No failing word was found."]
        head = ["unit", "symbols", "leak up", "leak down", "step up", "step down", "imbalance"]
        return Table(head, rows, notes)

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


def diagnose(network: Model, search: bool = True) -> Diagnosis:
    """One network's leaks and imbalances, its predicted failure, and a word that it gets wrong."""
    check_single(network)
    network, language = network[0], language_of(network)
    network.check_finite()
    if network.memory or network.layers > 1 or Network(network).depths:
        raise ValueError("Drift is measured for one layer, with no memory and no stack.")
    reached = int(reach(network, TRACED_DEPTH))
    depth = max(reached, 6)
    words = [word for word in language.deep_words(depth) if min(map(len, _runs(word))) >= depth]
    readings = [_read(network, word, depth) for word in words]
    failures = [failure for _, failure in readings if failure]
    return Diagnosis(
        [drift for drifts, _ in readings for drift in drifts],
        depth,
        reached + 1 if reached < TRACED_DEPTH else min(failures, default=None),
        find_mistake(network) if search else None,
    )


def _read(network: Model, word: str, depth: int) -> tuple[list[Drift], int | None]:
    """Trace ``word``, and beside it deeper ones whose extra steps are taken in one jump.

    Sequence 0 of the batch is the word itself, and sequence k stands for depth ``DEPTHS[k − 1]``.
    """
    language, net = language_of(network), Network(network)
    batch, runs, counter = language.batch(word), _runs(word), net.parts[0][network.cell.states[-1]]
    starts = len(language.boundary) + np.cumsum([0, *map(len, runs)])
    # Each run is measured where the count is high, since the jump lands there.
    places = starts[:-1] + (np.linspace(0.9, 0.2, len(runs)) * np.diff(starts)).astype(int)
    stretch = dict(zip(places.tolist(), np.diff(starts) / depth))

    readout, s, wrong = Readout(net), net.start(1 + len(DEPTHS)), np.zeros(1 + len(DEPTHS), bool)
    trace, leaks, steps = [], [], []
    for t, x in enumerate(net.encode(batch.inputs.repeat(len(wrong), axis=0))):
        step = net.step(x, s)
        trace.append(step.state[counter][:, 0, 0].astype(float))
        if t in stretch:
            J, _ = net.step(x[..., :1], s[..., :1]).dense()
            kept = np.diagonal(J[..., 0, 0]).astype(float)[:, None, None][counter].ravel()
            leaks.append(1 - kept)
            steps.append(trace[-1] - kept * s[counter][:, 0, 0])
            extra = stretch[t] * (DEPTHS - depth)
            step.state[counter][:, 0, 1:] = _jump(
                step.state[counter][:, 0, 1:], kept, steps[-1], extra
            )
        else:
            wrong |= ((readout.logits(step)[:, 0].T > 0) != batch.targets[0, t]).any(axis=1)
        s = step.state

    # A counting unit is still on the move in the middle of a run, and comes back in a later one.
    c, quarter = np.array(trace), np.diff(starts) // 4
    moves = (c[starts[1:] - 1 - quarter] - c[starts[:-1] + quarter]) / (np.ptp(c, axis=0) + 1e-9)
    drifts = {}
    for up, down in itertools.combinations(range(len(runs)), 2):
        there_and_back = -moves[up] * moves[down]
        for unit in np.flatnonzero(there_and_back > 0.1 * max(there_and_back.max(), 1e-4)).tolist():
            measured = (each[run][unit] for each in (leaks, steps) for run in (up, down))
            drifts[unit] = Drift(unit, runs[up][0] + runs[down][0], *measured)
    return list(drifts.values()), int(DEPTHS[wrong[1:].argmax()]) if wrong[1:].any() else None


def _jump(c: Array, kept: Array, step: Array, count: Array) -> Array:
    """c after ``count`` more steps of c′ = kept·c + step, for each count."""
    kept = np.clip(kept, 0, 1)[:, None]
    power = kept**count
    geometric_sum = np.where(kept < 1, (1 - power) / np.maximum(1 - kept, 1e-300), count)
    return power * c + step[:, None] * geometric_sum


def _runs(word: str) -> list[str]:
    return ["".join(run) for _, run in itertools.groupby(word)]
