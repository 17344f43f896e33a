"""Chooses the reader or writer by a file's extension. Each library is imported only when its format is used."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from plainmed.documents.elements import Element
from plainmed.documents.readers.extracted import Extracted
from plainmed.errors import InputError, TooLargeError
from plainmed.text.reading import decode

MAX_FILE_BYTES = 25 * 2**20
FORMATS = {".txt": "text", ".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html"}
FORMATS |= {".docx": "docx", ".pdf": "pdf"}
_UNREADABLE = (".doc", ".rtf", ".odt", ".pages", ".xlsx", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".heic", ".gif")


def read_bytes(data: bytes, extension: str, name: str = "The file") -> Extracted:
    if len(data) > MAX_FILE_BYTES:
        raise TooLargeError(f"{name} is over the limit of {MAX_FILE_BYTES >> 20} MB. Split it into parts.")
    if extension.lower() in _UNREADABLE:
        raise InputError(
            f"{name} is a {extension} file, which cannot be read. Save its text as PDF, Word (.docx) or plain text."
        )
    kind = "pdf" if data.startswith(b"%PDF-") else FORMATS.get(extension.lower(), "text")
    if kind == "text":
        return Extracted(decode(data, name))
    if kind == "pdf":
        from plainmed.documents.readers.pdf import read_pdf

        return read_pdf(data)
    if kind == "docx":
        from plainmed.documents.readers.docx import read_docx

        return read_docx(data)
    from plainmed.documents.readers.html import read_html, read_markdown

    text = decode(data, name, is_html=kind == "html")
    return read_html(text) if kind == "html" else read_markdown(text)


def read_file(path: Path) -> Extracted:
    try:
        with path.open("rb") as stream:
            return read_bytes(stream.read(MAX_FILE_BYTES + 1), path.suffix, str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def render(elements: Sequence[Element], kind: str, *, wide: bool = False) -> bytes:
    """`wide` turns the paper on its side."""
    if kind == "pdf":
        from plainmed.documents.writers.pdf import write_pdf

        return write_pdf(elements, wide=wide)
    if kind == "docx":
        from plainmed.documents.writers.docx import write_docx

        return write_docx(elements, wide=wide)
    if kind == "html":
        from plainmed.documents.writers.html import write_html

        return write_html(elements, wide=wide).encode()
    from plainmed.documents.writers.markdown import write_markdown

    return write_markdown(elements).encode()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A private file to write, which takes the path's place only once it is whole."""
    try:
        handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".partial")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    os.close(handle)
    try:
        yield Path(name)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def require_other_file(output: Path, *inputs: Path | None) -> None:
    if any(path and path.exists() and output.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is also an input, and an input is never overwritten. Choose another name.")
    if not output.parent.is_dir():
        raise InputError(f"Cannot write {output}: its folder does not exist.")
