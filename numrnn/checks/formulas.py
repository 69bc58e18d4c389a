"""A cell's element-wise functions, called directly on arrays that a check makes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from numrnn.cells import Cell, Elementwise
from numrnn.core.arrays import Array, Named
from numrnn.core.stages import SLOPES, Partials

TINY, HUGE = -10, 6
"""The powers of ten between which arguments are drawn."""


class Formula:
    """Element-wise functions in a row, as one function of its ``arguments``.

    Only the last function's results count. The variables in ``fixed`` are constants.
    A gate k that the cell has declared a squashing for comes from the argument ``a_k``.
    """

    def __init__(
        self, cell: Cell, stages: Sequence[Elementwise], fixed: dict[str, float] | None = None
    ) -> None:
        self.stages, self.fixed = stages, fixed or {}
        self.name = f"{type(cell).__name__}.{getattr(stages[-1].function, '__name__', 'step')}"
        taken = {name for stage in cell.stages() for name in stage.reads}
        self.squashes = {k: f for k, f in cell.squashings.items() if k in taken}
        self.arguments: list[str] = []
        known = {name: np.full((2, 1, 1), value) for name, value in self.fixed.items()}
        for stage in stages:
            for name in stage.reads:
                source = f"a_{name}" if name in self.squashes else name
                if name not in known and source not in known:
                    self.arguments.append(source)
                    known[source] = np.full((2, 1, 1), 0.5)
            with np.errstate(all="ignore"):
                known |= self._squashed(known)
                known |= stage.function(*(known[name].copy() for name in stage.reads))[0]

    def values(self, point: Named) -> Named:
        """The last function's values."""
        return self._run(point)[1]

    def partials(self, point: Named) -> list[Partials]:
        """The partial derivatives that each function writes, after those of the squashing."""
        gates = self._squashed(point)
        squashing = {k: {f"a_{k}": SLOPES[self.squashes[k]](y)} for k, y in gates.items()}
        with np.errstate(all="ignore"):
            return [squashing, *(derivatives() for derivatives in self._run(point)[0])]

    def _run(self, point: Named) -> tuple[list[Any], Named]:
        shape = np.shape(point[self.arguments[0]])
        known = {name: np.full(shape, value) for name, value in self.fixed.items()}
        known |= point | self._squashed(point)
        records = []
        for stage in self.stages:
            with np.errstate(all="ignore"):  # huge arguments may overflow
                values, derivatives = stage.function(*(known[name] for name in stage.reads))
            known |= values
            records.append(derivatives)
        return records, values

    def _squashed(self, known: Named) -> Named:
        return {k: f(known[f"a_{k}"]) for k, f in self.squashes.items() if f"a_{k}" in known}


def steps_of(cell: Cell) -> list[Formula]:
    """Each element-wise function that the cell itself writes."""
    return [Formula(cell, [stage]) for stage in _own_stages(cell)]


def penalty_of(cell: Cell) -> list[Formula]:
    """The cell's ``saturation``, if it has one, as training uses it: after the first step."""
    if cell.saturation is None:
        return []
    start = {name: cell.start(name) for name in cell.states}
    return [Formula(cell, [*_own_stages(cell), Elementwise(cell.saturation)], start)]


def chain(partials: Sequence[Partials], x: str) -> dict[str, Any]:
    """dy/dx for each y that the partials lead to from x."""
    total: dict[str, Any] = {x: 1.0}
    with np.errstate(all="ignore"):
        for each in partials:
            for y, row in each.items():
                if terms := [slope * total[z] for z, slope in row.items() if z in total]:
                    total[y] = sum(terms)
    return total


def ordinary(names: Sequence[str], shape: tuple[int, ...], rng: np.random.Generator) -> Named:
    """Arguments of the size that an untrained network has."""
    return {name: rng.normal(size=shape) for name in names}


def far_and_wide(names: Sequence[str], shape: tuple[int, ...], rng: np.random.Generator) -> Named:
    """Arguments from tiny to huge: alone among ordinary ones, all together, and mixed."""

    def powers() -> Array:
        return np.where(
            rng.random(shape) < 0.5, rng.uniform(-2, 2.5, shape), rng.uniform(TINY, HUGE, shape)
        )

    kind, shared, alone = (
        rng.integers(4, size=shape),
        powers(),
        rng.integers(len(names), size=shape),
    )
    point = ordinary(names, shape, rng)
    for k, name in enumerate(names):
        choices = [shared * (alone == k)] * 2 + [shared, powers() * (rng.random(shape) < 0.6)]
        point[name] *= 10 ** np.choose(kind, choices)
    return point


def _own_stages(cell: Cell) -> Iterator[Elementwise]:
    for stage in cell.stages():
        if isinstance(stage, Elementwise):
            yield stage
