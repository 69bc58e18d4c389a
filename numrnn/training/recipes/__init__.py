"""Recipes: every setting that training depends on, for each task, cell and rule."""

from numrnn.training.recipes.choice import RECIPES, get_recipe
from numrnn.training.recipes.recipe import MEANINGS, Recipe

__all__ = ["MEANINGS", "RECIPES", "Recipe", "get_recipe"]
