"""A recurrent network with a differentiable stack (Joulin and Mikolov 2015; Suzgun et al. 2019).

Counters can say how many brackets are open, but not in what order. A stack can.
"""

from dataclasses import dataclass

import numpy as np

from numrnn._support.arguments import whole_number
from numrnn.core.activations import sigmoid, sigmoid_slope, tanh, tanh_slope
from numrnn.core.arrays import FEATURES, Array, Named, accumulate, join, rows
from numrnn.core.cell import Cell
from numrnn.core.linear import Linear
from numrnn.core.stages import Elementwise, Result, Stage

DEEPEST = 20_000
"""A step moves the whole stack, so a string's cost grows with the square of its length."""

TOP, BELOW_TOP, ABOVE_BOTTOM = rows(0, 1), rows(1, DEEPEST), rows(0, -1)


@dataclass(frozen=True)
class StackRNN(Cell):
    """An Elman network that reads the top of a stack s of numbers, and then pushes or pops::

        h′ = tanh(W_h x + U_h h + P_h s₀ + b_h)
        push = σ(A_push h′ + b_push)        value = σ(N_value h′ + b_value)
        s′ = push·[value, s₀, s₁, …] + (1 − push)·[s₁, s₂, …, 0]

    The stack has a cell for each step of the input, so nothing pushed is ever lost. ``depth`` is
    its least size, and its whole size where the length is not known beforehand.
    """

    depth: int = 50

    gates = ("h",)
    states = ("h", "s")

    def __post_init__(self) -> None:
        whole_number("depth", self.depth, least=2)

    def size(self, state: str, steps: int) -> int | None:
        if max(self.depth, steps) > DEEPEST:
            raise ValueError(f"stack-rnn reads at most {DEEPEST:,} symbols. Use shorter strings.")
        return max(self.depth, steps) if state == "s" else None

    def stages(self) -> list[Stage]:
        return [
            Top(),
            Linear("a_h", ["h"], {"x": "W", "h": "U", "top": "P", "1": "b"}, scalars=["top"]),
            Elementwise(self.step),
            Linear("a_push", ["push"], {"h'": "A", "1": "b"}, scalars=["a_push"]),
            Linear("a_value", ["value"], {"h'": "N", "1": "b"}, scalars=["a_value"]),
            PushOrPop(),
        ]

    def step(self, a_h: Array) -> Result:
        h_new = tanh(a_h)
        return {"h'": h_new}, lambda: {"h'": {"a_h": tanh_slope(h_new)}}


class Top(Stage):
    """top = s₀"""

    def forward(self, values: Named) -> None:
        values["top"] = values["s"][TOP]

    def pull(self, record: None, adjoints: Named) -> None:
        s = adjoints["s"]
        adjoints["s"] = join([s[TOP] + adjoints.pop("top"), s[BELOW_TOP]])

    def push(self, record: None, tangents: Named) -> None:
        self.forward(tangents)


class PushOrPop(Stage):
    """s′ = push·pushed + (1 − push)·popped. It is not element-wise, so it has its own Jv and Jᵀv.

    Both moves are linear in [value; s], and the transpose of a shift is the opposite shift.
    """

    def forward(self, values: Named) -> tuple[Array, Array, Array]:
        push, value, s = sigmoid(values["a_push"]), sigmoid(values["a_value"]), values["s"]
        difference = _down(s, value) - (popped := _up(s))
        values |= {"push": push, "value": value, "s'": popped + push * difference}
        return push, value, difference

    def pull(self, record: tuple[Array, Array, Array], adjoints: Named) -> None:
        push, value, difference = record
        s_bar = adjoints["s'"]
        push_bar = (s_bar * difference).sum(axis=FEATURES, keepdims=True)
        adjoints["a_push"] = push_bar * sigmoid_slope(push)
        adjoints["a_value"] = s_bar[TOP] * push * sigmoid_slope(value)
        accumulate(adjoints, "s", push * _up(s_bar) + (1 - push) * _down(s_bar, 0 * s_bar[TOP]))

    def push(self, record: tuple[Array, Array, Array], tangents: Named) -> None:
        push, value, difference = record
        pushed = _down(tangents["s"], sigmoid_slope(value) * tangents["a_value"])
        moved = push * pushed + (1 - push) * _up(tangents["s"])
        tangents["s'"] = moved + difference * (sigmoid_slope(push) * tangents["a_push"])


def _down(s: Array, top: Array) -> Array:
    """[top, s₀, s₁, …]"""
    return join([top, s[ABOVE_BOTTOM]])


def _up(s: Array) -> Array:
    """[s₁, s₂, …, 0]"""
    return join([s[BELOW_TOP], np.zeros_like(s[TOP])])
