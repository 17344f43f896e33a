"""Recipes, training stages and export to the runtime."""
