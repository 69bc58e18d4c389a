"""Gated recurrent units: a state h that moves towards a candidate n, in ever smaller steps.

Every variable has one entry per unit, and a prime marks the new value of a state. Unless a cell
says otherwise, a_k = W_k x + U_k h + b_k.
"""

from dataclasses import dataclass

from numrnn.core.arrays import ONE, Array, sigmoid, tanh, tanh_slope
from numrnn.core.cell import Cell, MultiplicativeCell
from numrnn.core.integration import Sum
from numrnn.core.stages import Elementwise, Partials, Result, Stage


class GRU(Cell):
    """PyTorch's GRU, whose reset gate r acts after the recurrent matrix.

    It needs the two terms of a_k apart, u_k = W_k x + b_k and v_k = U_k h::

        a_r = u_r + v_r                 r = σ(a_r)
        a_z = u_z + v_z                 z = σ(a_z)
        recalled = v_n + b_hn
        a_n = u_n + r⊙recalled          n = tanh(a_n)
        h′ = z⊙h + (1 − z)⊙n
    """

    gates = {"r": sigmoid, "z": sigmoid, "n": tanh}
    vectors = ("b_hn",)
    open_gates = ("r", "z")

    def stages(self) -> list[Stage]:
        return [*self.integration.terms([*self.gates]), Sum(["r", "z"]), Elementwise(self.step)]

    def step(self, r: Array, z: Array, u_n: Array, v_n: Array, b_hn: Array, h: Array) -> Result:
        recalled = v_n + b_hn
        a_n = u_n + r * recalled
        n = tanh(a_n)
        h_new = z * h + (ONE - z) * n

        def derivatives() -> Partials:
            return {
                "a_n": {"u_n": 1, "r": recalled, "v_n": r, "b_hn": r},
                "h'": {"h": z, "z": h - n, "a_n": (ONE - z) * tanh_slope(n)},
            }

        return {"a_n": a_n, "n": n, "h'": h_new}, derivatives


@dataclass(frozen=True)
class MIGRU(MultiplicativeCell, GRU):
    """PyTorch's GRU with multiplicative integration in u_k and v_k."""


class ResetBefore(Cell):
    """The first half of a cell whose reset gate r acts before the recurrent matrix::

        r = σ(a_r)
        a_n = W_n x + U_n (r⊙h) + b_n

    The candidate's linear map has to wait for r, so the step has two rounds.
    """

    def stages(self) -> list[Stage]:
        gates = [gate for gate in self.gates if gate != "n"]
        return [
            *self.integration.sums(gates),
            Elementwise(self.reset),
            *self.integration.sums(["n"], state="rh"),
            Elementwise(self.step),
        ]

    def reset(self, r: Array, h: Array) -> Result:
        return {"rh": r * h}, lambda: {"rh": {"h": r, "r": h}}


class GRUResetBefore(ResetBefore):
    """TensorFlow 1's GRU, as in Fun et al.

    With a_n from :class:`ResetBefore`::

        z = σ(a_z)    n = tanh(a_n)
        h′ = z⊙h + (1 − z)⊙n
    """

    gates = GRU.gates
    open_gates = GRU.open_gates

    def step(self, z: Array, n: Array, h: Array) -> Result:
        return {"h'": z * h + (ONE - z) * n}, lambda: {"h'": {"h": z, "z": h - n, "n": ONE - z}}


class DecoupledGRU(ResetBefore):
    """Fun et al.'s GRU with separate forget and input gates, so that h is unbounded::

        f = σ(a_f)    i = σ(a_i)    n = tanh(a_n)
        h′ = f⊙h + i⊙n

    The paper describes it in words only; these equations are our reading.
    """

    gates = {"r": sigmoid, "f": sigmoid, "i": sigmoid, "n": tanh}
    open_gates = ("f", "i")

    def step(self, f: Array, i: Array, n: Array, h: Array) -> Result:
        return {"h'": f * h + i * n}, lambda: {"h'": {"h": f, "f": h, "i": n, "n": i}}
