"""Proving from its weights that a network is right on every word, however long.

1. ``machine`` finds the units whose gates are saturated in every state. They count exactly.
2. ``automaton`` folds the language's endless prefixes into a finite graph.
3. ``invariants`` bounds each such unit along every edge. Any other unit may hold anything.
4. Here, those bounds go through h = o⊙tanh(c) and the readout. If every output is on its right side
   along every edge, that is the proof.
"""

import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np

from numrnn._support.limits import limited
from numrnn.core.arrays import Array
from numrnn.model import Model
from numrnn.model.preconditions import check_single, language_of
from numrnn.proofs.automaton import Automaton, automaton
from numrnn.proofs.counter_machine import Machine, machine, obstacle, pre_activation
from numrnn.proofs.invariants import unit_bounds
from numrnn.proofs.rounding import TANH_ERROR, Arithmetic, arithmetic, rounded_down
from numrnn.proofs.search import LONGEST, find_mistake, first_mistake, searched
from numrnn.proofs.words import deep_family
from numrnn.tasks import abbreviate
from numrnn.tasks.consistency import CHECKED
from numrnn.tasks.counters import MOST_TABULATED

REFINEMENTS = 4

GUARD = 100
"""Words of up to this many symbols are always searched, even after a proof."""

COMPARED = 100_000
"""A language's other definitions are held against its counters on words of up to this length."""


@dataclass(frozen=True, repr=False)
class Proof:
    """The verdict on one network. It is true only if the network is proved."""

    status: str
    """``"proved"``, ``"refuted"`` or ``"unknown"``."""

    report: str

    counterexample: str | None = None
    """If refuted, a word of the language on which an output is wrong."""

    bound: int | None = None
    """If proved, the most that the language's counts may add up to at any point of a word."""

    machine: Machine | None = None

    def __bool__(self) -> bool:
        return self.status == "proved"

    def as_dict(self) -> dict[str, Any]:
        """As plain values, for JSON."""
        return {name: value for name, value in vars(self).items() if name != "machine"}

    def __repr__(self) -> str:
        table = f"\n\n{self.machine}" if self.machine and self.machine.exact.any() else ""
        return textwrap.fill(f"{self.status.capitalize()}. {self.report}", 96) + table


class _Unproved(Exception):
    """Says which step of the proof did not go through."""


def prove(network: Model, longest: int = LONGEST) -> Proof:
    """Decide whether every output of one network is right, on every word of its language.

    The proof is about the stored weights, in their own dtype. If it does not go through, words of
    up to ``longest`` symbols are searched for a mistake, and the report says which.

    Examples
    --------
    >>> network = Model("lstm", task="dyck1", hidden=1, gate_bias=50)
    >>> network.params["W_g"][...] = 50, -50
    >>> network.params["W_out"][...], network.params["b_out"][...] = [[0], [9]], [9, -3]
    >>> prove(network).status, prove(network).bound
    ('proved', 16777216)
    >>> network.params["b_f"][...] = 6
    >>> prove(network).status
    'refuted'
    """
    check_single(network)
    network, language = network[0], language_of(network)
    limited("longest", longest)
    compared = COMPARED if language.tabulated() else CHECKED
    language.check_definitions(network.data_seed, compared, deep_family(language))
    proof, reason = None, obstacle(network)
    read = None if reason else machine(network)
    if read:
        try:
            proof = _prove(read)
        except _Unproved as failure:
            reason = str(failure)
    # A proof rests on a model of the network and the language. Running them both guards against it.
    longest = GUARD if proof else max(longest, GUARD)
    if word := find_mistake(network, longest):
        row = first_mistake(network, word)
        report = (
            f"Row {row} of the prediction is wrong on {abbreviate(word)} ({len(word):,} symbols)."
        )
        return Proof("refuted", report, counterexample=word, machine=read)
    if proof:
        return proof
    report = (
        f"There is no proof, because {reason}. No mistake turned up in these words of "
        f"{language.name}: {searched(network, longest)}. No other word was tried."
    )
    return Proof("unknown", report, machine=read)


def _prove(read: Machine) -> Proof:
    network, language = read.network, language_of(read.network)
    counters, graph, numbers = language.tabulated(), automaton(language), arithmetic(network.dtype)
    if counters is None:
        raise _Unproved(f"{language.name} is not defined by counters")
    if counters.table is None:
        raise _Unproved(f"{language.name} has more than {MOST_TABULATED} counts")
    if graph is None:
        raise _Unproved(f"the counts of {language.name} cannot be shown to stay at or above 0")
    if not (numbers and network.loss == "mse"):
        raise _Unproved("only sigmoid outputs are analysed")

    c = np.full((2, len(graph.symbol), network.hidden), np.inf)
    c[0], bound = -np.inf, numbers.whole
    for unit in np.flatnonzero(read.exact):
        c[..., unit], limit = unit_bounds(
            graph, counters.changes, read.keep[:, unit], read.step[:, unit], numbers.whole
        )
        bound = min(bound, limit)

    low, high = _visible(network, graph, c, numbers)
    W, b = (network.params[name].astype(float) for name in ("W_out", "b_out"))
    side = np.where(graph.legal[graph.target], 1, -1)
    margins = side * ((low + high) / 2 @ W.T + b) - (high - low) / 2 @ abs(W).T
    margins -= numbers.slack(abs(W).sum(axis=1) + abs(b), network.hidden)
    # A logit this far from zero keeps σ off 0.5, whatever the error of tanh.
    if not margins.min() > 8 * TANH_ERROR * numbers.epsilon:
        edge, output = np.unravel_index(margins.argmin(), margins.shape)
        loose = np.flatnonzero(~read.exact).tolist()
        raise _Unproved(
            f"the output for {language.alphabet[output]!r} cannot be kept on its side after "
            f"{language.alphabet[graph.symbol[edge]]!r}"
            + f", and units {loose} are not saturated"
            * bool(loose)
        )
    report = (
        f"Every output is right on every {language.name} word of any length, as long as its counts "
        f"({', '.join(counters.names)}) never add up to more than {bound:,}. No logit comes nearer "
        f"to zero than {rounded_down(float(margins.min()))}. This is about the stored "
        f"{network.dtype} weights and σ(a) = (1 + tanh(a/2))/2, with rounding allowed for in any "
        f"order of summation. It takes tanh to be within {TANH_ERROR}ε of the truth, and exactly "
        f"±1 from {numbers.saturated:.2f} on, which was checked on this machine at over a million "
        "points."
    )
    return Proof("proved", report, bound=bound, machine=read)


def _visible(network: Model, graph: Automaton, c: Array, numbers: Arithmetic) -> Array:
    """Bounds on h = o⊙tanh(c) after each edge.

    The output gate reads the old h. True bounds on that give tighter true bounds on the new one.
    """
    squashed = numbers.tanh(*c)
    in_state = np.ones((2, len(graph.low), network.hidden)) * [[[-1]], [[1]]]
    for _ in range(REFINEMENTS):
        a = pre_activation(network, "o", graph.symbol, in_state[:, graph.source], numbers)
        corners = (1 + numbers.tanh(*a / 2))[:, None] / 2 * squashed
        h = np.array([corners.min(axis=(0, 1)), corners.max(axis=(0, 1))])
        in_state[0], in_state[1] = np.inf, -np.inf
        in_state[:, 0] = network.cell.start("h")
        np.minimum.at(in_state[0], graph.target, h[0])
        np.maximum.at(in_state[1], graph.target, h[1])
    return h
