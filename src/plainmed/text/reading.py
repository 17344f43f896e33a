"""Turns a file into text, and refuses what is not text or is too large."""

import re
import unicodedata
from pathlib import Path
from typing import BinaryIO

from plainmed.errors import InputError

MAX_CHARACTERS = 1_000_000
_MAX_BYTES = 4 * MAX_CHARACTERS
_LINE_BREAK = re.compile(r"\r\n?|[\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")
_BLANK = re.compile(r"[\x01-\x08\x0e-\x1b\x1f\x7f-\x9f\xa0\u2000-\u200a\u202f]+")
_INVISIBLE = re.compile(r"[\xad\u200b\u2060\ufeff]")
_LIGATURE = re.compile(r"[\ufb00-\ufb06\uff01-\uff5e]")


def read_stream(stream: BinaryIO, name: str) -> str:
    data = stream.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_CHARACTERS:,} characters. Split it into parts.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text (byte {error.start}). Save it as plain text in UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{name} is not UTF-8 text (it holds a zero byte). Save it as plain text in UTF-8.")
    return _LINE_BREAK.sub("\n", text)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return read_stream(stream, str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def require_text(text: str, name: str = "The text") -> None:
    if not isinstance(text, str):
        raise InputError(f"{name} must be a str, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Split it.")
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
    return unicodedata.normalize("NFC", text)
