"""A dry run that explains the slips people make in a new cell's names and shapes."""

import numpy as np

from numrnn.core.arrays import Named
from numrnn.core.cell import Cell
from numrnn.core.layer import Layer
from numrnn.core.stages import Elementwise


def validate(cell: Cell) -> None:
    """Raise ValueError if ``cell`` is not put together properly. Values are not checked."""
    name = type(cell).__name__
    for field in ("gates", "states", "vectors", "open_gates", "derived"):
        if isinstance(getattr(cell, field), str):
            raise ValueError(f"{name}.{field} must be a tuple. One name needs a comma: ('n',).")
    if not cell.gates or "h" not in cell.states or not hasattr(cell, "step"):
        raise ValueError(
            f"{name} needs at least one name in gates, 'h' among its states, and a step method."
        )
    if "out" in cell.gates:
        raise ValueError(f"{name} cannot call a gate 'out', since W_out is the readout. Use 'o'.")

    layer = Layer(cell)
    layer.load(
        {key: np.full((1, *shape), 0.5) for key, shape in layer.shapes(1, 2).items()}, 2, ["1"]
    )
    shapes = {state: (cell.size(state, 0) or 2, 1, 3) for state in cell.states}
    values: Named = {state: np.full(shape, 0.5) for state, shape in shapes.items()}
    values["x"] = values["1"] = np.ones((1, 1, 3))
    differentiated: set[str] = set()
    for stage in layer.stages:
        if isinstance(stage, Elementwise):
            differentiated |= _validate_function(f"{name}.{stage.function.__name__}", stage, values)
        stage.forward(values)
    for new in (f"{state}'" for state in cell.states):
        if np.shape(values.get(new, 0)) != shapes[new[:-1]]:
            raise ValueError(
                f'{name}.step must return the new state "{new}", with one entry per unit.'
            )
        if isinstance(layer.stages[-1], Elementwise) and new not in differentiated:
            raise ValueError(f'{name}.step gives no derivatives for the new state "{new}".')


def _validate_function(name: str, stage: Elementwise, values: Named) -> set[str]:
    """The variables whose derivatives the function gives."""
    available = [key for key in values if key.isidentifier() and key != "x"]
    for argument in stage.reads:
        if argument not in values or argument == "x":
            raise ValueError(
                f"{name} takes {argument!r}, but can take only: {', '.join(available)}."
            )
    result = stage.function(*(values[argument] for argument in stage.reads))
    if not (
        isinstance(result, tuple)
        and len(result) == 2
        and isinstance(result[0], dict)
        and callable(result[1])
    ):
        raise ValueError(
            f"{name} must return a dict of values and a function that gives the derivatives."
        )

    known = list(stage.reads)
    derivatives = result[1]()
    for y, partials in derivatives.items():
        if y in known:
            raise ValueError(f'{name} gives derivatives of its argument "{y}". Is "{y}\'" meant?')
        for x in partials:
            if x not in known:
                raise ValueError(
                    f'{name} differentiates "{y}" by "{x}", which is neither an argument nor an '
                    f"earlier entry of the derivatives. Those are: {', '.join(known)}."
                )
        known.append(y)
    return set(derivatives)
