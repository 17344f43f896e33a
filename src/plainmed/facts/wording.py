"""Puts a source and its rewrite into the same words, so that they can be compared.

Shorthand is written out. A hard term that the other text lacks is replaced by its meaning.
Where a term is kept, a definition of it is set aside, since it claims nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from plainmed.facts.cues import DATA
from plainmed.text.edits import edited
from plainmed.text.entries import Use
from plainmed.text.glossary import Glossary, Term
from plainmed.text.sentences import split_sentences
from plainmed.text.shorthand import write_out
from plainmed.text.vocabulary import read_lines
from plainmed.text.words import Span, keys, stem, tokenize

_SKIPPED = frozenset({"a", "an", "the", "-", '"', "“", "”", "your", "his", "her"})
_DEFINING = frozenset({"means", "mean", "meaning", "is", "are"})
_POINTING = frozenset({"this", "that", "these", "it", "they", "which"})


class Word(NamedTuple):
    key: str
    span: Span  # in the text as given
    sentence: int
    glued: bool = False  # no space before it
    term: int = -1  # which term it is part of
    is_meaning: bool = False  # it stands in for that term


@dataclass(frozen=True)
class Wording:
    text: str
    words: list[Word]
    terms: list[Term]
    misplaced: list[tuple[Span, Term]] = field(default_factory=list)  # definitions given to the wrong term


@cache
def courtesies() -> frozenset[tuple[str, ...]]:
    return frozenset(map(keys, read_lines(DATA / "courtesies.txt")))


def without_courtesies(text: str) -> str:
    kind = [(start, end) for start, end in split_sentences(text) if keys(text[start:end]) in courtesies()]
    return edited(text, [((max(0, start - 1), end), "") for start, end in kind])


def read_wording(text: str, context: str, glossary: Glossary) -> Wording:
    words: list[Word] = []
    terms: list[Term] = []
    number = 0
    for start, end in split_sentences(text):
        number += 1
        if keys(text[start:end]) in courtesies():
            continue
        written = write_out(text[start:end])
        inside: dict[int, int] = {}
        for term in glossary.find(written.text, f"{context} {text[:start][-200:]}"):
            inside |= dict.fromkeys(range(*term.span), len(terms))
            terms.append(term)
        previous_end = -1
        for token in tokenize(written.text):
            first, last = written.original((token.start, token.end))
            glued = token.start == previous_end
            words.append(Word(token.key, (start + first, start + last), number, glued, inside.get(token.start, -1)))
            previous_end = token.end
            number += token.key == ";"
    return Wording(text, words, terms)


def _stems(phrase: Sequence[str]) -> list[str]:
    return [stem(key) for key in phrase if key not in _SKIPPED]


def is_kept(term: Term, other: Wording) -> bool:
    wanted, theirs = (
        " ".join(key.removesuffix("s") for key in phrase if key not in _SKIPPED)
        for phrase in (keys(term.text), [word.key for word in other.words])
    )
    return f" {wanted} " in f" {theirs} " or any(term.headword == found.headword for found in other.terms)


def _defined(words: Sequence[Word], start: int) -> tuple[int, int] | None:
    """If a definition begins at start: the term that it is attached to, and where its lead-in begins."""
    before = [index for index in range(max(0, start - 8), start) if words[index].key not in _SKIPPED]
    lead = [words[index].key for index in before]
    if len(before) < 2:
        return None
    if lead[-1] in ("(", ",", "or") or lead[-1] in _DEFINING:
        subject = before[-3] if lead[-2:] == [",", "or"] and len(before) > 2 else before[-2]
        if words[subject].term >= 0:
            return words[subject].term, subject + 1
    if lead[-1] in _DEFINING and lead[-2] in _POINTING:
        earlier = [word.term for word in words[: before[-2]] if word.term >= 0]
        return (earlier[-1], before[-2]) if earlier else None
    return None


def _without_definitions(wording: Wording, meanings: dict[str, str]) -> Wording:
    words = wording.words
    content = [index for index, word in enumerate(words) if word.key not in _SKIPPED]
    stems = [stem(words[index].key) for index in content]
    removed: set[int] = set()
    misplaced = []
    for headword, meaning in sorted(meanings.items(), key=lambda item: -len(item[1])):
        wanted = _stems(keys(meaning))
        for at in range(len(stems)) if wanted else ():
            if stems[at] != wanted[0] or stems[at : at + len(wanted)] != wanted or content[at] in removed:
                continue
            start, end = content[at], content[at + len(wanted) - 1] + 1
            remaining = [word._replace(term=-1) if index in removed else word for index, word in enumerate(words)]
            if (attached := _defined(remaining, start)) is None:
                continue
            term, lead_in = wording.terms[attached[0]], attached[1]
            if term.headword != headword and meanings.get(term.headword) != meaning:
                if words[lead_in].key not in (",", "or"):  # else it is the next thing in a list
                    misplaced.append(((words[start].span[0], words[end - 1].span[1]), term))
                continue
            closes = words[lead_in].key in ("(", ",") and words[end : end + 1] and words[end].key in (")", ",")
            removed.update(range(lead_in, end + bool(closes)))
            # In '"Edema" means swelling.' the term is named, not claimed.
            sentence = [index for index, word in enumerate(words) if word.sentence == words[start].sentence]
            rest = [words[index] for index in sentence if index not in removed and words[index].key.isalnum()]
            named_elsewhere = sum(found.headword == headword for found in wording.terms) > 1
            if named_elsewhere and all(word.term == attached[0] or word.key in _SKIPPED for word in rest):
                removed.update(sentence)
    return Wording(wording.text, [w for index, w in enumerate(words) if index not in removed], wording.terms, misplaced)


def _with_terms_of(wording: Wording, other: Wording) -> Wording:
    """Marks the other text's terms here too. Look-up can miss them, where their cue words were left behind."""
    words, terms = list(wording.words), list(wording.terms)
    places = [index for index, word in enumerate(words) if word.key != "-"]
    names = [words[index].key for index in places]
    for term in other.terms:
        wanted = list(keys(term.text))
        for at in (at for at, name in enumerate(names) if name == wanted[0] and names[at : at + len(wanted)] == wanted):
            inside = range(places[at], places[at + len(wanted) - 1] + 1)
            if all(words[index].term < 0 for index in inside):
                words[inside.start : inside.stop] = [words[index]._replace(term=len(terms)) for index in inside]
                terms.append(term)
    return Wording(wording.text, words, terms)


