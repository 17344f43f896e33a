"""Makes sure that a reader ties each definition to its own term."""

import re
from itertools import pairwise

from plainmed.text.edits import edited
from plainmed.text.entries import Use
from plainmed.text.glossary import Term
from plainmed.text.sentences import split_sentences
from plainmed.text.vocabulary import word_set
from plainmed.text.words import capitalize, keys, stem

_POINTER = re.compile(r"(?:This|That|It|(?P<many>These|Those|They)) (?:is|are|means?) ")
_LISTING = re.compile(r", | and | or ")


def definition(term: Term) -> str:
    singular = term.text[: len(term.headword)] if term.text.lower().startswith(term.headword.lower()) else term.headword
    name = term.text if len(term.text) == len(term.headword) or term.use == Use.SWAP else singular
    return f'"{capitalize(name)}" means {term.meaning}.'


def _only_defines(words: str, term: Term) -> bool:
    meaning = set(map(stem, keys(term.meaning)))
    others = [key for key in keys(words) if key.isalnum() and key not in word_set("function-words.txt")]
    return term.is_conveyed_by(words) and all(stem(key) in meaning for key in others)


def _is_clear(term: Term, before: str, terms: list[Term], *, many: bool) -> bool:
    """Whether "This" or "These" can only point at the term in the sentence before."""
    name, before = term.text.lower(), before.lower()
    has_rival = _LISTING.search(before) or sum(other.text.lower() in before for other in terms) > 1
    return name in before and (not has_rival or (not many and before.rstrip(".").endswith(name)))


def with_clear_definitions(text: str, terms: list[Term]) -> str:
    """Names the term where "Take A and B. These are water pills." would seem to define both."""
    spans, edits = split_sentences(text), []
    for before, (start, end) in pairwise(spans):
        if pointer := _POINTER.match(text, start):
            kept = [term for term in terms if term.use != Use.AMBIGUOUS and term.text.lower() in text[:start].lower()]
            term = next((term for term in kept if _only_defines(text[pointer.end() : end], term)), None)
            if term and not _is_clear(term, text[slice(*before)], kept, many=bool(pointer["many"])):
                edits.append(((start, end), definition(term)))
    return edited(text, edits)
