"""Rewrite a medical text in plain English."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from tqdm import tqdm

from plainmed.cli.console import add_persona, read_input, tell
from plainmed.cli.models import add_model_options, make_simplifier
from plainmed.documents.formats import replacing, require_other_file
from plainmed.errors import InputError
from plainmed.simplify.output import LAYOUTS, OUTPUT_FORMATS, format_of, to_bytes
from plainmed.simplify.results import Result, Status
from plainmed.simplify.simplifier import assemble, read_document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", help="text, Markdown, HTML, DOCX or PDF; - for standard input")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="its extension chooses the format")
    parser.add_argument("--format", choices=sorted(set(OUTPUT_FORMATS.values())))
    parser.add_argument("--layout", choices=LAYOUTS, default="handout", help="review: the original beside the rewrite")
    add_persona(parser)
    add_model_options(parser)


def _report(result: Result) -> None:
    """By position only: standard error often ends up in a log."""
    counts = Counter(segment.status for segment in result.segments)
    tell(
        ", ".join(f"{counts[status]} {status}" for status in (Status.REWRITTEN, Status.EXPLAINED, Status.UNCHANGED))
        + "."
    )
    seen, places = Counter[int](), dict[str, list[str]]()
    on_line = Counter(segment.line for segment in result.segments if segment.role != "label")
    for segment in result.segments:
        seen[segment.line] += segment.role != "label"
        place = f"line {segment.line}" + f" sentence {max(1, seen[segment.line])}" * (on_line[segment.line] > 1)
        for kind in {finding.kind for finding in segment.findings} | ({"fallback"} if segment.rejected else set()):
            places.setdefault(kind, []).append(place)
    for kind, notice in (
        ("fallback", "No rewrite passed the fact check, so these fell back to their own wording"),
        ("shorthand", "Shorthand with more than one meaning stays as written"),
        ("language", "Text that is not in English stays as written"),
    ):
        if kind in places:
            tell(f"{notice}: {', '.join(dict.fromkeys(places[kind]))}.")


def run(options: argparse.Namespace) -> int:
    output: Path | None = options.output
    kind = options.format or (format_of(output) if output else "text")
    if output:
        require_other_file(output, Path("/dev/stdin" if options.file == "-" else options.file), options.glossary)
    elif kind in ("pdf", "docx") and sys.stdout.isatty():
        raise InputError(f"A {kind} file cannot be shown in a terminal. Name a file with -o.")
    document = read_document(read_input(options.file))
    segments = make_simplifier(options).stream(document, options.persona)
    result = assemble(
        document, tqdm(segments, total=len(document.segments), unit="sentence", delay=3, leave=False, disable=None)
    )
    data = to_bytes(document, result, kind, options.layout)
    if output:
        with replacing(output) as partial:
            partial.write_bytes(data)
    else:
        sys.stdout.buffer.write(data)
        sys.stdout.flush()
    _report(result)
    return 0