def _with_meanings(wording: Wording, other: Wording, known: str = "") -> Wording:
    """Replaces each term that the other text lacks by its meaning, unless the term is part of a `known` meaning."""
    replaced = {
        index
        for index, term in enumerate(wording.terms)
        if term.use != Use.AMBIGUOUS and not is_kept(term, other) and term.text.lower() not in known
    }
    words: list[Word] = []
    for word in wording.words:
        if word.term not in replaced:
            words.append(word)
        elif not words or words[-1].term != word.term:
            span = (word.span[0], max(part.span[1] for part in wording.words if part.term == word.term))
            meaning = write_out(wording.terms[word.term].meaning).text
            words += [Word(key, span, word.sentence, False, word.term, True) for key in keys(meaning)]
    return Wording(wording.text, words, wording.terms, wording.misplaced)


def harmonize(source: Wording, rewrite: Wording) -> tuple[Wording, Wording]:
    meanings = {
        term.headword: write_out(term.meaning).text
        for term in (*rewrite.terms, *source.terms)
        if term.use != Use.AMBIGUOUS and is_kept(term, rewrite)
    }
    source, rewrite = (
        _without_definitions(source, meanings),
        _without_definitions(_with_terms_of(rewrite, source), meanings),
    )
    known = " ; ".join(term.meaning for term in source.terms).lower()
    return _with_meanings(source, rewrite), _with_meanings(rewrite, source, known)
