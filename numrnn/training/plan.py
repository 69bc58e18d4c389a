"""Training with every name resolved: what ``nr.train`` runs, and what a sweep sends to a worker."""

import sys
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

from numrnn.cells import Cell, cell_name
from numrnn.files import FilePath
from numrnn.limits import check_fits
from numrnn.losses import LOSSES
from numrnn.model import Model
from numrnn.network import Network
from numrnn.rules import OnlineRule, Rule
from numrnn.rules.tape import tape_bytes
from numrnn.tasks import Corpus, Task
from numrnn.training.checkpoint import Checkpoint
from numrnn.training.feeds import Strings, Windows
from numrnn.training.progress import progress_bar
from numrnn.training.recipe import Recipe
from numrnn.training.run import Run
from numrnn.training.trainer import Trainer


@dataclass(frozen=True)
class Plan:
    task: Task
    cell: Cell
    rule: Rule
    recipe: Recipe

    seeds: int | tuple[int, ...]
    """The seed of one network, or those of an ensemble."""

    data_seed: int

    def trainer(self) -> Trainer:
        """A new model, ready for its first update."""
        task, recipe, seeds = self.task, self.recipe, self.seeds
        model = Model(
            self.cell, task=task, hidden=recipe.hidden, layers=recipe.layers, dtype=recipe.dtype,
            seed=seeds if isinstance(seeds, int) else None,
            seeds=None if isinstance(seeds, int) else seeds,
            memory=recipe.memory, gate_bias=recipe.gate_bias, input_scale=recipe.input_scale,
        )  # fmt: skip
        model.data_seed = self.data_seed
        feed = (
            Windows(task, recipe)
            if isinstance(task, Corpus)
            else Strings(task, recipe, self.data_seed)
        )
        if recipe.output_prior:
            model.params["b_out"][...] = LOSSES[model.loss].prior(feed.targets(), model.outputs)
        # The optimiser and the gradient keep about a dozen copies of the weights.
        needed = 12 * len(model) * model.count_params() * model.dtype.itemsize
        if not isinstance(self.rule, OnlineRule):
            needed += tape_bytes(Network(model), feed.positions)
        check_fits(
            needed, "Training", "Use fewer units or seeds, a smaller batch, or shorter strings."
        )
        return Trainer(model, self.rule, recipe, feed)

    def run(
        self, checkpoint: FilePath | None = None, progress: bool = True, guarded: bool = True
    ) -> Run:
        """Train to the end of the budget. Unless ``guarded``, Ctrl-C saves nothing."""
        trainer = self.trainer()
        guard = Checkpoint(checkpoint, trainer).guarding() if guarded else nullcontext(lambda: None)
        if progress and trainer.progress:
            print(f"Resuming from {checkpoint} at {min(trainer.progress, 1):.0%}.", file=sys.stderr)

        # A seed that overflows is reported by name. NumPy's warnings would not say which it was.
        with (
            np.errstate(all="ignore"),
            guard as between_updates,
            progress_bar(cell_name(self.cell), progress, trainer.progress) as tick,
        ):
            while trainer.progress < 1 and not trainer.updater.diverged.all():
                loss = trainer.update()
                tick(trainer.progress, loss)
                between_updates()

        model = trainer.model
        diverged = [k for k, failed in zip(model.seeds, trainer.updater.diverged) if failed]
        history = trainer.history()
        return Run(model, trainer.rule, self.recipe, history, trainer.used, diverged, progress)
