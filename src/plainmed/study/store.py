"""A study's one SQLite file."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from plainmed.errors import InputError

FORMAT = 1
_APPLICATION = 0x706D6564  # "pmed"
ROLES = ("expert", "lay", "older")
SCHEMA = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE items (id INTEGER PRIMARY KEY, source TEXT, text TEXT, system TEXT, label TEXT, is_example INTEGER);
CREATE INDEX by_source ON items (source);
CREATE TABLE raters (id INTEGER PRIMARY KEY, role TEXT, token TEXT UNIQUE);
CREATE TABLE tasks (
    rater INTEGER, item INTEGER, position INTEGER, understood INTEGER, rating TEXT, PRIMARY KEY (rater, item)
);
CREATE INDEX by_item ON tasks (item);
CREATE TABLE questions (source TEXT PRIMARY KEY, question TEXT, answers TEXT);
CREATE TABLE offers (id INTEGER PRIMARY KEY, rater INTEGER, item INTEGER, text TEXT, approved INTEGER);
"""


class Study:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with self.connected() as db:
                application, version = (
                    db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
                )
        except sqlite3.Error:
            application = version = None
        if application != _APPLICATION:
            raise InputError(f"{path} is not a study file. Make one with `plainmed study create`.")
        if version != FORMAT:
            raise InputError(f"This release reads study format {FORMAT}, and {path} has format {version}.")

    @contextmanager
    def connected(self) -> Iterator[sqlite3.Connection]:
        """One transaction. Once it ends, what it wrote is on the disk."""
        with closing(sqlite3.connect(f"{self.path.resolve().as_uri()}?mode=rw", timeout=60, uri=True)) as db, db:
            db.row_factory = sqlite3.Row
            yield db

    def rows(self, query: str, *values: object) -> list[dict[str, Any]]:
        with self.connected() as db:
            rows = [dict(row) for row in db.execute(query, values)]
        return [row | {name: json.loads(row[name]) for name in ("rating", "answers") if row.get(name)} for row in rows]

    def ratings(self, condition: str = "1", *values: object) -> list[dict[str, Any]]:
        """Each saved rating, with its item and its rater's role."""
        joined = "tasks JOIN items ON items.id = item JOIN raters ON raters.id = rater"
        columns = "rater, role, item, source, text, system, label, is_example, understood, rating"
        return self.rows(
            f"SELECT {columns} FROM {joined} WHERE rating IS NOT NULL AND {condition} ORDER BY item, rater", *values
        )
