"""``nr.train``: from names and keywords to a finished run."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from numrnn.arguments import choose, whole_number
from numrnn.cells import Cell, get_cell
from numrnn.files import FilePath
from numrnn.initialization import gate_biases
from numrnn.model import seed_list
from numrnn.rules import Rule, get_rule
from numrnn.tasks import CountedLanguage, Language, Task, Text, get_task
from numrnn.training.exact import exact
from numrnn.training.paper import paper
from numrnn.training.plan import Plan
from numrnn.training.recipe import Recipe
from numrnn.training.run import Run
from numrnn.training.saturation import penalty_of
from numrnn.training.tuned import aided, tuned

RECIPES = {"tuned": tuned, "aided": aided, "exact": exact, "paper": paper}


def get_recipe(
    task: FilePath | Task | type[Task],
    cell: str | Cell | type[Cell] = "lstm",
    rule: str | Rule | type[Rule] = "bptt",
    recipe: str | Recipe = "tuned",
    data: FilePath | None = None,
    encoding: str | None = None,
    **settings: Any,
) -> Recipe:
    """The settings that :func:`train` would use for this task, cell and rule."""
    if not isinstance(recipe, Recipe):
        task = get_task(task, data, encoding)
        recipe = RECIPES[choose("recipe", recipe, RECIPES)](task, get_cell(cell), get_rule(rule))
        if task.own_words and recipe.epochs:  # as many updates as on the generated words
            usual, own = (
                -(-len(t.words()) // recipe.batch_size) for t in (task.with_words(()), task)
            )
            recipe = recipe.replace(epochs=max(1, round(recipe.epochs * usual / own)), max_n=None)
    return recipe.replace(**settings)


def train(
    task: FilePath | Task | type[Task],
    cell: str | Cell | type[Cell] = "lstm",
    rule: str | Rule | type[Rule] = "bptt",
    *,
    recipe: str | Recipe = "tuned",
    seed: int | None = None,
    seeds: int | Sequence[int] | None = None,
    data_seed: int = 0,
    data: FilePath | None = None,
    encoding: str | None = None,
    checkpoint: FilePath | None = None,
    progress: bool = True,
    **settings: Any,
) -> Run:
    """Train one network, or one for each seed, all at once.

    Parameters
    ----------
    task, cell, rule
        Names such as ``"dyck1"``, ``"mi-lstm"`` and ``"bptt"``, or objects. The task may also
        be the path of a text file.
    recipe
        ``"tuned"``, ``"aided"``, ``"exact"``, ``"paper"``, or a :class:`Recipe`.
    seed, seeds
        As for :class:`Model`. A seed gives the same network alone as among others.
    data_seed
        Chooses the data sets and the order of the batches, which all seeds share.
    data, encoding
        A file of the language's words to train on, one per line, or a local copy of ``"ptb"`` or
        ``"text8"``; and the encoding of a file that is not UTF-8.
    checkpoint
        A file in which training is saved every 30 seconds, on Ctrl-C and at the end. If it
        exists, training carries on from it. Without one, Ctrl-C saves to a new file.
    settings
        Any of the recipe's settings, such as ``hidden=3`` or ``optimizer="sgd"``.

    Examples
    --------
    >>> run = train("anbn", cell="lstm", seeds=3, epochs=1000, progress=False)
    >>> run.scores["train"]
    array([1., 1., 1.])
    """
    planned = plan(
        task, cell, rule, recipe=recipe, seed=seed, seeds=seeds, data_seed=data_seed, data=data,
        encoding=encoding, **settings,
    )  # fmt: skip
    return planned.run(checkpoint, progress)


def plan(
    task: FilePath | Task | type[Task],
    cell: str | Cell | type[Cell] = "lstm",
    rule: str | Rule | type[Rule] = "bptt",
    *,
    recipe: str | Recipe = "tuned",
    seed: int | None = None,
    seeds: int | Sequence[int] | None = None,
    data_seed: int = 0,
    data: FilePath | None = None,
    encoding: str | None = None,
    **settings: Any,
) -> Plan:
    """What :func:`train` would do with these arguments, after checking them."""
    cell, rule, task = get_cell(cell), get_rule(rule), get_task(task, data, encoding)
    recipe = get_recipe(task, cell, rule, recipe, **settings)
    if recipe.saturation or recipe.hardening != 1:
        penalty_of(cell)  # refuses now, and not at the end
    gate_biases(cell, recipe.gate_bias)
    chosen = seed_list(seed, seeds)
    return Plan(
        _fitted(task, recipe), cell, rule, recipe, chosen[0] if seeds is None else chosen,
        whole_number("data_seed", data_seed, least=0),
    )  # fmt: skip


def _fitted(task: Task, recipe: Recipe) -> Task:
    """The task with the recipe's training range. Settings that mean nothing for it are refused."""
    is_text = isinstance(task, Text)
    applies = {
        "max_n": isinstance(task, CountedLanguage) and not task.own_words,
        "test_every": isinstance(task, Language),
        "window": is_text,
        "curriculum": not is_text,
        "group_by_length": not is_text,
    }
    for name in applies:
        if getattr(recipe, name) and not applies[name]:
            raise ValueError(
                f"The setting {name} does not apply to {task.name} here. Leave it out."
            )
    if isinstance(task, CountedLanguage) and recipe.max_n not in (None, task.max_n):
        return dataclasses.replace(task, max_n=recipe.max_n or task.max_n)
    return task
