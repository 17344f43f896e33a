"""Reads a batch's input row by row."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plainmed.documents.formats import FORMATS, read_file
from plainmed.errors import InputError
from plainmed.text.tables import read_csv, stream_lines

KINDS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".tsv": "csv", ".parquet": "parquet"}


@dataclass(frozen=True)
class Row:
    place: str  # such as "line 12", for reports
    fields: dict[str, Any] = field(default_factory=dict)
    error: str = ""


def kind_of(path: Path) -> str:
    if (kind := "folder" if path.is_dir() or not path.suffix else KINDS.get(path.suffix.lower())) is None:
        raise InputError(f"A batch is a folder or ends in one of {' '.join(KINDS)}, not {path.suffix!r}.")
    return kind


def _jsonl(path: Path) -> Iterator[Row]:
    for number, line in enumerate(stream_lines(path), 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            place = f"line {number}"
            yield (
                Row(place, record)
                if isinstance(record, dict)
                else Row(place, {"unread": line.rstrip("\r\n")}, "It is not a JSON object.")
            )


def _csv(path: Path, column: str) -> Iterator[Row]:
    table = read_csv(
        stream_lines(path), lambda names: column.lower() in names, str(path), f"a column {column!r} (or give --column)"
    )
    names = [name or f"column {number}" for number, name in enumerate(table.columns, 1)]
    if len(set(names)) < len(names):
        raise InputError(f"{path} has two columns of one name. Rename one.")
    for line, cells in table.rows:
        fields, extra = dict(zip(names, cells + [""] * len(names), strict=False)), cells[len(names) :]
        if any(extra):
            error = f"It has more cells than columns. Quote a text that holds {table.separator!r}."
            yield Row(f"line {line}", fields | {"unread": table.separator.join(extra)}, error)
        else:
            yield Row(f"line {line}", fields)


def _parquet(path: Path) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        records = (record for batch in pq.ParquetFile(path).iter_batches(256) for record in batch.to_pylist())
        yield from (Row(f"row {number}", record) for number, record in enumerate(records, 1))
    except pa.ArrowException as error:
        raise InputError(f"{path} is not a readable Parquet file.") from error


def files_in(folder: Path) -> list[Path]:
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(path for path in paths if not any(part.startswith((".", "~$")) for part in path.parts))


def _folder(folder: Path, column: str) -> Iterator[Row]:
    for number, name in enumerate(files_in(folder), 1):
        place, fields = f"file {number}", {"file": name.as_posix()}  # a file's name may be a patient's
        try:
            if name.suffix.lower() not in FORMATS:
                raise InputError(f"It does not end in one of {' '.join(FORMATS)}.")
            text, notices = read_file(folder / name)
            yield Row(place, fields | {column: text, "notices": " ".join(notices)})
        except InputError as error:
            yield Row(place, fields, str(error).replace(str(folder / name), "The file"))


def read_rows(path: Path, column: str) -> Iterator[Row]:
    kind = kind_of(path)
    if kind == "folder":
        return _folder(path, column)
    return _csv(path, column) if kind == "csv" else _jsonl(path) if kind == "jsonl" else _parquet(path)
