"""The ``exact`` recipe: LSTMs that count at any length. docs/exact.md explains it."""

from numrnn.cells import Cell
from numrnn.rules import Rule
from numrnn.tasks import CountedLanguage, Language, SampledLanguage, Task
from numrnn.training.recipes.recipe import Recipe
from numrnn.training.recipes.tuned import ACCUMULATORS, SHARED, further_aids, short_memory
from numrnn.training.saturation import penalty_of


def exact(task: Task, cell: Cell, rule: Rule) -> Recipe:
    """Learn to count, drive the gates to 0 and 1, and harden them.

    It knows only how many symbols there are, which sets the width, and how many batches make
    an epoch, which sets the budget.
    """
    penalty_of(cell)
    if not isinstance(task, Language):
        raise ValueError(f"The recipe 'exact' is for formal languages, not for {task.name}.")
    recipe = SHARED.replace(
        hidden=len(task.alphabet) + 1,
        memory=short_memory(rule),
        gate_bias=dict.fromkeys(cell.open_gates, 5) | ({"i": 0} if "i" in cell.gates else {}),
        input_scale=3,
        output_prior=True,
        epochs=2000 if isinstance(task, CountedLanguage) else 10,
        rate=0.1,
        clip=0.001,
        recurrent_decay=2,
        vector_decay=1e9,
        saturation=0.003,
        hardening=4,
    )
    if not isinstance(task, SampledLanguage):
        return recipe
    if rule.needs_memory and "i" in cell.gates:  # its short windows cannot see a leak to mend it
        recipe = recipe.replace(gate_bias=ACCUMULATORS, input_scale=1)
    return recipe.replace(**further_aids(task, rule))
