"""Sparse attentive backtracking (Ke et al. 2018): credit travels through retrieved memories."""

from dataclasses import dataclass

import numpy as np

from numrnn.arguments import whole_number
from numrnn.arrays import Named
from numrnn.rules.base import Rule
from numrnn.rules.episode import Episode


@dataclass(frozen=True)
class SAB(Rule):
    """Truncated BPTT for a model with a :class:`~numrnn.memory.Memory`.

    The gradient along the state stops at the edge of each ``window``. But a step that retrieves
    a memory mᵢ adds to its adjoint m̄ᵢ, and the sweep picks that up where mᵢ was stored::

        λₜ = qₜ + Jₜ₊₁ᵀλₜ₊₁ (unless a window ends at t) + m̄ᵢ (if hₜ was stored as mᵢ)

    From there it runs back to that window's edge, and may leap again. With ``window=None``
    nothing is cut, and this is the model's exact gradient.
    """

    window: int | None = 10

    needs_memory = True

    def __post_init__(self) -> None:
        if self.window is not None:
            whole_number("window", self.window)

    def estimate(self, episode: Episode) -> Named:
        steps, q = episode.unroll()
        net, attention = episode.net, episode.net.attention
        recalls = [step.recall for step in steps if step.recall]
        assert attention is not None
        grads = {name: np.zeros_like(p) for name, p in net.params.items() if "memory." in name}

        # A row for every memory that these steps can see or store.
        first = recalls[0].oldest
        count = recalls[-1].oldest + len(recalls[-1].weights) + 1 - first
        m_bar = np.zeros((count, *recalls[0].h.shape), net.dtype)
        key_bar = np.zeros((count, attention.A.shape[1], *q.shape[2:]), net.dtype)

        from_later = np.zeros_like(steps[0].state)
        for t, recall in reversed(list(enumerate(recalls))):
            adjoint, summary_bar = q[t, : net.size].copy(), q[t, net.size :]
            if self.window is None or (t + 1) % self.window:
                adjoint += from_later
            if recall.stored is not None:
                i = recall.stored - first
                adjoint[net.top] += m_bar[i] + attention.pull_key(recall.h, key_bar[i], grads)

            adjoint[net.top], to_memories, to_keys = recall.pull(
                adjoint[net.top], summary_bar, grads
            )
            seen = slice(recall.oldest - first, recall.oldest - first + len(recall.weights))
            m_bar[seen] += to_memories
            key_bar[seen] += to_keys
            from_later = episode.sum.backpropagate(steps[t], adjoint)
        return episode.sum.result() | grads
