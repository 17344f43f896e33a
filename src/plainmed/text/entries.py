"""Glossary entries: the package's own, the ambiguous shorthand, and a user's CSV file."""

import io
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from plainmed.errors import InputError
from plainmed.text.reading import read_text
from plainmed.text.tables import read_csv
from plainmed.text.vocabulary import DATA, read_table, split_list

_TERM_HEADERS = ("term", "word", "terms", "abbreviation", "phrase")
_MEANING_HEADERS = ("meaning", "definition", "meanings", "explanation", "plain")
_LONGEST_MEANING = 300


class Use(StrEnum):
    SWAP = "swap"  # the meaning can stand in the term's place
    EXPLAIN = "explain"  # the model may work the meaning in; else the term stays, and its meaning is added
    NAME = "name"  # the term always stays, and its meaning is added
    HINT = "hint"  # only the model sees the meaning
    FAMILIAR = "familiar"  # most readers know the term, so only the check needs its meaning
    AMBIGUOUS = "ambiguous"  # the term stays, and its readings are pointed out


class Entry(NamedTuple):
    term: str
    use: Use
    meaning: str
    plural: str = ""
    when: tuple[str, ...] = ()


def _cues(cell: str) -> tuple[str, ...]:
    return split_list(cell.lower()) if cell else ()


def builtin_entries() -> list[Entry]:
    return [
        Entry(row["term"], Use(row["use"]), row["meaning"], row["plural"], _cues(row["when"]))
        for path in sorted((DATA / "glossary").glob("*.psv"))
        for row in read_table(path)
    ]


def ambiguous_entries() -> list[Entry]:
    rows = read_table(DATA / "ambiguous.psv")
    return [Entry(row["term"], Use.AMBIGUOUS, row["sense"], when=_cues(row["when"])) for row in rows]


def _column(name: str) -> str:
    return "term" if name in _TERM_HEADERS else "meaning" if name in _MEANING_HEADERS else name


def _user_entry(row: dict[str, str], place: str) -> Entry:
    term, meaning, use = row.get("term"), row.get("meaning", "").rstrip("."), row.get("use", "").lower() or "explain"
    if not term or not meaning:
        raise InputError(f"{place}: an entry needs both a term and a meaning.")
    if len(meaning) > _LONGEST_MEANING:
        raise InputError(f"{place}: a meaning has at most {_LONGEST_MEANING} characters, not {len(meaning)}.")
    if use not in (Use.SWAP, Use.EXPLAIN, Use.NAME):
        raise InputError(f"{place}: use is swap, explain or name, not {use!r}.")
    return Entry(term, Use(use), meaning, row.get("plural", ""), _cues(row.get("when", "")))


def read_user_entries(path: Path) -> list[Entry]:
    """A CSV file with the columns term and meaning, and optionally use, plural and when."""
    lines = io.StringIO(read_text(path))
    wanted = "the columns term and meaning"
    table = read_csv(lines, lambda names: {"term", "meaning"} <= set(map(_column, names)), str(path), wanted)
    names = [_column(name.lower()) for name in table.columns]
    entries: dict[tuple[str, tuple[str, ...]], Entry] = {}
    for line, row in table.rows:
        cells, place = [" ".join(cell.split()) for cell in row], f"{path}, line {line}"
        if any(cells[len(names) :]):
            raise InputError(f"{place}: more cells than columns. Quote a meaning that holds {table.separator!r}.")
        if any(cell.count("\n") > 1 and table.separator in cell for cell in row):
            raise InputError(f"{place}: a cell runs over several rows. Is a quotation mark left open?")
        entry = _user_entry(dict(zip(names, cells, strict=False)), place)
        if entries.setdefault((entry.term, entry.when), entry) != entry:
            raise InputError(f"{place}: this term already has another meaning. Set them apart with 'when'.")
    return list(entries.values())
