"""Creates a study: who rates what, and in which order."""

import random
import secrets
import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from plainmed.corpus.measures import length_label
from plainmed.documents.formats import replacing
from plainmed.errors import InputError
from plainmed.study.store import SCHEMA, Study

_EXAMPLES, _SOURCES_AN_EXAMPLE = 2, 5


class Item(NamedTuple):
    source: str
    text: str
    system: str

    @property
    def stratum(self) -> tuple[str, str]:
        return self.system, length_label(self.source, self.text)


@dataclass(frozen=True)
class Design:
    raters: dict[str, int]  # by role
    overlap: int = 2  # raters of each role for one item
    items: int | None = None
    seed: int = 0


def require_new(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} already exists, and a study is never overwritten. Choose another name.")


def _stratified(items: Sequence[Item], size: int, rng: random.Random) -> list[Item]:
    """As many from each system and label as their numbers allow."""
    taken, ranks = Counter[tuple[str, str]](), {}
    for item in rng.sample(list(items), len(items)):
        ranks[item] = taken[item.stratum]
        taken[item.stratum] += 1
    return sorted(ranks, key=ranks.__getitem__)[:size]


def assign(items: Sequence[Item], raters: int, overlap: int, rng: random.Random) -> list[list[int]]:
    """For each rater, shuffled item numbers. Strata are spread evenly, and a source repeats only if it must."""
    tasks: list[list[int]] = [[] for _ in range(raters)]
    seen = [Counter[object]() for _ in range(raters)]
    for number in rng.sample(range(len(items)), len(items)):
        source, stratum = items[number].source, items[number].stratum
        loads = {
            rater: (seen[rater][source], seen[rater][stratum], len(tasks[rater]), rng.random())
            for rater in range(raters)
        }
        for rater in sorted(loads, key=loads.__getitem__)[:overlap]:
            tasks[rater].append(number)
            seen[rater].update((source, stratum))
    return [rng.sample(numbers, len(numbers)) for numbers in tasks]


def create_study(path: Path, items: Sequence[Item], design: Design) -> Study:
    require_new(path)
    if not items or not any(design.raters.values()):
        raise InputError("A study needs at least one rater, and one row with both a source and a rewrite.")
    rng = random.Random(design.seed)
    items = _stratified(items, design.items or len(items), rng)
    # A few items are rated by the first expert as worked examples. They are left out of everything else.
    has_both = design.raters.get("expert", 0) and sum(design.raters.values()) > design.raters["expert"]
    examples = items[: min(_EXAMPLES, len({item.source for item in items}) // _SOURCES_AN_EXAMPLE) * bool(has_both)]
    rated = [item for item in items if item.source not in {example.source for example in examples}]
    with replacing(path) as partial, closing(sqlite3.connect(partial)) as db, db:
        db.executescript(SCHEMA)
        rows = [(n, *item[:2], *item.stratum, n >= len(rated)) for n, item in enumerate(rated + examples)]
        db.executemany("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?)", rows)
        for role, count in design.raters.items():
            for index, numbers in enumerate(assign(rated, count, design.overlap, rng)):
                rater = db.execute(
                    "INSERT INTO raters (role, token) VALUES (?, ?)", (role, secrets.token_urlsafe(18))
                ).lastrowid
                first = list(range(len(rated), len(rows))) if (role, index) == ("expert", 0) else []
                db.executemany(
                    "INSERT INTO tasks (rater, item, position) VALUES (?, ?, ?)",
                    [(rater, n, p) for p, n in enumerate(first + numbers)],
                )
    return Study(path)
