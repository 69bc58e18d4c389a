"""A cell with its weights: the chain rule across its stages."""

from collections.abc import Sequence
from typing import Any

from numrnn.core.arrays import Array, Named
from numrnn.core.cell import Cell
from numrnn.core.linear import Linear, Vector


class Layer:
    """One layer's stages, in the order in which they run."""

    def __init__(self, cell: Cell) -> None:
        self.stages = [*map(Vector, cell.vectors), *cell.stages()]
        self.map_positions = [k for k, stage in enumerate(self.stages) if isinstance(stage, Linear)]
        self.maps = [stage for stage in self.stages if isinstance(stage, Linear)]

    def shapes(self, inputs: int, hidden: int) -> dict[str, tuple[int, ...]]:
        """The name and shape of each parameter."""
        return {name: shape for m in self.maps for name, shape in m.shapes(inputs, hidden).items()}

    def load(self, params: Named, hidden: int, constants: Sequence[str]) -> None:
        """Give the stages their weights."""
        for stage in self.stages:
            stage.load(params, hidden, constants)

    def forward(self, values: Named) -> list[Any]:
        """Add every variable of one step to ``values``, and return the stages' records."""
        return [stage.forward(values) for stage in self.stages]

    def pull(self, records: list[Any], adjoints: Named) -> list[Array]:
        """Turn the new states' adjoints into the old ones', and return each linear map's δ."""
        deltas = []
        for stage, record in zip(reversed(self.stages), reversed(records)):
            if (delta := stage.pull(record, adjoints)) is not None:
                deltas.append(delta)
        return deltas[::-1]

    def push(self, records: list[Any], tangents: Named) -> None:
        """Add the new states' tangents to ``tangents``, which holds the old ones'."""
        for stage, record in zip(self.stages, records):
            stage.push(record, tangents)
