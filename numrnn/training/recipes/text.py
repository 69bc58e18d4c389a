"""The recipes for language models."""

from numrnn.cells import Cell
from numrnn.core.optimizers import Adam
from numrnn.rules import DTP, RTRL, UORO, OnlineRule, Rule
from numrnn.tasks import Corpus, Text
from numrnn.training.recipes.overrides import Override, attention_if_needed, override
from numrnn.training.recipes.recipe import Recipe
from numrnn.training.schedules import Cosine, Patience

LONG_TEXT = 2_000_000

TEXT_BASE = Recipe(
    hidden=256,
    input_scale=3,
    output_prior=True,
    epochs=2,
    batch_size=64,
    window=50,
    optimizer=Adam(beta2=0.99),
    rate=0.01,
    schedule=Cosine(warmup=0.02),
    clip=1,
    recurrent_decay=0.05,
    dropout=0,
)
"""A few minutes of BPTT for a gated cell on a long text."""

SHORT_WINDOWS: Override = {"window": 4}
"""The errors of DTP's inverse compound, so its targets should not travel far."""

LESS_NOISE: Override = {"hidden": 32, "input_scale": 1, "recurrent_decay": 1}
"""UORO's noise grows with the width and with the strength of U."""


def tuned_for_text(text: Text, cell: Cell, rule: Rule) -> Recipe:
    """``TEXT_BASE``, fitted to the text's length, to the cell and to the rule's cost."""
    recipe = override(
        TEXT_BASE,
        _against_overfitting(text),
        _gentler_without_gates(cell),
        _affordable_width(rule),
        attention_if_needed(rule),
    )
    if isinstance(rule, UORO):
        return override(recipe, _online_updates(recipe), LESS_NOISE)
    if isinstance(rule, OnlineRule):
        return override(recipe, _online_updates(recipe), _more_for_each_character(recipe))
    return override(recipe, SHORT_WINDOWS) if isinstance(rule, DTP) else recipe


def paper_for_text(text: Text, rule: Rule) -> Recipe:
    """Mali's section 5.1. Its widths go up to 1,000, and its PTB window is that of Ke et al."""
    printed = Recipe(
        hidden=300,
        epochs=10,
        batch_size=64,
        window=180 if text.name == "text8" else 100,
        optimizer=Adam(),
        rate=0.01,
        schedule=Patience(),
    )
    return override(printed, _affordable_width(rule))


def _against_overfitting(text: Text) -> Override:
    """A short text gets a smaller network and dropout, and has time for more epochs."""
    size = len(text.ids["train"]) if isinstance(text, Corpus) else LONG_TEXT
    if size >= LONG_TEXT:
        return {}
    return {"hidden": 128, "dropout": 0.1, "epochs": min(20, 5_000_000 // size), "batch_size": 32}


def _gentler_without_gates(cell: Cell) -> Override:
    """With no gates to steady it, a cell needs a lower rate."""
    return {} if cell.open_gates else {"rate": 0.003}


def _affordable_width(rule: Rule) -> Override:
    """The online rules cost much more for each unit: RTRL takes n⁴ operations a step."""
    if isinstance(rule, RTRL):
        return {"hidden": 12}
    return {"hidden": 48} if isinstance(rule, OnlineRule) else {}


def _online_updates(recipe: Recipe) -> Override:
    """These rules can update at any time without losing credit. They are slow, so read less."""
    return {"window": 8, "epochs": recipe.epochs, "characters": 2_000_000, "dropout": 0}


def _more_for_each_character(recipe: Recipe) -> Override:
    """A rule with little noise makes up for reading less with more updates, and larger ones."""
    return {"batch_size": 16, "rate": 2 * recipe.rate}
