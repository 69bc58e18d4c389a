"""Linear maps: the only stages that hold weights.

Every weight of a cell acts through some z = Θv. If δ is the adjoint of z, the gradient of
Θ is δvᵀ. These two vectors are the *factors* of F = ∂s′/∂θ, and every rule is built on them.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from numrnn.core.arrays import Array, Named, accumulate, join, matvec
from numrnn.core.stages import Stage
from numrnn.core.symbols import Symbols


class Linear(Stage):
    """z = Θv, with a block row of Θ for each gate and a block column for each source.

    ``Linear("[a]", "rz", {"x": "W", "h": "U", "1": "b"})`` is::

        [a_r]   [W_r U_r b_r]
        [a_z] = [W_z U_z b_z] [x; h; 1]

    A variable has one entry per unit, unless it is among the ``scalars``.
    """

    scalars: Sequence[str] = ()

    def __init__(
        self,
        output: str,
        gates: Sequence[str],
        weights: Mapping[str, str],
        scalars: Sequence[str] = (),
    ) -> None:
        self.scalars = scalars
        self.output = output
        self.gates = gates
        self.sources = list(weights)
        self.names = [[f"{weight}_{gate}" for weight in weights.values()] for gate in gates]

    def shapes(self, inputs: int, hidden: int) -> dict[str, tuple[int, ...]]:
        """The name and shape of each parameter."""
        rows = 1 if self.output in self.scalars else hidden
        columns = {"x": (inputs,), "1": ()} | dict.fromkeys(self.scalars, (1,))
        return {
            name: (rows, *columns.get(source, (hidden,)))
            for row in self.names
            for source, name in zip(self.sources, row)
        }

    def load(self, params: Named, hidden: int, constants: Sequence[str]) -> None:
        """Assemble Θ, ``(seeds, rows, columns)``."""
        blocks = [[np.atleast_3d(params[name]) for name in row] for row in self.names]
        self.matrix = np.concatenate([np.concatenate(row, axis=2) for row in blocks], axis=1)
        self.columns, start = {}, 0
        for source, block in zip(self.sources, blocks[0]):
            self.columns[source] = slice(start, start + block.shape[2])
            start += block.shape[2]
        self.blocks = {
            s: self.matrix[..., self.columns[s]] for s in self.sources if s not in constants
        }
        self.transposed = [(source, block.swapaxes(1, 2)) for source, block in self.blocks.items()]

    def unpack(self, gradient: Array) -> Named:
        """Turn a gradient with respect to Θ, ``(…, seeds, rows, columns)``, into named ones."""
        n = gradient.shape[-2] // len(self.gates)
        return {
            name: gradient[..., k * n : (k + 1) * n, columns.start if source == "1" else columns]
            for k, row in enumerate(self.names)
            for name, (source, columns) in zip(row, self.columns.items())
        }

    def forward(self, values: Named) -> Array | Symbols:
        """Write z, and return the factor v."""
        parts = [values[source] for source in self.sources]
        if isinstance(x := parts[0], Symbols):
            symbols = x._replace(rest=join([x.rest, *parts[1:]]))
            values[self.output] = symbols.times(self.matrix)
            return symbols
        v = join(parts)
        values[self.output] = matvec(self.matrix, v)
        return v

    def pull(self, record: object, adjoints: Named) -> Array:
        """Add Θᵀδ to the sources' adjoints, and return the factor δ."""
        delta = adjoints.pop(self.output, adjoints["0"])
        for source, transposed in self.transposed:
            accumulate(adjoints, source, matvec(transposed, delta))
        return delta

    def push(self, record: object, tangents: Named) -> None:
        tangents.pop(self.output, None)
        for source, block in self.blocks.items():
            if source in tangents:
                accumulate(tangents, self.output, matvec(block, tangents[source]))


class Vector(Linear):
    """A learned vector with one entry per unit, such as a peephole: the map z = Θ·1."""

    def __init__(self, name: str) -> None:
        self.output = name
        self.gates = [name]
        self.sources = ["1"]
        self.names = [[name]]

    def load(self, params: Named, hidden: int, constants: Sequence[str]) -> None:
        super().load(params, hidden, constants)
        self.repeated = self.matrix.swapaxes(0, 1)

    def forward(self, values: Named) -> Array:
        one = values["1"]
        if self.repeated.shape[-1] != one.shape[-1]:  # NumPy is slow to broadcast small arrays
            self.repeated = self.matrix.swapaxes(0, 1).repeat(one.shape[-1], axis=-1)
        values[self.output] = self.repeated
        return one
