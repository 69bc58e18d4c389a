"""The attention memory of SAB (Ke et al. 2018). It is part of the model, at test time too.

After the top layer computes ĥ, each stored memory mᵢ gets a score, and the few best are mixed
into a summary σ::

    eᵢ = w·tanh(A mᵢ + B ĥ)
    τ  = the (top + 1)-th largest score
    rᵢ = max(eᵢ − τ, 0)        aᵢ = rᵢ / (Σr + 1e-7)
    σ  = Σ aᵢ mᵢ

Then ĥ and σ combine into the new h, which may be stored, and the readout sees both h and σ.
"""

import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from numrnn._support.arguments import choose, options_of, resolve, whole_number, with_options
from numrnn._support.limits import give_back_freed_ram
from numrnn.core.arrays import Array, Named, matvec, outer_sum, tanh, tanh_slope
from numrnn.core.network import Cursor, Tape

FORMS = ("gated", "sum", "mean")
MANY_BYTES = 2**28
"""Each step's recall is many small arrays. Beyond this many bytes, the system gets them back."""
LARGEST_SCORER = 32


@dataclass(frozen=True)
class Memory:
    """The settings of a model's memory.

    Parameters
    ----------
    form
        ``"sum"`` is the published h = ĥ + σ. A GRU carries h forward itself, so there the sum
        can grow exponentially; ``"mean"``, h = (ĥ + σ)/2, cannot. ``"gated"`` is
        h = ĥ + γ⊙tanh(σ), with a learned γ that starts at zero and leaves a counter in peace.
    top
        How many memories a step may retrieve. 0 switches attention off.
    every
        h is stored after every so many steps.
    capacity
        Only this many of the latest memories are kept. The first memory is a zero vector.
    """

    form: str = "gated"
    top: int = 5
    every: int = 2
    capacity: int = 32

    def __post_init__(self) -> None:
        object.__setattr__(self, "form", choose("form of memory", self.form, FORMS))
        whole_number("top", self.top, least=0)
        whole_number("every", self.every)
        whole_number("capacity", self.capacity)

    def shapes(self, hidden: int, outputs: int) -> dict[str, tuple[int, ...]]:
        """The name and shape of each parameter that the memory adds to a model."""
        k = min(hidden, LARGEST_SCORER)
        shapes = {"A": (k, hidden), "B": (k, hidden), "w": (k,), "V_out": (outputs, hidden)}
        gate = {"gamma": (hidden,)} if self.form == "gated" else {}
        return {f"memory.{name}": shape for name, shape in (shapes | gate).items()}

    def __str__(self) -> str:
        options = options_of(self, defaults=True)
        return with_options(options.pop("form"), options)


def get_memory(memory: str | Memory | None) -> Memory | None:
    """A memory from text such as ``"sum:top=3"``."""
    forms = {form: partial(Memory, form) for form in FORMS}
    return None if memory is None else resolve("memory", memory, Memory, forms)


class Bank(NamedTuple):
    """The memories kept so far, oldest first."""

    m: Array  # (memories, hidden, seeds, batch)
    keys: Array  # A mᵢ for each of them
    steps: int  # how many steps have been taken


class Recall(NamedTuple):
    """What one step retrieved."""

    h_cell: Array
    h: Array
    summary: Array
    weights: Array  # the aᵢ, (memories, seeds, batch)
    oldest: int  # the number of the oldest memory kept; memory j was stored after step j·every
    stored: int | None  # the number under which this step's h is stored
    pull: Callable[[Array, Array, Named], tuple[Array, Array, Array]]


