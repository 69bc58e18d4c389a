"""The stages that a cell is made of.

A stage reads named variables and writes others. It can do three things:

- ``forward`` computes its outputs, and returns a record of what the derivatives need;
- ``pull`` takes its outputs' adjoints back to its inputs (Jᵀv);
- ``push`` takes its inputs' tangents forward to its outputs (Jv).

Values, adjoints and tangents are dicts by variable name, and a missing name means zero.
A name in brackets is a block: the same variable for several gates, one under another.
For when an array is needed all the same, the values hold ``"1"`` and the adjoints ``"0"``.
"""

import functools
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from numrnn.core.arrays import Named, accumulate, join, rows

Partials = dict[str, dict[str, Any]]
"""``partials[y][x]`` is ∂y/∂x with every other variable held fixed: an array, or a number."""

Result = tuple[Named, Callable[[], Partials]]
"""What an element-wise step returns: its values, and a function that gives its partials."""

_ONE = 1  # a partial that is written as 1 needs no multiplication


class Stage(ABC):
    """One piece of a cell's step, with its own hand-written Jv and Jᵀv."""

    def load(self, params: Named, hidden: int, constants: Sequence[str]) -> None:  # noqa: B027
        """Get ready to run with these weights. No derivative need flow to ``constants``."""

    @abstractmethod
    def forward(self, values: Named) -> Any: ...

    @abstractmethod
    def pull(self, record: Any, adjoints: Named) -> Any: ...

    @abstractmethod
    def push(self, record: Any, tangents: Named) -> None: ...


class Elementwise(Stage):
    """A function in which unit k's outputs depend on unit k's inputs alone.

    Its Jacobian is then made of diagonal blocks, and the chain rule is a product of
    arrays. Unless ``reads`` is given, the function's argument names say what it reads.
    """

    def __init__(self, function: Callable[..., Result], reads: Sequence[str] = ()) -> None:
        self.function = function
        is_method = inspect.ismethod(function)
        self.reads = reads or _argument_names(getattr(function, "__func__", function))[is_method:]

    def forward(self, values: Named) -> Callable[[], Partials]:
        outputs, derivatives = self.function(*[values[name] for name in self.reads])
        values.update(outputs)
        return derivatives

    def pull(self, record: Callable[[], Partials], adjoints: Named) -> None:
        for y, partials in reversed(record().items()):
            if y in adjoints:
                # Earlier stages may use the same name, so y is removed. A new state's name is
                # unique, and its total stays for Step.fold.
                adjoint = adjoints[y] if y.endswith("'") else adjoints.pop(y)
                for x, dy_dx in partials.items():
                    term = adjoint if dy_dx is _ONE else dy_dx * adjoint
                    adjoints[x] = adjoints[x] + term if x in adjoints else term

    def push(self, record: Callable[[], Partials], tangents: Named) -> None:
        for y, partials in record().items():
            tangents.pop(y, None)
            for x, dy_dx in partials.items():
                if x in tangents:
                    accumulate(tangents, y, dy_dx * tangents[x])


class Split(Stage):
    """Name the gates within a block: ``[a]`` becomes ``a_i``, ``a_f``, and so on."""

    def __init__(self, name: str, gates: Sequence[str]) -> None:
        self.block = f"[{name}]"
        self.names = [f"{name}_{gate}" for gate in gates]

    def load(self, params: Named, hidden: int, constants: Sequence[str]) -> None:
        self.parts = [
            (name, rows(k * hidden, (k + 1) * hidden)) for k, name in enumerate(self.names)
        ]

    def forward(self, values: Named) -> None:
        block = values.pop(self.block)
        for name, index in self.parts:
            values[name] = block[index]

    def pull(self, record: None, adjoints: Named) -> None:
        zero = adjoints["0"]
        adjoints[self.block] = join([adjoints.pop(name, zero) for name in self.names])

    def push(self, record: None, tangents: Named) -> None:
        if self.block in tangents:
            self.forward(tangents)


@functools.lru_cache(maxsize=256)
def _argument_names(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)
