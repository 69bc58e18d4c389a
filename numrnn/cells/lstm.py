"""Long short-term memory: a state c that is added to, and so can count.

Every variable has one entry per unit, a_k = W_k x + U_k h + b_k, and a prime marks the new
value of a state.
"""

from dataclasses import dataclass

from numrnn.cells.penalties import lstm_saturation
from numrnn.core.arrays import Array, sigmoid, sigmoid_slope, tanh, tanh_slope
from numrnn.core.cell import Cell, MultiplicativeCell
from numrnn.core.stages import Partials, Result


class LSTM(Cell):
    """The LSTM, with an input gate i, a forget gate f and an output gate o::

        i = σ(a_i)    f = σ(a_f)    g = tanh(a_g)    o = σ(a_o)
        c′ = f⊙c + i⊙g
        h′ = o⊙tanh(c′)

    With i = f = 1 and g = ±1, c moves by the same step at any height: it is a counter.
    """

    gates = {"i": sigmoid, "f": sigmoid, "g": tanh, "o": sigmoid}
    states = ("h", "c")
    derived = ("h",)
    open_gates = ("i", "f", "o")
    saturation = staticmethod(lstm_saturation)

    def step(self, i: Array, f: Array, g: Array, o: Array, c: Array) -> Result:
        c_new = f * c + i * g
        tanh_c = tanh(c_new)

        def derivatives() -> Partials:
            return {
                "c'": {"c": f, "f": c, "i": g, "g": i},
                "h'": {"c'": o * tanh_slope(tanh_c), "o": tanh_c},
            }

        return {"c'": c_new, "h'": o * tanh_c}, derivatives


class PeepholeLSTM(Cell):
    """The LSTM whose gates also see c, each through a learned vector p::

        i = σ(a_i + p_i⊙c)    f = σ(a_f + p_f⊙c)    g = tanh(a_g)
        c′ = f⊙c + i⊙g
        o = σ(a_o + p_o⊙c′)
        h′ = o⊙tanh(c′)

    The output gate sees the new c, as in TensorFlow. Three gates have more to add before they are
    squashed, so ``step`` takes their raw a_k.
    """

    gates = LSTM.gates
    states = LSTM.states
    derived = LSTM.derived
    open_gates = LSTM.open_gates
    saturation = staticmethod(lstm_saturation)
    vectors = ("p_i", "p_f", "p_o")

    def step(
        self,
        a_i: Array,
        a_f: Array,
        g: Array,
        a_o: Array,
        c: Array,
        p_i: Array,
        p_f: Array,
        p_o: Array,
    ) -> Result:
        i = sigmoid(a_i + p_i * c)
        f = sigmoid(a_f + p_f * c)
        c_new = f * c + i * g
        o = sigmoid(a_o + p_o * c_new)
        tanh_c = tanh(c_new)

        def derivatives() -> Partials:
            # ∂c′/∂a_i, ∂c′/∂a_f and ∂h′/∂a_o
            di, df, do = g * sigmoid_slope(i), c * sigmoid_slope(f), tanh_c * sigmoid_slope(o)
            return {
                "c'": {
                    "c": f + di * p_i + df * p_f,
                    "g": i,
                    "a_i": di,
                    "a_f": df,
                    "p_i": di * c,
                    "p_f": df * c,
                },
                "h'": {"c'": o * tanh_slope(tanh_c) + do * p_o, "a_o": do, "p_o": do * c_new},
            }

        return {"i": i, "f": f, "o": o, "c'": c_new, "h'": o * tanh_c}, derivatives


@dataclass(frozen=True)
class MILSTM(MultiplicativeCell, LSTM):
    """The LSTM with multiplicative integration in all four pre-activations."""
