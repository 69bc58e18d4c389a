"""Sparse attentive backtracking (Ke et al. 2018): credit travels through retrieved memories."""

from dataclasses import dataclass

import numpy as np

from numrnn._support.arguments import whole_number
from numrnn.core.arrays import Array, Named
from numrnn.core.network import Network
from numrnn.memory import Attention, Recall
from numrnn.rules.base import Episode, Rule


@dataclass(frozen=True)
class SAB(Rule):
    """Truncated BPTT for a model with a :class:`~numrnn.memory.Memory`.

    The gradient along the state stops at the edge of each ``window``. But a step that retrieves
    a memory mᵢ adds to its adjoint m̄ᵢ, and the sweep picks that up where mᵢ was stored::

        λₜ = qₜ + Jₜ₊₁ᵀλₜ₊₁ (unless a window ends at t) + m̄ᵢ (if hₜ was stored as mᵢ)

    The h part of λₜ then passes back through step t's own retrieval, to the cell's ĥ and to
    earlier memories, and so may leap again. With ``window=None`` nothing is cut, and this is
    the model's exact gradient.
    """

    window: int | None = 10

    needs_memory = True

    def __post_init__(self) -> None:
        if self.window is not None:
            whole_number("window", self.window)

    def estimate(self, episode: Episode) -> Named:
        steps, q = episode.unroll()
        net, recalls = episode.net, [step.recall for step in steps if step.recall]
        memories = _MemoryAdjoints(net, recalls)
        from_later = np.zeros_like(steps[0].state)
        for t in reversed(range(len(steps))):
            adjoint, summary_bar = q[t, : net.size].copy(), q[t, net.size :]
            if self.window is None or (t + 1) % self.window:
                adjoint += from_later
            adjoint[net.top] += memories.of_stored(recalls[t])
            adjoint[net.top] = memories.pull(recalls[t], adjoint[net.top], summary_bar)
            from_later = episode.sum.backpropagate(steps[t], adjoint)
        return episode.sum.result() | memories.grads


class _MemoryAdjoints:
    """The adjoints so far of each memory mᵢ and of its key A mᵢ, and the scorer's gradient."""

    def __init__(self, net: Network, recalls: list[Recall]) -> None:
        assert isinstance(net.attention, Attention)
        self.attention = net.attention
        self.grads = {name: np.zeros_like(p) for name, p in net.params.items() if "memory." in name}
        # A row for every memory that these steps can see or store.
        self.first, h = recalls[0].oldest, recalls[0].h
        count = recalls[-1].oldest + len(recalls[-1].weights) + 1 - self.first
        self.m_bar = np.zeros((count, *h.shape), h.dtype)
        self.key_bar = np.zeros((count, self.attention.A.shape[1], *h.shape[1:]), h.dtype)

    def of_stored(self, recall: Recall) -> Array | int:
        """m̄ᵢ, if this step stored its h. Every step that could retrieve it has been swept."""
        if recall.stored is None:
            return 0
        i = recall.stored - self.first
        return self.m_bar[i] + self.attention.pull_key(recall.h, self.key_bar[i], self.grads)

    def pull(self, recall: Recall, h_bar: Array, summary_bar: Array) -> Array:
        """Credit the memories that this step saw, and return the adjoint of the cell's ĥ."""
        cell_bar, to_memories, to_keys = recall.pull(h_bar, summary_bar, self.grads)
        seen = slice(recall.oldest - self.first, recall.oldest - self.first + len(recall.weights))
        self.m_bar[seen] += to_memories
        self.key_bar[seen] += to_keys
        return cell_bar
