"""The units that may follow a number."""

from functools import cache
from typing import NamedTuple

from plainmed.text.vocabulary import DATA, read_table, split_list
from plainmed.text.words import PhraseIndex, keys


class Unit(NamedTuple):
    name: str
    kind: str


@cache
def units() -> PhraseIndex[Unit]:
    index: PhraseIndex[Unit] = PhraseIndex()
    for row in read_table(DATA / "units.psv"):
        for spelling in split_list(row["spellings"]):
            index.add(keys(spelling), Unit(row["unit"], row["kind"]))
    return index


@cache
def unit_kind(name: str) -> str:
    """The kind of a unit such as mg or mg/kg; empty for none."""
    found = units().at(keys(name), 0)
    return found[0][1][0].kind if found else ""
