"""Recipes as plain data, their names, and their fitted form."""

from nircore.recipe.names import NAMED, named, resolve
from nircore.recipe.pipeline import Pipeline
from nircore.recipe.recipe import Recipe

__all__ = ["NAMED", "Pipeline", "Recipe", "named", "resolve"]
