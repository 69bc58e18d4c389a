"""Long short-term memory: a state c that is added to, and so can count.

Every variable has one entry per unit, a_k = W_k x + U_k h + b_k, and a prime marks the new
value of a state.
"""

from dataclasses import dataclass

from numrnn.cells.penalties import lstm_saturation
from numrnn.core.activations import sigmoid, sigmoid_slope, tanh, tanh_slope
from numrnn.core.arrays import Array
from numrnn.core.cell import Cell, MultiplicativeCell
from numrnn.core.stages import Partials, Result


class LSTM(Cell):
    """The LSTM, with an input gate i, a forget gate f and an output gate o::

        i = σ(a_i)    f = σ(a_f)    g = tanh(a_g)    o = σ(a_o)
        c′ = f⊙c + i⊙g
        h′ = o⊙tanh(c′)

    With i = f = 1 and g = ±1, c moves by the same step at any height: it is a counter.
    """

    gates = ("i", "f", "g", "o")
    states = ("h", "c")
    derived = ("h",)
    open_gates = ("i", "f", "o")
    saturation = staticmethod(lstm_saturation)

    def step(self, a_i: Array, a_f: Array, a_g: Array, a_o: Array, c: Array) -> Result:
        i = sigmoid(a_i)
        f = sigmoid(a_f)
        g = tanh(a_g)
        o = sigmoid(a_o)
        c_new = f * c + i * g
        tanh_c = tanh(c_new)
        h_new = o * tanh_c

        def derivatives() -> Partials:
            return {
                "c'": {
                    "c": f,
                    "a_i": g * sigmoid_slope(i),
                    "a_f": c * sigmoid_slope(f),
                    "a_g": i * tanh_slope(g),
                },
                "h'": {
                    "c'": o * tanh_slope(tanh_c),
                    "a_o": tanh_c * sigmoid_slope(o),
                },
            }

        return {"i": i, "f": f, "g": g, "o": o, "c'": c_new, "h'": h_new}, derivatives


class PeepholeLSTM(Cell):
    """The LSTM whose gates also see c, each through a learned vector p::

        i = σ(a_i + p_i⊙c)    f = σ(a_f + p_f⊙c)    g = tanh(a_g)
        c′ = f⊙c + i⊙g
        o = σ(a_o + p_o⊙c′)
        h′ = o⊙tanh(c′)

    The output gate sees the new c, as in TensorFlow.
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
        a_g: Array,
        a_o: Array,
        c: Array,
        p_i: Array,
        p_f: Array,
        p_o: Array,
    ) -> Result:
        i = sigmoid(a_i + p_i * c)
        f = sigmoid(a_f + p_f * c)
        g = tanh(a_g)
        c_new = f * c + i * g
        o = sigmoid(a_o + p_o * c_new)
        tanh_c = tanh(c_new)
        h_new = o * tanh_c

        def derivatives() -> Partials:
            di, df, do = sigmoid_slope(i), sigmoid_slope(f), sigmoid_slope(o)
            return {
                "i": {"a_i": di, "p_i": di * c, "c": di * p_i},
                "f": {"a_f": df, "p_f": df * c, "c": df * p_f},
                "c'": {"c": f, "f": c, "i": g, "a_g": i * tanh_slope(g)},
                "o": {"a_o": do, "p_o": do * c_new, "c'": do * p_o},
                "h'": {"o": tanh_c, "c'": o * tanh_slope(tanh_c)},
            }

        return {"i": i, "f": f, "g": g, "o": o, "c'": c_new, "h'": h_new}, derivatives


@dataclass(frozen=True)
class MILSTM(MultiplicativeCell, LSTM):
    """The LSTM with multiplicative integration in all four pre-activations."""
