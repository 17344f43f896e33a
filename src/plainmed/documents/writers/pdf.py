"""Writes a tagged PDF (PDF/UA-1), in large print."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

import typst

from plainmed.documents.elements import Element, with_lists
from plainmed.errors import InputError


def write_pdf(elements: Sequence[Element], *, wide: bool = False) -> bytes:
    data = json.dumps({"title": elements[0].text, "wide": wide, "parts": list(with_lists(elements))}, default=asdict)
    package = find_spec("font_roboto")
    assert package is not None and package.origin is not None
    try:
        pdf = typst.compile(  # type: ignore[misc]
            (Path(__file__).parent / "handout.typ").read_bytes(),
            font_paths=[str(Path(package.origin).parent)],
            ignore_system_fonts=data.count("\\u") == 0,  # looking through them is slow, and plain letters need none
            sys_inputs={"data": data},
            pdf_standards=["ua-1"],
        )
    except typst.TypstError:  # its message would quote the text
        raise InputError(
            "No font on this computer has all of this text's characters. Write HTML or DOCX instead."
        ) from None
    assert isinstance(pdf, bytes)
    return pdf
