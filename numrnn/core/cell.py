"""What a cell declares, and what it gets in return."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from numrnn._support.arguments import flag
from numrnn.core.integration import Additive, Multiplicative
from numrnn.core.stages import Elementwise, Result, Stage


class Cell:
    """A recurrent cell: linear maps followed by an element-wise ``step``.

    For each name k in ``gates``, shared code holds the weights and computes
    ``a_k = W_k x + U_k h + b_k``. A subclass writes ``step``, which takes by name any of
    those, the old states and the ``vectors``. It returns two things:

    - a dict of values, which holds each new state under a primed name such as ``"h'"``;
    - a function that gives the partial derivatives as ``{y: {x: ∂y/∂x}}``, with the y in
      the order in which they were computed.

    Examples
    --------
    A leaky unit, h′ = (h + tanh(a_n))/2:

    >>> import numrnn as nr
    >>> from numrnn.cells import tanh, tanh_slope
    >>> class Leaky(nr.Cell):
    ...     gates = ("n",)
    ...     def step(self, a_n, h):
    ...         n = tanh(a_n)
    ...         def derivatives():
    ...             return {"h'": {"h": 0.5, "a_n": 0.5 * tanh_slope(n)}}
    ...         return {"n": n, "h'": (h + n) / 2}, derivatives
    >>> bool(nr.check_cell(Leaky))
    True
    """

    gates: ClassVar[tuple[str, ...]] = ()
    """The pre-activations that the cell needs."""

    states: ClassVar[tuple[str, ...]] = ("h",)
    """What the cell carries from step to step. The readout and the next layer see h."""

    vectors: ClassVar[tuple[str, ...]] = ()
    """Further parameters with one entry per unit. They start at zero."""

    open_gates: ClassVar[tuple[str, ...]] = ()
    """The gates that a recipe's ``gate_bias`` opens at the start of training."""

    derived: ClassVar[tuple[str, ...]] = ()
    """The states that are computed afresh from other new states, as the LSTM's h is from c."""

    step: Callable[..., Result]

    saturation: Callable[..., Result] | None = None
    """Optionally, a function like ``step`` from gates to a ``"penalty"`` that is 0 on a counter."""

    @property
    def integration(self) -> Additive | Multiplicative:
        """How each gate combines Wx with Uh."""
        return Additive()

    def stages(self) -> list[Stage]:
        """The step in order. Override it where a linear map needs an element-wise result."""
        return [*self.integration.sums(self.gates), Elementwise(self.step)]

    def start(self, state: str) -> float:
        """The value of every unit of ``state`` before the first input."""
        return 0.0

    def size(self, state: str, steps: int) -> int | None:
        """For a state that is a stack, its depth in a run of ``steps``. None is one per unit."""
        return None

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


@dataclass(frozen=True, kw_only=True)
class MultiplicativeCell(Cell):
    """Inherit from this, ahead of any cell, to give it multiplicative integration."""

    bare: bool = False
    """Use a = Wx⊙Uh + b, as Mali et al. print it, in place of the general form."""

    def __post_init__(self) -> None:
        flag("bare", self.bare)

    @property
    def integration(self) -> Multiplicative:
        return Multiplicative(self.bare)

    def start(self, state: str) -> float:
        # From h = 0 the bare form gives a = b, and would never see the first symbol.
        return 1.0 if self.bare and state == "h" else 0.0
