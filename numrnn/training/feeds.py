"""What training sees, and in what order: sets of strings, or windows on a running text."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from numrnn.arrays import Array
from numrnn.model import Model
from numrnn.network import Network
from numrnn.readout import Readout
from numrnn.tasks import Batch, Corpus, Task
from numrnn.training.evaluation import mean_loss
from numrnn.training.recipe import Recipe
from numrnn.training.schedules import Patience

MOST_WATCHED = 100_000
"""How many characters are read for the validation loss after each epoch."""


class Feed(ABC):
    """The batches of training, by number. The same number always gives the same batch."""

    per_epoch: int
    ids: Array
    """All the training inputs."""

    carries_state = False
    """Whether each batch of an epoch continues the one before."""

    @abstractmethod
    def batch(self, number: int) -> Batch:
        """The batch for this update."""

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
        self.all = task.batch(sorted(task.words("train", data_seed), key=len))
        self.ids = self.all.inputs
        self.size = min(recipe.batch_size, len(self.all))
        self.per_epoch = -(-len(self.all) // self.size)
        self._dealt: dict[int, list[Array]] = {}

    def batch(self, number: int) -> Batch:
        if self.per_epoch == 1 and not self.recipe.curriculum:
            return self.all
        epoch, k = divmod(number, self.per_epoch)
        if epoch not in self._dealt:
            self._dealt = {epoch: list(self._deal(epoch))}
        return self.all[self._dealt[epoch][k]]

    def _deal(self, epoch: int) -> Iterator[Array]:
        recipe, lengths = self.recipe, self.all.lengths
        rng = np.random.default_rng([self.data_seed, epoch])
        order = rng.permutation(len(lengths))
        if recipe.group_by_length:
            order = order[np.argsort(lengths[order], kind="stable")]
        for k, start in enumerate(rng.permutation(self.per_epoch) * self.size):
            # The curriculum goes by epochs, so under another budget it is as for ten.
            progress = (epoch + k / self.per_epoch) / (recipe.epochs or 10)
            if progress < recipe.curriculum:
                longest = lengths[0] + (lengths[-1] - lengths[0]) * progress / recipe.curriculum
                short_enough = np.searchsorted(lengths, longest, side="right")
                yield rng.integers(max(short_enough - self.size, 0) + 1) + np.arange(self.size)
            else:
                yield order[start : start + self.size]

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

    def batch(self, number: int) -> Batch:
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
