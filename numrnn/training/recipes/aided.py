"""The ``aided`` recipe, under which every rule teaches an LSTM to count."""

from numrnn.cells import Cell
from numrnn.rules import Rule
from numrnn.tasks import Brackets, Task
from numrnn.training.recipes.overrides import (
    ACCUMULATORS,
    BASE,
    GATES_FOLLOW_THE_SYMBOL,
    LARGE_STEPS,
    OUTPUT_PRIOR,
    SATURATION,
    Override,
    attention_if_needed,
    override,
)
from numrnn.training.recipes.recipe import Recipe


def aided(task: Task, cell: Cell, rule: Rule) -> Recipe:
    """Units start as perfect accumulators, and a penalty then drives the gates to 0 and 1."""
    if not (isinstance(task, Brackets) and can_accumulate(cell)):
        raise ValueError("The recipe 'aided' is for the LSTM cells on the bracket languages.")
    return override(
        BASE.replace(epochs=6),
        _spare_units(task),
        ACCUMULATORS,
        OUTPUT_PRIOR,
        LARGE_STEPS,
        GATES_FOLLOW_THE_SYMBOL,
        SATURATION,
        attention_if_needed(rule),
    )


def can_accumulate(cell: Cell) -> bool:
    """Whether the cell has the gates that ``aided`` sets, and the penalty that it adds."""
    return cell.saturation is not None and {*ACCUMULATORS["gate_bias"]} <= {*cell.gates}


def _spare_units(task: Brackets) -> Override:
    """Two units may take up the same bracket, so one for each type is not enough."""
    return {"hidden": task.types + max(2, 2 * task.types // 3)}
