"""``nr.train``: from names and keywords to a finished run."""

import dataclasses
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from numrnn.arguments import choose, whole_number
from numrnn.cells import Cell, cell_name, get_cell
from numrnn.losses import LOSSES
from numrnn.model import Model
from numrnn.rules import Rule, get_rule
from numrnn.tasks import Corpus, CountedLanguage, Language, Task, Text, get_task
from numrnn.tasks.files import FilePath
from numrnn.training.checkpoint import Checkpoint
from numrnn.training.feeds import Strings, Windows
from numrnn.training.paper import paper
from numrnn.training.progress import progress_bar
from numrnn.training.recipe import Recipe
from numrnn.training.run import Run
from numrnn.training.trainer import Trainer
from numrnn.training.tuned import aided, tuned

RECIPES = {"tuned": tuned, "aided": aided, "paper": paper}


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
        recipe = RECIPES[choose("recipe", recipe, RECIPES)](
            get_task(task, data, encoding), get_cell(cell), get_rule(rule)
        )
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
        ``"tuned"``, ``"aided"``, ``"paper"``, or a :class:`Recipe`.
    seed, seeds
        As for :class:`Model`. A seed gives the same network alone as among others.
    data_seed
        Chooses the data sets and the order of the batches, which all seeds share.
    data, encoding
        A local copy of ``"ptb"`` or ``"text8"``, and the encoding of a file that is not UTF-8.
    checkpoint
        A file in which training is saved every 30 seconds, on Ctrl-C and at the end. If it
        exists, training carries on from it.
    settings
        Any of the recipe's settings, such as ``hidden=3`` or ``optimizer="sgd"``.

    Examples
    --------
    >>> run = train("anbn", cell="lstm", seeds=3, epochs=1000, progress=False)
    >>> run.scores["train"]
    array([1., 1., 1.])
    """
    cell, rule, task = get_cell(cell), get_rule(rule), get_task(task, data, encoding)
    recipe = get_recipe(task, cell, rule, recipe, **settings)
    task = _fitted(task, recipe)
    model = Model(
        cell, task=task, hidden=recipe.hidden, layers=recipe.layers, dtype=recipe.dtype, seed=seed,
        seeds=seeds, memory=recipe.memory, gate_bias=recipe.gate_bias,
        input_scale=recipe.input_scale,
    )  # fmt: skip
    model.data_seed = whole_number("data_seed", data_seed, least=0)
    feed = Windows(task, recipe) if isinstance(task, Corpus) else Strings(task, recipe, data_seed)
    if recipe.output_prior:
        model.params["b_out"][...] = LOSSES[model.loss].prior(feed.targets(), model.outputs)
    trainer = Trainer(model, rule, recipe, feed)
    guard: AbstractContextManager[Callable[[], None]] = nullcontext(lambda: None)
    if checkpoint is not None:
        guard = Checkpoint(checkpoint, trainer).guarding()
        if progress and trainer.progress:
            print(f"Resuming from {checkpoint} at {min(trainer.progress, 1):.0%}.", file=sys.stderr)

    # A seed that overflows is reported by name. NumPy's warnings would not say which it was.
    with (
        np.errstate(all="ignore"),
        guard as between_updates,
        progress_bar(cell_name(cell), progress, trainer.progress) as tick,
    ):
        while trainer.progress < 1 and not trainer.updater.diverged.all():
            loss = trainer.update()
            tick(trainer.progress, loss)
            between_updates()

    diverged = [k for k, failed in zip(model.seeds, trainer.updater.diverged) if failed]
    return Run(model, trainer.rule, recipe, trainer.history(), trainer.used, diverged, progress)


def _fitted(task: Task, recipe: Recipe) -> Task:
    """The task with the recipe's training range. Settings that mean nothing for it are refused."""
    is_text = isinstance(task, Text)
    applies = {
        "max_n": isinstance(task, CountedLanguage),
        "test_every": isinstance(task, Language),
        "window": is_text,
        "curriculum": not is_text,
        "group_by_length": not is_text,
    }
    for name in applies:
        if getattr(recipe, name) and not applies[name]:
            raise ValueError(f"The setting {name} does not apply to {task.name}.")
    if isinstance(task, CountedLanguage) and recipe.max_n not in (None, task.max_n):
        return dataclasses.replace(task, max_n=recipe.max_n or task.max_n)
    return task
