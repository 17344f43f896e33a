"""Reads CSV as people save it: any common separator, a title above the header, empty rows."""

import csv
import gzip
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from plainmed.errors import InputError
from plainmed.text.reading import MAX_CHARACTERS, decoded

_TITLE_ROWS = 20
_SAMPLE = 2**20
_FORMULA = re.compile(r"(?![-+]?\d[\d.,]*$)\s*[=+@-]|[\t\r]")


class Table(NamedTuple):
    columns: list[str]
    separator: str
    rows: Iterator[tuple[int, list[str]]]  # each with the line that it starts on


def stream_lines(path: Path) -> Iterator[str]:
    """The lines of a file of any size, which may be gzipped."""
    opener: Callable[..., Any] = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rb") as stream:
        sample = stream.read(_SAMPLE)
    whole_lines = sample[: sample.rfind(b"\n") + 1] if len(sample) == _SAMPLE else sample
    encoding = decoded(whole_lines + b"\0" * (len(whole_lines) % 2)).original_encoding
    # An undecodable byte becomes a surrogate, which fails its own row and no other.
    with opener(path, "rt", encoding=encoding, errors="surrogateescape", newline="") as lines:
        yield next(lines, "").removeprefix("\ufeff")
        yield from lines


def as_cell(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    return f"'{text}" if _FORMULA.match(text) else text


def read_csv(lines: Iterator[str], is_header: Callable[[list[str]], bool], name: str, wanted: str) -> Table:
    """`is_header` is given a row's cells in lower case. `wanted` says in words what it looks for."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_CHARACTERS))
    for offset, line in enumerate(islice(lines, _TITLE_ROWS), 1):
        for separator in sorted(",;\t|", key=line.count, reverse=True):
            columns = [
                cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            ]
            if is_header([column.lower() for column in columns]):
                return Table(columns, separator, _rows(lines, columns, separator, offset, name))
    raise InputError(f"{name} needs a header row with {wanted}.")


def _rows(
    lines: Iterator[str], columns: list[str], separator: str, offset: int, name: str
) -> Iterator[tuple[int, list[str]]]:
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), offset + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells) and [cell.strip() for cell in cells] != columns:
                yield line, cells
            line = offset + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: a cell runs on past the limit. Is a quotation mark left open?"
        ) from error
