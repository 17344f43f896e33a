"""Train a model from a recipe. Run it again to resume."""

import argparse
import ctypes
import platform
from pathlib import Path

from plainmed.cli.console import show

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
    from plainmed.training.recipe import read_recipe

    recipe = read_recipe(options.recipe)  # before PyTorch loads, so that a mistake is named at once
    from plainmed.training.stages import train

    _keep_freed_memory()
    train(recipe)
    show(str(recipe.output))
    return 0
