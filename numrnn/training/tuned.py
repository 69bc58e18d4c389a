"""The ``tuned`` recipe."""

from numrnn.cells import Cell
from numrnn.rules import Rule
from numrnn.tasks import Brackets, CountedLanguage, Task
from numrnn.training.optimizers import Adam
from numrnn.training.recipe import Recipe
from numrnn.training.schedules import Cosine

SHARED = Recipe(
    gate_bias=3.0,
    input_scale=3.0,
    group_by_length=True,
    curriculum=0.3,
    optimizer=Adam(beta2=0.95, epsilon=1e-12),
    rate=0.1,
    schedule=Cosine(),
    recurrent_decay=2.0,
)


def tuned(task: Task, cell: Cell, rule: Rule) -> Recipe:
    if isinstance(task, CountedLanguage):
        return SHARED.replace(
            hidden=2 * max(1, len(task.symbols) - 1), max_n=task.max_n, epochs=2000, curriculum=0
        )
    return SHARED.replace(hidden=task.types + 2 if isinstance(task, Brackets) else 8)
