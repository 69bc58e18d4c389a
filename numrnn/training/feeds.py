"""What training sees, and in what order: sets of strings, or windows on a running text."""

import hashlib
from abc import ABC, abstractmethod

import numpy as np

from numrnn.arrays import Array
from numrnn.model import Model
from numrnn.network import Network
from numrnn.readout import Readout
from numrnn.tasks import Batch, Corpus, Language, Task
from numrnn.training.evaluation import mean_loss
from numrnn.training.recipe import Recipe
from numrnn.training.schedules import Patience

MOST_WATCHED = 100_000
"""How many characters are read for the validation loss after each epoch."""


class Feed(ABC):
    """The batches of training, by number. Asking again gives the same batch."""

    per_epoch: int
    ids: Array
    """All the training inputs."""

    carries_state = False
    """Whether each batch of an epoch continues the one before."""

    @abstractmethod
    def batch(self, number: int, progress: float) -> Batch:
        """The batch for this update, when the share ``progress`` of training is done."""

    @abstractmethod
    def targets(self) -> Array:
        """A large sample of the targets, from which to take their base rates."""

    @abstractmethod
    def validation_loss(self, model: Model) -> Array | None:
        """Each seed's loss on data that it does not train on, if there is any."""

    def digest(self) -> str:
        """A checksum of the training data."""
        return hashlib.sha256(self.ids.data).hexdigest()


class Strings(Feed):
    """A task's training set, dealt into batches anew for each epoch."""

    def __init__(self, task: Task, recipe: Recipe, data_seed: int) -> None:
        self.task, self.recipe, self.data_seed = task, recipe, data_seed
        words = sorted(task.words("train", data_seed), key=len)
        self.all = task.batch(words)
        if isinstance(task, Language):
            legal = task.follows(self.all.inputs, self.all.lengths, self.all.targets)
            if not legal.all():
                raise ValueError(
                    f"{task.name} gives the word {words[legal.argmin()]!r}, but "
                    "its own next_symbols rule that out."
                )
        self.ids = self.all.inputs
        self.size = min(recipe.batch_size, len(self.all))
        self.per_epoch = -(-len(self.all) // self.size)
        self._dealt: dict[int, list[Array]] = {}

    def batch(self, number: int, progress: float) -> Batch:
        if progress < self.recipe.curriculum:
            lengths, share = self.all.lengths, progress / self.recipe.curriculum
            short_enough = np.searchsorted(
                lengths, lengths[0] + (lengths[-1] - lengths[0]) * share, "right"
            )
            rng = np.random.default_rng([self.data_seed, number, 1])
            return self.all[
                rng.integers(max(short_enough - self.size, 0) + 1) + np.arange(self.size)
            ]
        if self.per_epoch == 1:
            return self.all
        epoch, k = divmod(number, self.per_epoch)
        if epoch not in self._dealt:
            self._dealt = {epoch: self._deal(epoch)}
        return self.all[self._dealt[epoch][k]]

    def _deal(self, epoch: int) -> list[Array]:
        rng = np.random.default_rng([self.data_seed, epoch])
        order = rng.permutation(len(self.all))
        if self.recipe.group_by_length:
            order = order[np.argsort(self.all.lengths[order], kind="stable")]
        return [
            order[start : start + self.size]
            for start in rng.permutation(self.per_epoch) * self.size
        ]

    def targets(self) -> Array:
        return self.all.targets[self.all.mask]

    def validation_loss(self, model: Model) -> Array | None:
        if "validation" not in self.task.sets:
            return None
        return mean_loss(model, self.task.words("validation", self.data_seed))


class Windows(Feed):
    """A text cut into ``batch_size`` lanes, which are read side by side a window at a time."""

    carries_state = True

    def __init__(self, corpus: Corpus, recipe: Recipe) -> None:
        self.ids, self.watched = corpus.ids["train"], corpus.ids["validation"][:MOST_WATCHED]
        if isinstance(recipe.schedule, Patience):
            # What steers the rate can no longer give a fair score, so it comes out of training.
            held = min(max(len(self.ids) // 50, 2), MOST_WATCHED)
            self.ids, self.watched = self.ids[:-held], self.ids[-held:]
        self.window = recipe.window or 100
        self.inputs, self.next = _lanes(self.ids, recipe.batch_size, self.window)
        self.per_epoch = -(-self.inputs.shape[1] // self.window)

    def batch(self, number: int, progress: float) -> Batch:
        start = number % self.per_epoch * self.window
        return Batch(
            self.inputs[:, start : start + self.window], self.next[:, start : start + self.window]
        )

    def targets(self) -> Array:
        return self.ids[: 10 * MOST_WATCHED]

    def validation_loss(self, model: Model) -> Array:
        batch = Batch(*_lanes(self.watched, 64, 500))
        return Readout(Network(model)).summed_loss(batch) / batch.inputs.size


def _lanes(ids: Array, most: int, shortest: int) -> tuple[Array, Array]:
    """Inputs and targets ``(lanes, length)``, as views. A short text gets fewer lanes."""
    lanes = max(1, min(most, (len(ids) - 1) // shortest))
    used = (len(ids) - 1) // lanes * lanes
    return ids[:used].reshape(lanes, -1), ids[1 : used + 1].reshape(lanes, -1)
