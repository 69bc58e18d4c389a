"""What a learning rule is."""

from abc import ABC, abstractmethod
from typing import Any

from numrnn.core.arrays import Named
from numrnn.model import Model
from numrnn.rules.episode import Episode


class Rule(ABC):
    """A way to estimate the gradient of the recurrent weights. The readout's is always exact.

    A rule that sweeps backwards overrides ``estimate``, as :class:`BPTT` does. One that runs
    forwards subclasses :class:`OnlineRule`.
    """

    needs_memory = False
    """Whether the rule is for models with an attention memory, or for those without."""

    is_exact = False
    """Whether the estimate is BPTT's gradient. Recipes give the other rules more help."""

    @abstractmethod
    def estimate(self, episode: Episode) -> Named:
        """Run the episode, and return the gradient by name, with an axis of seeds."""

    def prepare(self, model: Model) -> "Rule":
        """The rule to train ``model`` with. A rule that itself learns returns a fresh copy."""
        return self

    def learn(self, episode: Episode) -> None:  # noqa: B027
        """Update whatever the rule itself learns. Training calls this before ``estimate``."""

    def state(self) -> Any:
        """What the rule has learned, as nested dicts and lists of arrays, for a checkpoint."""
        return None

    def restore(self, state: Any) -> None:  # noqa: B027
        """Go back to a ``state``."""

    def gradient(self, episode: Episode) -> Named:
        """The estimate, together with the readout's gradient."""
        if self.needs_memory != bool(episode.net.attention):
            raise ValueError(
                f"{type(self).__name__} needs a model built with memory=nr.Memory()."
                if self.needs_memory
                else f"A model built with memory= needs the rule 'sab', not {type(self).__name__}."
            )
        grads = self.estimate(episode) | episode.readout.gradient()
        return {name: grads[name].copy() for name in episode.net.params}
