"""The recipes for language models."""

from numrnn.cells import Cell
from numrnn.core.optimizers import Adam
from numrnn.memory import Memory
from numrnn.rules import DTP, RTRL, UORO, OnlineRule, Rule
from numrnn.tasks import Corpus, Text
from numrnn.training.recipes.recipe import Recipe
from numrnn.training.schedules import Cosine, Patience

LONG_TEXT = 2_000_000


def paper_for_text(text: Text, rule: Rule) -> Recipe:
    """Mali's section 5.1. Its widths go up to 1,000, and its PTB window is that of Ke et al."""
    return Recipe(
        hidden=_affordable(rule, 300),
        epochs=10,
        batch_size=64,
        window=180 if text.name == "text8" else 100,
        optimizer=Adam(),
        rate=0.01,
        schedule=Patience(),
    )


def tuned_for_text(text: Text, cell: Cell, rule: Rule) -> Recipe:
    """A few minutes' training. A short text gets a smaller network, more epochs and dropout."""
    size = len(text.ids["train"]) if isinstance(text, Corpus) else LONG_TEXT
    is_long = size >= LONG_TEXT
    recipe = Recipe(
        hidden=_affordable(rule, 256 if is_long else 128),
        memory=Memory(capacity=10) if rule.needs_memory else None,
        input_scale=3,
        output_prior=True,
        epochs=2 if is_long else min(20, 5_000_000 // size),
        batch_size=64 if is_long else 32,
        window=50,
        optimizer=Adam(beta2=0.99),
        rate=0.01 if cell.open_gates else 0.003,
        schedule=Cosine(warmup=0.02),
        clip=1,
        recurrent_decay=0.05,
        dropout=0 if is_long else 0.1,
    )
    if isinstance(rule, DTP):  # the inverse's errors compound, so targets should not travel far
        return recipe.replace(window=4)
    if not isinstance(rule, OnlineRule):
        return recipe
    # These can update at any time without losing credit. They are slow, so they read less.
    online = recipe.replace(window=8, epochs=recipe.epochs, characters=2_000_000, dropout=0)
    if isinstance(rule, UORO):  # its noise grows with the width and with the strength of U
        return online.replace(hidden=32, input_scale=1, recurrent_decay=1)
    return online.replace(batch_size=16, rate=2 * recipe.rate)


def _affordable(rule: Rule, hidden: int) -> int:
    """The online rules cost much more for each unit."""
    if isinstance(rule, RTRL):
        return 12
    return 48 if isinstance(rule, OnlineRule) else hidden
