"""Reads CSV as people save it: any common separator, a title above the header, empty rows."""

import csv
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from plainmed.errors import InputError
from plainmed.text.reading import MAX_CHARACTERS

_TITLE_ROWS = 20


class Table(NamedTuple):
    columns: list[str]
    separator: str
    rows: Iterator[tuple[int, list[str]]]  # each with the line that it starts on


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
