"""The one training loop, for every task, cell and rule."""

import dataclasses
import warnings
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from numrnn.arguments import choose
from numrnn.arrays import Array
from numrnn.cells import Cell, get_cell
from numrnn.losses import LOSSES
from numrnn.model import Model
from numrnn.noise import Noise
from numrnn.rules import Episode, Rule, get_rule
from numrnn.tasks import CountedLanguage, Task, get_task
from numrnn.training.batches import Batches
from numrnn.training.evaluation import mean_loss, reach
from numrnn.training.paper import paper
from numrnn.training.progress import progress_bar
from numrnn.training.recipe import Recipe
from numrnn.training.run import Run
from numrnn.training.saturation import saturation_gradient, strength
from numrnn.training.tuned import aided, tuned
from numrnn.training.updater import Updater

RECIPES = {"tuned": tuned, "aided": aided, "paper": paper}


def get_recipe(
    task: str | Task | type[Task],
    cell: str | Cell | type[Cell] = "lstm",
    rule: str | Rule | type[Rule] = "bptt",
    recipe: str | Recipe = "tuned",
    **settings: Any,
) -> Recipe:
    """The settings that :func:`train` would use with the same arguments."""
    if not isinstance(recipe, Recipe):
        recipe = RECIPES[choose("recipe", recipe, RECIPES)](
            get_task(task), get_cell(cell), get_rule(rule)
        )
    return recipe.replace(**settings)


def train(
    task: str | Task | type[Task],
    cell: str | Cell | type[Cell] = "lstm",
    rule: str | Rule | type[Rule] = "bptt",
    *,
    recipe: str | Recipe = "tuned",
    seed: int | None = None,
    seeds: int | Sequence[int] | None = None,
    data_seed: int = 0,
    progress: bool = True,
    **settings: Any,
) -> Run:
    """Train one network, or one for each seed, all at once.

    Parameters
    ----------
    task, cell, rule
        Names such as ``"dyck1"``, ``"mi-lstm"`` and ``"bptt"``, or objects.
    recipe
        ``"tuned"``, ``"aided"``, ``"paper"``, or a :class:`Recipe`.
    seed, seeds
        As for :class:`Model`. A seed gives the same network alone as among others.
    data_seed
        Chooses the data sets and the order of the batches, which all seeds share.
    settings
        Any of the recipe's settings, such as ``hidden=3`` or ``optimizer="sgd"``.

    Examples
    --------
    >>> run = train("anbn", cell="lstm", seeds=3, epochs=1000, progress=False)
    >>> run.scores["train"]
    array([1., 1., 1.])
    """
    recipe = get_recipe(task, cell, rule, recipe, **settings)
    task, rule = _limited(get_task(task), recipe), get_rule(rule)
    model = Model(
        cell, task=task, hidden=recipe.hidden, layers=recipe.layers, dtype=recipe.dtype, seed=seed,
        seeds=seeds, memory=recipe.memory, gate_bias=recipe.gate_bias,
        input_scale=recipe.input_scale,
    )  # fmt: skip
    rule, noise = rule.prepare(model), Noise(model)
    updater = Updater(model, recipe.optimizer, recipe.clip, recipe.recurrent_decay)
    batches = Batches(task, task.words("train", data_seed), recipe, data_seed)
    if recipe.output_prior:
        targets = batches.all.targets[batches.all.mask]
        model.params["b_out"][...] = LOSSES[model.loss].prior(targets, model.outputs)
    validation = task.words("validation", data_seed) if "validation" in task.sets else None

    history: dict[str, list[Array]] = defaultdict(list)
    validation_losses = np.empty((recipe.epochs, len(model)))
    # A seed that overflows is reported below. NumPy's warnings would not say which it was.
    with (
        np.errstate(all="ignore"),
        progress_bar(model, recipe.epochs * batches.per_epoch, progress) as tick,
    ):
        for epoch in range(recipe.epochs):
            for share, batch in batches.epoch(epoch):
                rate = (
                    np.ones(len(model))
                    * recipe.rate
                    * recipe.schedule.factor(share, validation_losses[:epoch])
                )
                episode = Episode(model, batch, noise)
                rule.learn(episode)
                grads, loss = rule.gradient(episode), model.unstack(episode.readout.loss)
                if recipe.saturation:
                    for name, g in saturation_gradient(episode.net).items():
                        grads[name] += recipe.saturation * strength(share) * g
                history["gradient_norm"].append(updater.update(grads, rate))
                history["loss"].append(loss)
                history["rate"].append(model.unstack(rate))
                tick(loss)
            # Without a validation set, the epoch's own losses stand in for it.
            recent = history["loss"][-batches.per_epoch :]
            validation_losses[epoch] = (
                mean_loss(model, validation) if validation else np.mean(recent, axis=0)
            )
            history["validation_loss"].append(model.unstack(validation_losses[epoch]))
            if recipe.test_every and (epoch + 1) % recipe.test_every == 0:
                history["reach"].append(reach(model))

    diverged = [k for k, failed in zip(model.seeds, updater.diverged) if failed]
    if diverged:
        message = f"Seeds {diverged} diverged, and keep their last finite weights."
        warnings.warn(f"{message} Lower the rate, or set clip.", stacklevel=2)
    return Run(
        model,
        rule,
        recipe,
        data_seed,
        {k: np.stack(v, axis=-1) for k, v in history.items()},
        diverged,
    )


def _limited(task: Task, recipe: Recipe) -> Task:
    """The task with the recipe's training range."""
    if recipe.max_n is None:
        return task
    if not isinstance(task, CountedLanguage):
        raise ValueError(f"max_n applies to languages such as anbn, and not to {task.name}.")
    return task if task.max_n == recipe.max_n else dataclasses.replace(task, max_n=recipe.max_n)
