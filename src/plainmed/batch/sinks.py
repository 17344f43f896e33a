"""Writes a batch's output: the input's own columns, then ours."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from plainmed.batch.rows import kind_of
from plainmed.documents.formats import replacing
from plainmed.text.tables import as_cell

Record = dict[str, Any]
COLUMNS = {
    "simplified": "string",
    "rewritten": "int64",
    "explained": "int64",
    "unchanged": "int64",
    "flags": "string",
    "error": "string",
}


def _as_text(value: Any) -> str:
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return str("" if value is None else value).encode(errors="backslashreplace").decode()


def _write_jsonl(records: Iterable[Record], path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
        stream.writelines(json.dumps(record, ensure_ascii=False, default=str) + "\n" for record in records)


def _names(records: Iterable[Record]) -> dict[str, set[type]]:
    """Every column, ours last, with the types of its values."""
    types: dict[str, set[type]] = {}
    for record in records:
        for name, value in record.items():
            types.setdefault(name, set()).update([] if value is None else [type(value)])
    return {name: types[name] for name in sorted(types, key=lambda name: name in COLUMNS)}


def _write_csv(records: Callable[[], Iterator[Record]], path: Path, separator: str) -> None:
    names = list(_names(records()))
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream, delimiter=separator)
        writer.writerow(map(as_cell, names))
        writer.writerows([as_cell(_as_text(record.get(name))) for name in names] for record in records())


def _write_parquet(records: Callable[[], Iterator[Record]], path: Path, source: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    if kind_of(source) == "parquet":
        fields = list(pq.read_schema(source))
        as_text = set()
    else:
        simple = {
            frozenset({int}): "int64",
            frozenset({float}): "float64",
            frozenset({int, float}): "float64",
            frozenset({bool}): "bool",
        }
        fields = [
            pa.field(name, simple.get(frozenset(types), "string"))
            for name, types in _names(records()).items()
            if name not in COLUMNS
        ]
        as_text = {field.name for field in fields if field.type == "string"}
    schema, rows = pa.schema([*fields, *COLUMNS.items()]), records()
    with pq.ParquetWriter(path, schema) as writer:
        while group := list(islice(rows, 2048)):
            converted = [
                {k: _as_text(v) if k in as_text and v is not None else v for k, v in row.items()} for row in group
            ]
            writer.write_table(pa.Table.from_pylist(converted, schema))


def _write_folder(records: Iterable[Record], folder: Path) -> None:
    for record in records:
        if not record["error"]:
            name = Path(record["file"])
            target = folder / (name if name.suffix.lower() in (".txt", ".md") else f"{name}.md")
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target) as partial:
                partial.write_text(record["simplified"], "utf-8")


def write_records(records: Callable[[], Iterator[Record]], output: Path, source: Path) -> None:
    """`records` may be called twice: a table needs its columns before its first row."""
    kind = kind_of(output)
    if kind == "folder":
        return _write_folder(records(), output)
    with replacing(output) as partial:
        if kind == "jsonl":
            _write_jsonl(records(), partial)
        elif kind == "csv":
            _write_csv(records, partial, "\t" if output.suffix.lower() == ".tsv" else ",")
        else:
            _write_parquet(records, partial, source)
    return None
