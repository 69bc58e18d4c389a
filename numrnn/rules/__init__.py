"""Learning rules, one to a file, and :func:`gradient`, which runs any of them."""

from typing import Any

from numrnn.arguments import resolve, spell
from numrnn.arrays import Named
from numrnn.model import Model
from numrnn.rules.base import Episode, GradientSum, Rule
from numrnn.rules.bptt import BPTT
from numrnn.tasks import Batch

__all__ = ["BPTT", "RULES", "Episode", "GradientSum", "Rule", "get_rule", "gradient", "rule_name"]

RULES: dict[str, type[Rule]] = {"bptt": BPTT}


def get_rule(rule: str | Rule | type[Rule]) -> Rule:
    """The rule with this name, or an instance of this class."""
    return resolve("rule", rule, Rule, RULES)  # type: ignore[type-abstract]


def rule_name(rule: Rule) -> str:
    """The name of a built-in rule, or the class name of a user's, with all its options."""
    return spell(rule, RULES, defaults=True)


def gradient(
    model: Model, batch: Batch, rule: str | Rule | type[Rule] = "bptt"
) -> tuple[Any, Named]:
    """The loss, and its gradient with the keys and shapes of ``model.params``."""
    episode = Episode(model, batch)
    grads = episode.gradient(get_rule(rule))
    return model.unstack(episode.readout.loss), {
        name: model.unstack(g) for name, g in grads.items()
    }
