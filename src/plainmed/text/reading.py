"""Turns bytes into text, and refuses what is not text or is too large."""

import re
import unicodedata
from pathlib import Path
from typing import BinaryIO

from bs4.dammit import UnicodeDammit

from plainmed.errors import InputError, TooLargeError

MAX_CHARACTERS = 1_000_000
_MAX_BYTES = 4 * MAX_CHARACTERS
_LINE_BREAK = re.compile(r"\r\n?|[\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")
_BLANK = re.compile(r"[\x01-\x08\x0e-\x1b\x1f\x7f-\x9f\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]+")
_INVISIBLE = re.compile(r"[\xad\u200b\u2060\ufeff\ufffe\uffff]")
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")
_BINARY = re.compile(r"[\x01-\x08\x0e-\x1a\x7f-\x84\x86-\x9f\ufffd]")


def decoded(data: bytes, *, is_html: bool = False) -> UnicodeDammit:
    """By its byte order mark; else as UTF-8; else as Windows-1252."""
    return UnicodeDammit(data, user_encodings=["utf-8"] if is_html else ["utf-8", "windows-1252"], is_html=is_html)


def decode(data: bytes, name: str, *, is_html: bool = False) -> str:
    text = decoded(data, is_html=is_html).unicode_markup or ""
    if "\0" in text or len(_BINARY.findall(text)) > max(2, len(text) // 40):
        raise InputError(f"{name} holds binary data, not text. Save it as plain text in UTF-8.")
    return re.sub(r"\r\n?", "\n", text)


def read_stream(stream: BinaryIO, name: str) -> str:
    data = stream.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise TooLargeError(f"{name} is over the limit of {MAX_CHARACTERS:,} characters. Split it into parts.")
    return decode(data, name)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return read_stream(stream, str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_lines_of(path: Path) -> list[str]:
    """A file with one sentence a line, of any length. Empty lines count, except at its end."""
    return decode(path.read_bytes(), str(path)).rstrip("\n").split("\n")


def require_text(text: str, name: str = "The text") -> None:
    if not isinstance(text, str):
        raise InputError(f"{name} must be a str, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise TooLargeError(f"{name} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Split it.")
    if found := re.search(r"[\0\ud800-\udfff]", text):
        raise InputError(f"{name} holds binary data at character {found.start()}.")
    if not clean(text).strip():
        raise InputError(f"{name} is empty.")


def blank_out(text: str) -> str:
    """Like clean, but every character keeps its place."""
    text = _LINE_BREAK.sub(lambda match: "\n".rjust(len(match[0])), text)
    return _BLANK.sub(lambda match: " " * len(match[0]), _INVISIBLE.sub(" ", text))


def clean(text: str) -> str:
    """Replaces the control and typesetting characters that PDFs and word processors leave behind."""
    text = _BLANK.sub(" ", _INVISIBLE.sub("", _LINE_BREAK.sub("\n", text)))
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return unicodedata.normalize("NFC", text).replace("\u2011", "-")
