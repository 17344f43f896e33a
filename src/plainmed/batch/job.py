"""Runs a batch. Each finished chunk is saved under the hash of its texts, so a rerun skips exactly what is done."""

import hashlib
import json
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from plainmed.batch.rows import Row, kind_of, read_rows
from plainmed.batch.sinks import COLUMNS, Record, write_records
from plainmed.batch.workers import Chunk, Done
from plainmed.documents.formats import require_other_file
from plainmed.errors import InputError
from plainmed.text.reading import require_text

_ROWS_A_CHUNK, _CHARACTERS_A_CHUNK = 128, 16_000


@dataclass(frozen=True)
class Batch:
    source: Path
    output: Path
    column: str
    settings: str  # whatever else decides the results

    def _text(self, row: Row) -> tuple[str, str]:
        """A row's text, or else what is wrong with it."""
        if clashing := row.fields.keys() & COLUMNS.keys():
            raise InputError(
                f"{self.source}, {row.place}: the output needs the column {min(clashing)!r}. Rename yours."
            )
        names = [name for name in row.fields if name == self.column] or [
            n for n in row.fields if n.strip().lower() == self.column.lower()
        ]
        if row.error or not names:
            return "", row.error or f"It has no field {self.column!r}."
        try:
            require_text(row.fields[names[0]] if row.fields[names[0]] is not None else "")
        except InputError as error:
            return "", str(error)
        return row.fields[names[0]], ""

    def _chunks(self) -> Iterator[tuple[int, list[tuple[Row, str, str]]]]:
        rows: list[tuple[Row, str, str]] = []

        def keyed() -> tuple[int, list[tuple[Row, str, str]]]:
            digest = hashlib.sha256(json.dumps([self.settings, *(text for _, text, _ in rows)]).encode())
            return int.from_bytes(digest.digest()[:8], signed=True), rows

        for row in read_rows(self.source, self.column):
            rows.append((row, *self._text(row)))
            if len(rows) == _ROWS_A_CHUNK or sum(len(text) for _, text, _ in rows) >= _CHARACTERS_A_CHUNK:
                yield keyed()
                rows = []
        if rows:
            yield keyed()

    def _require_usable_paths(self) -> None:
        if not self.source.exists():
            raise InputError(f"Cannot read {self.source}: No such file or directory.")
        require_other_file(self.output, self.source)
        if kind_of(self.output) == "folder" and kind_of(self.source) != "folder":
            raise InputError("Only a folder can be written to a folder. Name a .jsonl, .csv or .parquet file.")
        source, output = self.source.resolve(), self.output.resolve()
        if source in output.parents or output in source.parents:
            raise InputError("The output must lie outside the input folder, and the input outside the output.")

    def run(self, work: Callable[[Iterator[Chunk]], Iterator[Done]]) -> tuple[int, int]:
        """How many rows there were, and how many of them were bad."""
        self._require_usable_paths()
        total = bad = 0
        for _, rows in self._chunks():
            total += len(rows)
            for row, _, error in rows:
                if notice := error or (row.fields.get("notices") if self.source.is_dir() else ""):
                    bad += bool(error)
                    print(f"{row.place}: {notice}", file=sys.stderr)
        if total == bad:
            raise InputError(f"{self.source} has no readable row with text in {self.column!r}. Is --column right?")
        saved = self.output.with_name(f".{self.output.name}.progress")
        saved.touch(0o600)
        try:
            with (
                closing(sqlite3.connect(saved)) as store,
                tqdm(total=total - bad, unit="row", file=sys.stderr, disable=None) as progress,
            ):
                self._fill(store, progress, work)
                write_records(lambda: self._records(store), self.output, self.source)
        except sqlite3.Error as error:
            raise InputError(f"Cannot keep progress in {saved}: {error}. Is the same batch running already?") from error
        saved.unlink()
        return total, bad

    def _fill(
        self, store: sqlite3.Connection, progress: Any, work: Callable[[Iterator[Chunk]], Iterator[Done]]
    ) -> None:
        store.execute("PRAGMA locking_mode = EXCLUSIVE")
        store.execute("CREATE TABLE IF NOT EXISTS chunks (key INTEGER PRIMARY KEY, results TEXT)")

        def pending() -> Iterator[Chunk]:
            for key, rows in self._chunks():
                texts = [text for _, text, error in rows if not error]
                if store.execute("SELECT 1 FROM chunks WHERE key = ?", (key,)).fetchone():
                    progress.update(len(texts))
                else:
                    yield key, texts

        for key, results in work(pending()):
            with store:
                store.execute("INSERT OR REPLACE INTO chunks VALUES (?, ?)", (key, json.dumps(results)))
            progress.update(len(results))

    def _records(self, store: sqlite3.Connection) -> Iterator[Record]:
        for key, rows in self._chunks():
            found = store.execute("SELECT results FROM chunks WHERE key = ?", (key,)).fetchone()
            if found is None:
                raise InputError(f"{self.source} changed while the batch ran. Run it again.")
            results = iter(json.loads(found[0]))
            for row, _, error in rows:
                yield row.fields | dict.fromkeys(COLUMNS) | ({"error": error} if error else next(results))
