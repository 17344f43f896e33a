"""Runs whichever kind of training a recipe describes."""

from transformers.utils import logging

from plainmed.runtime.folder import ModelFolder
from plainmed.training.export import export_generator
from plainmed.training.preference import train_discriminator
from plainmed.training.recipe import AnyRecipe, DiscriminatorRecipe, Recipe, VerifierRecipe
from plainmed.training.reinforcement import train_reinforcement
from plainmed.training.supervised import train_supervised
from plainmed.training.verification import train_verifier


def train(recipe: AnyRecipe) -> None:
    logging.set_verbosity_error()
    if isinstance(recipe, VerifierRecipe):
        return train_verifier(recipe)
    if isinstance(recipe, DiscriminatorRecipe):
        return train_discriminator(recipe)
    if isinstance(recipe, Recipe):
        train_supervised(recipe)
    else:
        train_reinforcement(recipe)
    folder = ModelFolder(recipe.output)
    return None if folder.read_config()["domain_backbone"] else export_generator(folder)
