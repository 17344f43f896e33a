"""Check that a rewrite keeps every fact of its source. Exits 1 if one changed."""

import argparse
from dataclasses import asdict

from plainmed.cli.console import add_format, add_glossary, read_input, show, show_json
from plainmed.simplify.simplifier import check


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", help="a file, or - for standard input")
    parser.add_argument("rewrite", help="a file, or - for standard input")
    add_glossary(parser)
    add_format(parser)


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def run(options: argparse.Namespace) -> int:
    source, rewrite = read_input(options.source), read_input(options.rewrite)
    result = check(source, rewrite, options.glossary)
    if options.format == "json":
        show_json(asdict(result))
    elif result.faithful:
        show("No changed fact was found.")
    for finding in result.findings if options.format == "text" else ():
        ours, theirs = _line(source, finding.source_span[0]), _line(rewrite, finding.rewrite_span[0])
        show(f"Source line {ours}, rewrite line {theirs} ({finding.kind}): {finding.message}")
    return 0 if result.faithful else 1
