"""Train a model from a recipe. Run it again to resume."""

import argparse
import ctypes
import platform
from pathlib import Path

from plainmed.cli.console import show, tell

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", type=Path)


def _keep_freed_memory() -> None:
    """Otherwise glibc hands every large tensor back to the kernel, and half the CPU time goes there."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, -1)


def run(options: argparse.Namespace) -> int:
    from plainmed.training.recipe import VerifierRecipe, read_recipe

    recipe = read_recipe(options.recipe)
    _keep_freed_memory()
    from transformers.utils import logging

    from plainmed.runtime.folder import ModelFolder
    from plainmed.training.export import export_generator
    from plainmed.training.supervised import train_supervised
    from plainmed.training.verification import train_verifier

    logging.set_verbosity_error()
    if isinstance(recipe, VerifierRecipe):
        train_verifier(recipe)
    else:
        train_supervised(recipe)
        if recipe.model.domain_backbone is None:
            tell("Exporting for the runtime.")
            export_generator(ModelFolder(recipe.output))
    show(str(recipe.output))
    return 0
