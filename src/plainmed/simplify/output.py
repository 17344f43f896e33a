"""A result as the bytes of a file."""

import json
from dataclasses import asdict
from pathlib import Path

from plainmed.documents.formats import FORMATS, render
from plainmed.errors import InputError
from plainmed.simplify.handout import handout, plain_layout, review
from plainmed.simplify.layout import find_pieces
from plainmed.simplify.results import Result
from plainmed.text.document import Document

OUTPUT_FORMATS = FORMATS | {".json": "json"}
LAYOUTS = ("handout", "review")


def format_of(path: Path) -> str:
    if (kind := OUTPUT_FORMATS.get(path.suffix.lower())) is None:
        raise InputError(f"An output ends in one of {' '.join(OUTPUT_FORMATS)}, not {path.suffix!r}. Or give --format.")
    return kind


def to_bytes(document: Document, result: Result, kind: str, layout: str = "handout") -> bytes:
    if kind == "json":
        return json.dumps(asdict(result), ensure_ascii=False, indent=2).encode() + b"\n"
    if kind == "text" and layout != "review":
        return result.text.rstrip("\n").encode() + b"\n"
    pieces = list(find_pieces(document, result.segments))
    if layout == "review":
        return render(review(pieces), kind, wide=True)
    return render(plain_layout(pieces) if kind == "markdown" else handout(pieces), kind)
