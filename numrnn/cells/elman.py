"""The Elman network: one squashing function and no gates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from numrnn._support.arguments import choose
from numrnn.core.arrays import Array, tanh, tanh_slope
from numrnn.core.cell import Cell, MultiplicativeCell
from numrnn.core.stages import Result

# Each φ(a) beside its slope, written in terms of the output y = φ(a).
ACTIVATIONS: dict[str, tuple[Callable[[Array], Array], Callable[[Array], Array]]] = {
    "lecun": (lambda a: 1.7159 * tanh(a * (2 / 3)), lambda y: (2 / 3) * (1.7159 - y * y / 1.7159)),
    "tanh": (tanh, tanh_slope),
    "relu": (lambda a: np.maximum(a, 0), lambda y: (y > 0).astype(y.dtype)),
}


@dataclass(frozen=True)
class Elman(Cell):
    """h′ = φ(a_h), where a_h = W_h x + U_h h + b_h.

    φ is ``"lecun"``, LeCun's scaled tanh 1.7159·tanh(2a/3), or ``"tanh"`` or ``"relu"``.
    """

    activation: str = "lecun"

    gates = ("h",)

    def __post_init__(self) -> None:
        object.__setattr__(self, "activation", choose("activation", self.activation, ACTIVATIONS))

    def step(self, a_h: Array) -> Result:
        phi, phi_slope = ACTIVATIONS[self.activation]
        h_new = phi(a_h)
        return {"h'": h_new}, lambda: {"h'": {"a_h": phi_slope(h_new)}}


@dataclass(frozen=True)
class MIRNN(MultiplicativeCell, Elman):
    """The Elman network with multiplicative integration."""

    def __post_init__(self) -> None:
        MultiplicativeCell.__post_init__(self)
        Elman.__post_init__(self)
