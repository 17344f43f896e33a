"""Finds the words that state a route, side, action, condition, hedge or negation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

from plainmed.text.vocabulary import read_table, split_list, word_set
from plainmed.text.words import PhraseIndex, keys

DATA = Path(__file__).parent / "data"
GRAMMAR = {row["role"]: frozenset(row["words"].split()) for row in read_table(DATA / "grammar.psv")}


@dataclass(frozen=True)
class Mention:
    """One fact, stated by the words from start up to end."""

    kind: str
    value: str
    start: int
    end: int
    firm: bool = True  # the other text must state it too
    unit: str = ""


def _forms(word: str) -> list[str]:
    if word == "<parts>":
        return ["feet", "calves", "ovaries", *(part + "s" for part in word_set("paired-parts.txt"))]
    if len(word) == 1 or not word.endswith("+"):
        return [word]
    base = word[:-1]
    roots = {base.removesuffix("e"), base + base[-1]}
    return [base, base + "s", base + "es", *(root + ending for root in roots for ending in ("ed", "ing"))]


def spellings(cell: str) -> set[tuple[str, ...]]:
    """Every phrase that a cell of a cue file stands for."""
    phrases = (" ".join(words) for phrase in split_list(cell) for words in product(*map(_forms, phrase.split())))
    return {keys(phrase) or (phrase,) for phrase in phrases}


@cache
def _cues() -> PhraseIndex[tuple[str, str, bool]]:
    index: PhraseIndex[tuple[str, str, bool]] = PhraseIndex()
    for row in read_table(DATA / "cues.psv"):
        for column, firm in (("states", True), ("may state", False)):
            for phrase in spellings(row[column]):
                index.add(phrase, (row["kind"], row["value"], firm))
    return index


def find_cues(words: Sequence[str]) -> list[Mention]:
    """The longest phrases. A shorter one inside may still meet a need, so it is kept as not firm."""
    mentions = []
    for start, end, values in _cues().scan(words):
        mentions += [Mention(kind, value, start, end, firm) for kind, value, firm in values]
        for inner in range(start, end) if end - start > 1 else ():
            for _, found in _cues().at(words[inner : inner + 1], 0):
                mentions += [Mention(kind, value, inner, inner + 1, False) for kind, value, _ in found]
    return mentions
