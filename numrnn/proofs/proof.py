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
from numrnn.proofs.rounding import TANH_ERROR, Arithmetic, arithmetic
from numrnn.proofs.search import LONGEST, find_mistake, first_mistake
from numrnn.tasks import abbreviate

REFINEMENTS = 4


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
    up to ``longest`` symbols are searched for a mistake.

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
    language.check_definitions()
    reason = obstacle(network)
    read = None if reason else machine(network)
    if read:
        try:
            return _prove(read)
        except _Unproved as failure:
            reason = str(failure)
    if word := find_mistake(network, longest):
        row = first_mistake(network, word)
        report = (
            f"Row {row} of the prediction is wrong on {abbreviate(word)} ({len(word):,} symbols)."
        )
        return Proof("refuted", report, counterexample=word, machine=read)
    report = (
        f"There is no proof, because {reason}. No mistake turned up in {language.name} words of up "
        f"to {longest:,} symbols, which does not show that there is none."
    )
    return Proof("unknown", report, machine=read)


def _prove(read: Machine) -> Proof:
    network, language = read.network, language_of(read.network)
    counters, graph, numbers = language.counters(), automaton(language), arithmetic(network.dtype)
    if not (counters and graph and numbers and network.loss == "mse"):
        raise _Unproved(f"{language.name} is not defined by a few counters that stay at or above 0")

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
        f"to zero than {margins.min():.3g}. This is about the stored {network.dtype} weights and "
        f"σ(a) = (1 + tanh(a/2))/2, with rounding allowed for in any order of summation. It takes "
        f"tanh to be within {TANH_ERROR}ε of the truth, and exactly ±1 from "
        f"{numbers.saturated:.2f} on, which was checked on this machine on a fine grid."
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
