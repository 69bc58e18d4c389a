"""An exercise whose answer is a cell, judged by its step and the derivatives that follow."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np

from numrnn.cells import Cell
from numrnn.checks.cell_check import check_cell
from numrnn.core.arrays import Array, Named
from numrnn.course.judging.calling import Wrong, students_code
from numrnn.course.judging.functions import FunctionExercise, Rng
from numrnn.model import Model


@dataclass(frozen=True)
class CellExercise(FunctionExercise):
    """``right`` takes the arguments of ``step``. It returns new states and total derivatives.

    ``returns`` says which, with names such as ``"h′"`` and ``"∂h′/∂a_g"``.
    """

    def verify(self, answer: Any, rng: Rng) -> None:
        if not (isinstance(answer, type) and issubclass(answer, Cell)):
            raise Wrong("it should be a class that inherits from nr.Cell.")
        names = list(inspect.signature(self.right).parameters)

        def step(*arguments: Array) -> list[Array]:
            found = _one_step(answer, dict(zip(names, arguments)))
            if missing := [name for name in self.returns if name not in found]:
                raise ValueError(f"There is no {missing[0]}. Keep the lines above step as given.")
            return [found[name] for name in self.returns]

        try:
            super().verify(step, rng)
            with students_code():
                report = check_cell(answer, layers=1, rng=rng)
        except Wrong as wrong:
            if wrong.__cause__ and "in" not in wrong.facts:
                check_cell("lstm", layers=1)  # if this raises too, the fault is the library's
            raise
        if not report:
            raise Wrong(f"nr.check_cell finds a fault.\n{report}")


def _one_step(cell: type[Cell], values: Named) -> Named:
    """Each new state, and its derivative by each of ``values``, unit by unit.

    With W and U at zero, the pre-activation ``a_k`` is just the bias ``b_k``.
    """
    units = len(next(iter(values.values())))
    model = Model(cell, 1, units, 1, dtype="float64")
    weights = {f"a_{k}": f"b_{k}" for k in model.cell.gates} | {v: v for v in model.cell.vectors}
    for p in model.params.values():
        p[...] = 0
    for name in weights.keys() & values.keys():
        model.params[weights[name]][...] = values[name]

    rows = {name: slice(k * units, (k + 1) * units) for k, name in enumerate(model.cell.states)}
    old = np.concatenate([values.get(name, np.full(units, 0.5)) for name in rows])
    new, (J, F) = model.step([0.0], old), model.jacobians([0.0], old)
    slopes = {x: J[:, at] for x, at in rows.items()} | {x: F[p] for x, p in weights.items()}
    return {f"{y}′": new[at] for y, at in rows.items()} | {
        f"∂{y}′/∂{x}": slope[at].diagonal() for y, at in rows.items() for x, slope in slopes.items()
    }
