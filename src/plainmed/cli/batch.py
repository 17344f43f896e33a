"""Simplify many texts: JSON Lines, CSV, Parquet or a folder. Run it again to resume. Exits 1 if a row was bad."""

import argparse
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

from plainmed.cli.console import add_persona, tell
from plainmed.cli.models import add_model_options, make_simplifier
from plainmed.text.reading import read_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path)
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT", help="its extension chooses the format"
    )
    parser.add_argument("--column", default="text", help="the column that holds the text (default: text)")
    parser.add_argument(
        "--ray", nargs="?", const="local", metavar="ADDRESS", help="run on Ray Data: a cluster, or locally"
    )
    add_persona(parser)
    add_model_options(parser)


def run(options: argparse.Namespace) -> int:
    from plainmed.batch.job import Batch
    from plainmed.batch.workers import Chunk, Done, Worker, on_ray

    build = partial(make_simplifier, options)

    def work(chunks: Iterator[Chunk]) -> Iterator[Done]:
        if options.ray:
            return on_ray(chunks, build, options.persona, options.ray)
        return map(Worker(build, options.persona).work, chunks)

    glossary = options.glossary and read_text(options.glossary)
    settings = repr(
        (
            version("plainmed"),
            sorted(options.persona),
            glossary,
            options.model,
            options.endpoint,
            options.endpoint_model,
        )
    )
    total, bad = Batch(options.input, options.output, options.column, settings).run(work)
    tell(f"{total - bad} of {total} rows simplified.")
    return 1 if bad else 0
