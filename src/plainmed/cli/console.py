"""Input and output that the commands share."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from plainmed.documents.formats import read_file
from plainmed.runtime.persona import Persona
from plainmed.text.reading import read_stream


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text")


def add_glossary(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--glossary", type=Path, metavar="FILE", help="your own terms: CSV with the columns term and meaning"
    )


def add_persona(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--persona", action="append", default=[], choices=list(map(str, Persona)), help="may be repeated"
    )


def read_input(name: str) -> str:
    """The text of a file, or of standard input for "-". What could not be read is named on standard error."""
    if name == "-":
        return read_stream(sys.stdin.buffer, "Standard input")
    extracted = read_file(Path(name))
    for notice in extracted.notices:
        tell(notice)
    return extracted.text


def tell(notice: str) -> None:
    print(notice, file=sys.stderr)


def show(text: str) -> None:
    sys.stdout.buffer.write(text.rstrip("\n").encode() + b"\n")
    sys.stdout.flush()


def show_json(report: Any) -> None:
    show(json.dumps(report, ensure_ascii=False, indent=2))


def show_report(report: dict[str, Any], form: str) -> None:
    if form == "json":
        show_json(report)
    else:
        show("\n".join(f"{name}: {value}" for name, value in report.items()))


def show_tables(tables: dict[str, list[list[str]]]) -> None:
    for title, rows in tables.items():
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]
        show("\n  ".join([title, *lines]))


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"a whole number above 0 is needed, not {text!r}")
    return int(text)
