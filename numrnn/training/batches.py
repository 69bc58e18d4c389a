"""The order in which training sees its strings."""

from collections.abc import Iterator, Sequence

import numpy as np

from numrnn.tasks import Batch, Task
from numrnn.training.recipe import Recipe


class Batches:
    """The training set, dealt into batches anew for each epoch."""

    def __init__(self, task: Task, words: Sequence[str], recipe: Recipe, data_seed: int) -> None:
        self.all = task.batch(sorted(words, key=len))
        self.recipe = recipe
        self.data_seed = data_seed
        self.size = min(recipe.batch_size, len(words))
        self.per_epoch = -(-len(words) // self.size)

    def epoch(self, number: int) -> Iterator[tuple[float, Batch]]:
        """Each batch of one epoch, with the share of all training that comes before it."""
        recipe, lengths = self.recipe, self.all.lengths
        if self.per_epoch == 1 and not recipe.curriculum:
            yield number / recipe.epochs, self.all
            return
        rng = np.random.default_rng([self.data_seed, number])
        order = rng.permutation(len(lengths))
        if recipe.group_by_length:
            order = order[np.argsort(lengths[order], kind="stable")]
        for k, start in enumerate(rng.permutation(self.per_epoch) * self.size):
            progress = (number + k / self.per_epoch) / recipe.epochs
            chosen = order[start : start + self.size]
            if progress < recipe.curriculum:
                longest = lengths[0] + (lengths[-1] - lengths[0]) * progress / recipe.curriculum
                short_enough = np.searchsorted(lengths, longest, side="right")
                chosen = rng.integers(max(short_enough - self.size, 0) + 1) + np.arange(self.size)
            yield progress, self.all[chosen]
