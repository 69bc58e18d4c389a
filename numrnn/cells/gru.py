"""Gated recurrent units: a state h that moves towards a candidate n, in ever smaller steps.

Every variable has one entry per unit, and a prime marks the new value of a state. Unless a cell
says otherwise, a_k = W_k x + U_k h + b_k.
"""

from dataclasses import dataclass

from numrnn.core.activations import sigmoid, sigmoid_slope, tanh, tanh_slope
from numrnn.core.arrays import Array
from numrnn.core.cell import Cell, MultiplicativeCell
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

    gates = ("r", "z", "n")
    vectors = ("b_hn",)
    open_gates = ("r", "z")

    def stages(self) -> list[Stage]:
        return [*self.integration.terms(self.gates), Elementwise(self.step)]

    def step(
        self,
        u_r: Array,
        u_z: Array,
        u_n: Array,
        v_r: Array,
        v_z: Array,
        v_n: Array,
        b_hn: Array,
        h: Array,
    ) -> Result:
        a_r, a_z = u_r + v_r, u_z + v_z
        r, z = sigmoid(a_r), sigmoid(a_z)
        recalled = v_n + b_hn
        a_n = u_n + r * recalled
        n = tanh(a_n)
        h_new = z * h + (1 - z) * n

        def derivatives() -> Partials:
            return {
                "a_r": {"u_r": 1, "v_r": 1},
                "a_z": {"u_z": 1, "v_z": 1},
                "recalled": {"v_n": 1, "b_hn": 1},
                "a_n": {"u_n": 1, "recalled": r, "a_r": recalled * sigmoid_slope(r)},
                "h'": {"h": z, "a_z": (h - n) * sigmoid_slope(z), "a_n": (1 - z) * tanh_slope(n)},
            }

        return {
            "a_r": a_r,
            "a_z": a_z,
            "a_n": a_n,
            "r": r,
            "z": z,
            "n": n,
            "h'": h_new,
        }, derivatives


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

    def reset(self, a_r: Array, h: Array) -> Result:
        r = sigmoid(a_r)
        return {"r": r, "rh": r * h}, lambda: {"rh": {"h": r, "a_r": h * sigmoid_slope(r)}}


class GRUResetBefore(ResetBefore):
    """TensorFlow 1's GRU, as in Fun et al.

    With a_n from :class:`ResetBefore`::

        z = σ(a_z)    n = tanh(a_n)
        h′ = z⊙h + (1 − z)⊙n
    """

    gates = GRU.gates
    open_gates = GRU.open_gates

    def step(self, a_z: Array, a_n: Array, h: Array) -> Result:
        z = sigmoid(a_z)
        n = tanh(a_n)
        h_new = z * h + (1 - z) * n

        def derivatives() -> Partials:
            return {
                "h'": {"h": z, "a_z": (h - n) * sigmoid_slope(z), "a_n": (1 - z) * tanh_slope(n)}
            }

        return {"z": z, "n": n, "h'": h_new}, derivatives


class DecoupledGRU(ResetBefore):
    """Fun et al.'s GRU with separate forget and input gates, so that h is unbounded::

        f = σ(a_f)    i = σ(a_i)    n = tanh(a_n)
        h′ = f⊙h + i⊙n

    The paper describes it in words only; these equations are our reading.
    """

    gates = ("r", "f", "i", "n")
    open_gates = ("f", "i")

    def step(self, a_f: Array, a_i: Array, a_n: Array, h: Array) -> Result:
        f = sigmoid(a_f)
        i = sigmoid(a_i)
        n = tanh(a_n)
        h_new = f * h + i * n

        def derivatives() -> Partials:
            return {
                "h'": {
                    "h": f,
                    "a_f": h * sigmoid_slope(f),
                    "a_i": n * sigmoid_slope(i),
                    "a_n": i * tanh_slope(n),
                }
            }

        return {"f": f, "i": i, "n": n, "h'": h_new}, derivatives