class Attention:
    """A memory with its weights."""

    def __init__(self, memory: Memory, params: Named) -> None:
        self.memory = memory
        self.A, self.B, self.w = params["memory.A"], params["memory.B"], params["memory.w"]
        self.gamma = params["memory.gamma"].T[..., None] if memory.form == "gated" else None
        self.bytes_used = 0

    def numbers_per_step(self) -> int:
        """How much a step of one sequence keeps for the backward sweep."""
        scorer, hidden = self.A.shape[1:]
        return (
            self.memory.capacity * (scorer + (hidden + scorer) // self.memory.every + 3)
            + 5 * hidden
        )

    def forward(self, tape: Tape, cursor: Cursor) -> Iterator[None]:
        """At each step, replace the top layer's h by its combination with what is retrieved."""
        hs = tape.state[tape.net.top]
        before = self.bytes_used
        self.bytes_used += hs[:, 0].nbytes * self.numbers_per_step()
        if before < MANY_BYTES <= self.bytes_used:
            weakref.finalize(self, give_back_freed_ram)
        tape.seen.append(summaries := np.empty_like(hs))
        for h, summary in zip(hs, summaries):
            recall, cursor.bank = self.recall(cursor.bank or self.empty(h), h.copy())
            h[...], summary[...] = recall.h, recall.summary
            tape.recalls.append(recall)
            yield

    def empty(self, h: Array) -> Bank:
        """The bank before the first step, for states shaped like ``h``."""
        zero = np.zeros_like(h)[None]
        return Bank(zero, matvec(self.A, zero), 0)

    def recall(self, bank: Bank, h_cell: Array) -> tuple[Recall, Bank]:
        """One step: retrieve, combine, and perhaps store."""
        every, capacity = self.memory.every, self.memory.capacity
        features = tanh(bank.keys + matvec(self.B, h_cell))
        e = matvec(self.w[:, None], features)[:, 0]
        a, pull_weights = sparse_weights(e, self.memory.top)
        summary = np.einsum("isb,insb->nsb", a, bank.m)
        h, dh_dcell, dh_dsummary = self._combine(h_cell, summary)

        def pull(h_bar: Array, summary_bar: Array, grads: Named) -> tuple[Array, Array, Array]:
            """From the adjoints of h and σ, those of ĥ, the memories and their keys."""
            summary_bar = summary_bar + dh_dsummary * h_bar
            e_bar = pull_weights(np.einsum("nsb,insb->isb", summary_bar, bank.m))
            keys_bar = e_bar[:, None] * self.w.T[..., None] * tanh_slope(features)
            query_bar = keys_bar.sum(axis=0)
            grads["memory.w"] += np.einsum("isb,iksb->sk", e_bar, features)
            grads["memory.B"] += outer_sum(query_bar, h_cell)
            if self.gamma is not None:
                grads["memory.gamma"] += np.einsum("nsb,nsb->sn", h_bar, tanh(summary))
            cell_bar = dh_dcell * h_bar + matvec(self.B.swapaxes(1, 2), query_bar)
            return cell_bar, a[:, None] * summary_bar, keys_bar

        steps = bank.steps + 1
        oldest = bank.steps // every + 1 - len(bank.m)
        if steps % every:
            return Recall(h_cell, h, summary, a, oldest, None, pull), bank._replace(steps=steps)
        m = np.concatenate([bank.m, h[None]])[-capacity:]
        keys = np.concatenate([bank.keys, matvec(self.A, h)[None]])[-capacity:]
        return Recall(h_cell, h, summary, a, oldest, steps // every, pull), Bank(m, keys, steps)

    def pull_key(self, m: Array, key_bar: Array, grads: Named) -> Array:
        """The adjoint of a memory through its key A m."""
        grads["memory.A"] += outer_sum(key_bar, m)
        return matvec(self.A.swapaxes(1, 2), key_bar)

    def _combine(self, h_cell: Array, summary: Array) -> tuple[Array, float, Array | float]:
        """h, ∂h/∂ĥ and ∂h/∂σ."""
        if self.gamma is not None:
            squashed = tanh(summary)
            return h_cell + self.gamma * squashed, 1, self.gamma * tanh_slope(squashed)
        share = 0.5 if self.memory.form == "mean" else 1
        return share * (h_cell + summary), share, share


def sparse_weights(e: Array, top: int) -> tuple[Array, Callable[[Array], Array]]:
    """The weights a from the scores e, and the function that takes ā back to ē."""
    if len(e) > top:
        pivot = np.sort(e, axis=0)[-top - 1]
        r = np.maximum(e - pivot, 0)
    else:  # too few memories to drop one: τ = min(e) − 1 keeps them all
        pivot = e.min(axis=0)
        r = e - pivot + 1
    Z = r.sum(axis=0) + 1e-7
    a = r / Z

    def pull(a_bar: Array) -> Array:
        r_bar = (r > 0) * (a_bar - (a * a_bar).sum(axis=0)) / Z
        # τ is itself a score, so the memory that sets it gets minus all the rest.
        sets_tau = (e == pivot).astype(e.dtype)
        return r_bar - sets_tau * (r_bar.sum(axis=0) / sets_tau.sum(axis=0))

    return a, pull
