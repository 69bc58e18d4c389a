"""Why a network that was not driven to saturation stops counting, and at what depth.

Within a run of one symbol, a unit follows c′ = (1 − leak)·c + step. The leak is read from the
Jacobian, and the step from the trace. A leak makes the steps shrink on the way up and grow on the
way down, and so does to the count what unequal steps do: at the end it is not back where it began.
For a GRU, h′ = z⊙h + (1 − z)⊙n has leak = 1 − z, and its step can be no greater than that leak.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from numrnn._support.tables import Table
from numrnn.core.arrays import Array
from numrnn.model import Model
from numrnn.model.preconditions import check_single, language_of
from numrnn.proofs.search import LONGEST, find_mistake
from numrnn.proofs.words import deep_family
from numrnn.tasks import abbreviate
from numrnn.tasks.consistency import Family, growing
from numrnn.training import correct

LEAST_DEPTH, TRACED_DEPTH = 6, 50
DEPTHS = np.unique(np.geomspace(TRACED_DEPTH + 1, 2**24, 600).round())
"""Those at which failure is looked for, about 2% apart."""

WEIGHTS_AT_ONCE = 2**21


class Drift(NamedTuple):
    """A unit that goes one way in a run of one symbol, and back in a run of another."""

    unit: int
    symbols: str
    leak: float
    leak_down: float
    """The share of its value that the unit loses at a step, on the way up and on the way down."""

    up: float
    down: float

    imbalance: float
    """By what share the way down exceeds the way up. In aⁿb²ⁿ, that is −2·down/up − 1."""


@dataclass(frozen=True, repr=False)
class Diagnosis:
    units: list[Drift]

    traced: int
    """The depth that was traced: 50, or less if the network fails sooner."""

    predicted: int | None
    """The first depth that should fail, or None if none up to 2²⁴ should, or none can be told."""

    counterexample: str | None

    extended: bool
    """Whether the traces could be extended: a deep word must be runs that grow evenly with n."""

    searched: bool

    def table(self) -> Table:
        """A row for each counting unit, and the verdict below."""
        rows = [
            [str(d.unit), d.symbols, f"{d.leak:.2g}", f"{d.leak_down:.2g}", f"{d.up:+.4f}",
             f"{d.down:+.4f}", f"{d.imbalance:+.3%}"]
            for d in self.units
        ]  # fmt: skip
        if self.predicted is None and not self.extended:
            notes = [
                "There is no prediction: no deep word is made of runs that grow evenly with n."
            ]
        elif self.predicted is None:
            notes = [f"Its traces to depth {self.traced} predict no failure."]
        elif self.predicted <= TRACED_DEPTH:
            notes = [f"It fails at depth {self.predicted}, which is seen and not predicted."]
        else:
            notes = [f"Its traces to depth {self.traced} predict failure at {self.predicted:,}."]
        if (leak := min((d.leak for d in self.units), default=0)) > 0.01:
            notes += [f"Each step up is about {leak:.0%} smaller than the one before."]
        if self.counterexample:
            notes += [f"It is wrong on {abbreviate(self.counterexample)}."]
        elif self.searched:
            notes += ["No failing word was found."]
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
    has_stack = any(network.cell.size(state, 1) for state in network.cell.states)
    if network.memory or network.layers > 1 or has_stack:
        raise ValueError("Drift is measured for one layer, with no memory and no stack.")
    language.check_definitions(network.data_seed)
    family = deep_family(language)
    tried = dict(
        itertools.islice(growing(family, LONGEST, TRACED_DEPTH * LONGEST**2), TRACED_DEPTH)
    )
    seen = _first_wrong(network, tried)
    depth = min(len(tried), max(seen - 1, LEAST_DEPTH)) if seen else len(tried)
    with np.errstate(all="ignore"):  # a network that overflows is simply wrong
        traces = [_Trace(network, *each, depth) for each in _stretchable(family, depth)]
        failures = [seen] if seen else [trace.first_failure() for trace in traces]
        units: dict[tuple[int, str], Drift] = {}
        for drift in (drift for trace in traces for drift in trace.drifts()):
            units.setdefault((drift.unit, drift.symbols), drift)
        return Diagnosis(
            list(units.values()),
            depth,
            min(filter(None, failures), default=None),
            find_mistake(network) if search else None,
            extended=bool(traces),
            searched=search,
        )


def _first_wrong(network: Model, words: dict[int, list[str]]) -> int | None:
    sizes = np.array([n for n, some in words.items() for _ in some])
    right = correct(network, [word for some in words.values() for word in some]) if words else sizes
    return None if right.all() else int(sizes[right.argmin()])


def _stretchable(family: Family, depth: int) -> Iterator[tuple[str, Array]]:
    """Each word of this depth whose runs grow evenly with n, and by how much each run grows."""
    if depth < LEAST_DEPTH:
        return
    for words in zip(*(family(depth + more) for more in range(-3, 1))):
        runs = [_runs(word) for word in words]
        if len({"".join(run[0] for run in each) for each in runs}) == 1:
            growth = np.diff([[len(run) for run in each] for each in runs], axis=0)
            if (growth == growth[0]).all() and growth.min() >= 0 and growth.any():
                yield words[-1], growth[0]


class _Trace:
    """One word's trace, with each unit's leak and step in each of the runs that grow."""

    def __init__(self, network: Model, word: str, growth: Array, depth: int) -> None:
        language, runs = language_of(network), _runs(word)
        self.network, self.depth, self.batch = network, depth, language.batch(word)
        self.symbols = [run[0] for run, grows in zip(runs, growth) if grows]
        self.growth = growth[growth > 0]
        edges = len(language.boundary) + np.cumsum([0, *map(len, runs)])
        self.starts, self.lengths = edges[:-1][growth > 0], np.diff(edges)[growth > 0]
        # Each run is measured where the count is high, since the jump lands there.
        within = (np.linspace(0.9, 0.2, len(self.starts)) * self.lengths).astype(int)
        self.places = (self.starts + within).tolist()

        trace = network.trace(word)
        self.states = np.nan_to_num(np.hstack([trace[name] for name in network.cell.states]))
        self.counter = slice(-network.hidden, None)  # the last state, as an LSTM's c
        self.c = self.states[:, self.counter].astype(float)
        ids, before = self.batch.inputs[0], np.array(self.places) - 1
        Js = [network.jacobians(ids[t + 1], self.states[t])[0] for t in before]
        self.kept = np.array([np.diagonal(J)[self.counter] for J in Js], float)
        self.steps = self.c[self.places] - self.kept * self.c[before]

    def drifts(self) -> list[Drift]:
        """A counting unit is still on the move in the middle of a run, and comes back later."""
        c, quarter, drifts = self.c, self.lengths // 4, []
        moves = c[self.starts + self.lengths - 1 - quarter] - c[self.starts + quarter]
        moves /= np.ptp(c, axis=0) + 1e-9
        travelled = self.growth[:, None] * self.steps
        for up, down in itertools.combinations(range(len(moves)), 2):
            there_and_back = -moves[up] * moves[down]
            counts = there_and_back > 0.1 * max(there_and_back.max(), 1e-4)
            for unit in np.flatnonzero(counts & (travelled[up] != 0)).tolist():
                leaks, steps = (1 - self.kept[:, unit]).tolist(), self.steps[:, unit].tolist()
                back = float(travelled[up + 1 : down + 1, unit].sum() / travelled[up, unit])
                symbols = self.symbols[up] + self.symbols[down]
                drifts.append(
                    Drift(unit, symbols, leaks[up], leaks[down], steps[up], steps[down], -back - 1)
                )
        # A unit counts between the two runs that come nearest to cancelling.
        best = {d.unit: d for d in sorted(drifts, key=lambda d: -abs(d.imbalance))}
        return sorted(best.values())

    def first_failure(self) -> int | None:
        """The first of ``DEPTHS`` at which an output should be wrong."""
        at_once = max(WEIGHTS_AT_ONCE // self.network.count_params(), 1)
        for start in range(0, len(DEPTHS), at_once):
            depths = DEPTHS[start : start + at_once]
            if (wrong := self._is_wrong_at(depths)).any():
                return int(depths[wrong.argmax()])
        return None

    def _is_wrong_at(self, depths: Array) -> Array:
        """Read the word as if it were this deep, taking each run's extra steps in one jump."""
        network, ids, first = self.network, self.batch.inputs[0], self.places[0]
        copies, W, b = network[[0] * len(depths)], network.params["W_out"], network.params["b_out"]
        h = network.hidden * network.cell.states.index("h") + np.arange(network.hidden)
        s, wrong = np.tile(self.states[first - 1], (len(depths), 1)), np.zeros(len(depths), bool)
        for t in range(first, len(ids)):
            s = copies.step(ids[t], np.nan_to_num(s))
            if t in self.places:
                run = self.places.index(t)
                extra = self.growth[run] * (depths - self.depth)
                s[:, self.counter] = _jump(
                    s[:, self.counter], self.kept[run], self.steps[run], extra
                )
            else:
                wrong |= ((s[:, h] @ W.T + b > 0) != self.batch.targets[0, t]).any(axis=1)
        return wrong


def _jump(c: Array, kept: Array, step: Array, count: Array) -> Array:
    """c after ``count`` more steps of c′ = kept·c + step, ``(counts, hidden)``."""
    kept, count = np.clip(kept, 0, 1), count[:, None]
    power = kept**count
    geometric_sum = np.where(kept < 1, (1 - power) / np.maximum(1 - kept, 1e-300), count)
    return power * c + step * geometric_sum


def _runs(word: str) -> list[str]:
    return ["".join(run) for _, run in itertools.groupby(word)]
