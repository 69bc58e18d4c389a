"""numrnn: how recurrent networks learn to count, in plain NumPy.

>>> import numrnn as nr
>>> run = nr.train("anbn", cell="lstm", epochs=500, progress=False)
>>> run.model.accepts("aaabbb"), run.model.accepts("aaabb")
(True, False)
"""

__version__ = "0.1.0"

from numrnn import analysis, cells, plots, rules, tasks, training
from numrnn.analysis import check_cell, check_rule, gradcheck, prove, random_batch
from numrnn.cells import Cell
from numrnn.memory import Memory
from numrnn.model import Model
from numrnn.rules import Rule, gradient
from numrnn.storage import load
from numrnn.tasks import Batch, get_task
from numrnn.training import (
    Recipe,
    Stream,
    Updater,
    accuracy,
    bits_per_character,
    evaluate,
    get_recipe,
    reach,
    sweep,
    train,
)

__all__ = [
    "Batch", "Cell", "Memory", "Model", "Recipe", "Rule", "Stream", "Updater", "accuracy",
    "analysis", "bits_per_character", "cells", "check_cell", "check_rule", "evaluate", "get_recipe",
    "get_task", "gradcheck", "gradient", "load", "plots", "prove", "random_batch", "reach", "rules",
    "sweep", "tasks", "train", "training",
]  # fmt: skip
