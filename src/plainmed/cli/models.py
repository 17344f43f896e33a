"""The options that choose a model and a glossary."""

import argparse
from pathlib import Path

from plainmed.cli.console import add_glossary
from plainmed.runtime.folder import ModelFolder
from plainmed.simplify.simplifier import Simplifier


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add_glossary(parser)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--model", type=Path, metavar="FOLDER", help="a model made by `plainmed train`")
    choice.add_argument("--endpoint", metavar="URL", help="an OpenAI-compatible server, to which the text is sent")
    parser.add_argument("--endpoint-model", default="default", metavar="NAME", help="the model's name on that server")


def make_simplifier(options: argparse.Namespace) -> Simplifier:
    if options.endpoint:
        from plainmed.runtime.endpoint import EndpointGenerator

        return Simplifier(options.glossary, EndpointGenerator(options.endpoint, options.endpoint_model))
    if options.model and (folder := ModelFolder(options.model)).read_config().get("domain_backbone"):  # never exported
        from plainmed.model import storage
        from plainmed.model.generation import TorchGenerator

        return Simplifier(options.glossary, TorchGenerator(storage.load(folder)))
    return Simplifier(options.glossary, options.model)
