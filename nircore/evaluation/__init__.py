"""Validation of recipes: the work, its results, and the honest figures that derive from them."""
