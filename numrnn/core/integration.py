"""Two ways to combine a gate's input Wx with its recurrence Uh.

Both give the pre-activation as a = u + v: a term u without the state, and a term v with it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from numrnn.core.arrays import Array, Named
from numrnn.core.linear import Linear
from numrnn.core.stages import Elementwise, Result, Split, Stage


@dataclass(frozen=True)
class Additive:
    """The usual form: u = Wx + b and v = Uh."""

    @property
    def gains(self) -> tuple[str, ...]:
        """The weights that, multiplied by one factor, multiply a by it."""
        return "W", "U", "b"

    def terms(self, gates: Sequence[str], state: str = "h") -> list[Stage]:
        """Stages that write ``u_k`` and ``v_k`` for each gate k."""
        u = Linear("[u]", gates, {"x": "W", "1": "b"})
        v = Linear("[v]", gates, {state: "U"})
        return [u, v, Split("u", gates), Split("v", gates)]

    def sums(self, gates: Sequence[str], state: str = "h") -> list[Stage]:
        """Stages that write ``a_k`` for each gate k."""
        return [Linear("[a]", gates, {"x": "W", state: "U", "1": "b"}), Split("a", gates)]


@dataclass(frozen=True)
class Multiplicative:
    """Multiplicative integration (Wu et al. 2016), with learned vectors α, β1 and β2::

        a = α⊙Wx⊙Uh + β1⊙Uh + β2⊙Wx + b

    Collecting the terms in Uh shows what it adds: the input sets a gain on the recurrence::

        u = β2⊙Wx + b        gain = α⊙Wx + β1        v = gain⊙Uh

    The ``bare`` form fixes (α, β1, β2) at (1, 0, 0), which leaves a = Wx⊙Uh + b.
    """

    bare: bool = False

    @property
    def gains(self) -> tuple[str, ...]:
        """The weights that, multiplied by one factor, multiply a by it."""
        return ("W", "b") if self.bare else ("alpha", "beta1", "beta2", "b")

    def terms(self, gates: Sequence[str], state: str = "h") -> list[Stage]:
        """Stages that write ``u_k`` and ``v_k`` for each gate k."""
        product = Elementwise(_product, ["[gain]", "[Uh]"])
        return [*self._maps(gates, state), product, Split("u", gates), Split("v", gates)]

    def sums(self, gates: Sequence[str], state: str = "h") -> list[Stage]:
        """Stages that write ``a_k`` for each gate k."""
        total = Elementwise(_total, ["[u]", "[gain]", "[Uh]"])
        return [*self._maps(gates, state), total, Split("a", gates)]

    def _maps(self, gates: Sequence[str], state: str) -> list[Stage]:
        if self.bare:
            u, gain = Linear("[u]", gates, {"1": "b"}), Linear("[gain]", gates, {"x": "W"})
        else:
            u = ScaledInput("[u]", gates, scale="beta2", shift="b")
            gain = ScaledInput("[gain]", gates, scale="alpha", shift="beta1")
        return [u, gain, Linear("[Uh]", gates, {state: "U"})]


def _product(gain: Array, Uh: Array) -> Result:
    return {"[v]": gain * Uh}, lambda: {"[v]": {"[gain]": Uh, "[Uh]": gain}}


def _total(u: Array, gain: Array, Uh: Array) -> Result:
    a = gain * Uh
    a += u
    return {"[a]": a}, lambda: {"[a]": {"[u]": 1, "[gain]": Uh, "[Uh]": gain}}


class ScaledInput(Linear):
    """z = scale⊙Wx + shift, which is the linear map Θ = [diag(scale)·W  shift] of [x; 1].

    Scaling W once costs far less than scaling Wx at every step. With G the gradient of
    diag(scale)·W, the gradient of W is diag(scale)·G, and that of scale is Σⱼ Gᵢⱼ Wᵢⱼ.
    """

    def __init__(self, output: str, gates: Sequence[str], scale: str, shift: str) -> None:
        super().__init__(output, gates, {"x": "W", "1": shift})
        self.scale_names = [f"{scale}_{gate}" for gate in gates]

    def shapes(self, inputs: int, hidden: int) -> dict[str, tuple[int, ...]]:
        return super().shapes(inputs, hidden) | dict.fromkeys(self.scale_names, (hidden,))

    def load(self, params: Named, hidden: int, constants: Sequence[str]) -> None:
        super().load(params, hidden, constants)
        self.scale = np.concatenate([params[name] for name in self.scale_names], axis=1)[..., None]
        self.W = self.matrix[..., :-1].copy()
        self.matrix[..., :-1] *= self.scale

    def unpack(self, gradient: Array) -> Named:
        G, shift = gradient[..., :-1], gradient[..., -1:]
        scale = (G * self.W).sum(axis=-1)
        n = scale.shape[-1] // len(self.gates)
        scales = {name: scale[..., k * n : (k + 1) * n] for k, name in enumerate(self.scale_names)}
        return super().unpack(np.concatenate([self.scale * G, shift], axis=-1)) | scales
