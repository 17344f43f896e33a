"""Finds the names of medicines."""

from collections.abc import Sequence
from functools import cache

from plainmed.text.vocabulary import DATA, read_lines
from plainmed.text.words import PhraseIndex, Span, keys, zipf

_RARE = 2.6


@cache
def _names() -> PhraseIndex[str]:
    index: PhraseIndex[str] = PhraseIndex()
    for name in read_lines(DATA / "medicines.txt"):
        for spelling in name.split(" = "):
            index.add(keys(spelling), name.split(" = ")[-1])
    return index


def canonical_name(words: Sequence[str]) -> str:
    """One name for a medicine and its abbreviation."""
    words = [*words[:-1], words[-1].removesuffix("'s")]
    found = _names().at(words, 0)
    return found[0][1][0] if found else " ".join(words)


def full_name(word: str) -> str | None:
    """What a medicine's abbreviation stands for."""
    name = canonical_name([word])
    return name if word.isalpha() and word not in keys(name) else None


@cache
def _endings() -> tuple[str, ...]:
    return tuple(read_lines(DATA / "medicine-endings.txt"))


def find_medicines(words: Sequence[str]) -> list[Span]:
    """The range of words of each medicine: a listed name, or a rare word that ends as generic names do."""
    words = [word.removesuffix("'s") if word != "john's" else word for word in words]
    spans = [(start, end) for start, end, _ in _names().scan(words)]
    listed = {index for start, end in spans for index in range(start, end)}
    for index, word in enumerate(words):
        if index not in listed and len(word) > 7 and word.endswith(_endings()) and zipf(word) < _RARE:
            spans.append((index, index + 1))
    return sorted(spans)
