"""What an element-wise function must not do, even if its derivatives look right."""

from collections.abc import Iterator

import numpy as np

from numrnn.cells import Cell
from numrnn.checks.formulas import Formula, far_and_wide, ordinary, penalty_of, steps_of
from numrnn.checks.report import Block
from numrnn.core.arrays import Named

SHAPE = (5, 3, 4)  # units, seeds, batch


def faults(cell: Cell, rng: np.random.Generator) -> Iterator[Block]:
    """The first fault of each of the cell's element-wise functions that has one."""
    for formula in [*steps_of(cell), *penalty_of(cell)]:
        usual, wide = (draw(formula.arguments, SHAPE, rng) for draw in (ordinary, far_and_wide))
        tiny = {name: 1e-8 * x for name, x in usual.items()}
        for point, other in [(usual, wide), (wide, usual), (tiny, usual)]:
            if fault := _fault(formula, point, other):
                yield Block.fault(formula.name, fault)
                return


def _fault(formula: Formula, point: Named, other: Named) -> str:
    first, given = _part(point, ...), _part(point, ...)
    formula.partials(given)
    if name := _differing(given, first):
        return f"changes its argument {name}. Write {name} = {name} + …, and not {name} += …."

    whole = _results(formula, first)
    if name := _differing(_results(formula, first), whole):
        return f"is not repeatable: {name} differs from call to call with the same arguments."

    # A unit may have constants of its own, so it keeps its place and the others are replaced.
    for unit in (0, SHAPE[0] - 1):
        mixed = _part(other, ...)
        for name, x in mixed.items():
            x[unit] = first[name][unit]
        if name := _differing(_part(_results(formula, mixed), unit), _part(whole, unit)):
            return f"mixes units: one unit's {name} depends on the others."
    for what, one in [("seed", np.s_[:, -1:]), ("string", np.s_[:, :, -1:])]:
        if name := _differing(_results(formula, _part(first, one)), _part(whole, one)):
            return f"mixes {what}s: one {what}'s {name} depends on the others."
    return ""


def _results(formula: Formula, point: Named) -> Named:
    """Every value and partial derivative, each as an array of the arguments' shape."""
    results = dict(formula.values(_part(point, ...)))
    for y, row in formula.partials(_part(point, ...))[-1].items():
        results |= {f"∂{y}/∂{x}": slope for x, slope in row.items()}
    shape = point[formula.arguments[0]].shape
    return {name: np.array(np.broadcast_to(y, shape), float) for name, y in results.items()}


def _part(named: Named, index: object) -> Named:
    return {name: x[index].copy() for name, x in named.items()}  # type: ignore[call-overload]


def _differing(these: Named, those: Named) -> str:
    """The first name under which they differ by more than rounding, or nothing."""
    for name, x in these.items():
        y = those.get(name, np.zeros(()))
        if not (x == y).all() and not np.allclose(x, y, rtol=1e-10, atol=1e-14, equal_nan=True):
            return name
    return ""
