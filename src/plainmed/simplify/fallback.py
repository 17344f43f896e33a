"""The rule-based rewrite: the source's own words and order, with shorthand written out and hard terms made plain."""

import re
from collections.abc import Sequence

from plainmed.simplify.definitions import definition
from plainmed.text.clauses import split_clauses
from plainmed.text.edits import Edit, edited
from plainmed.text.entries import Use
from plainmed.text.glossary import Term
from plainmed.text.vocabulary import word_set
from plainmed.text.words import article_for, capitalize, keys

_ARTICLE = re.compile(r"\b(an?) $", re.I)
_OWNER = re.compile(r"\b([Yy]our|[Hh]is) $")  # not "her", which may be an object
_PRONOUN = re.compile(r" (?:it|them)(?=[.,;]|$)")
_PART_OF = re.compile(r"([a-z]+) of the ([a-z]+)")
_NAMING = re.compile(r"\b(?:called|termed|known as|the term) (?:an? |the )?[\"“]?$")
_AUXILIARY = re.compile(r"\b(?:ha(?:s|ve|d|ving)|is|are|was|were|be|been)(?: \w+){0,2} $", re.I)
_SHARED_HEAD = re.compile(r"(?:al|ic|ary|ac|ar|-) (?:or|and) $")


def _swap(text: str, term: Term) -> Edit:
    start, end = term.span
    before, meaning = text[:start], term.meaning
    if start == 0 and text[0].isupper():
        meaning = meaning.upper() if text.isupper() and len(term.text) > 5 else capitalize(meaning)
    elif text.isupper() and len(text) > 12 and re.search(r"[A-Z]{5}", text):
        meaning = meaning.upper()
    # "chronic CKD" would give "long-term long-term kidney disease", and "knee arthralgia pain" the like.
    first, *_, last = [*meaning.split(), meaning.split()[-1]]
    if before.lower().endswith(f" {first.lower()} ") and first != last:
        meaning = meaning.removeprefix(first + " ")
    if re.match(rf" {re.escape(last)}\b", text[end:], re.I) and first != last:
        meaning = meaning.removesuffix(" " + last)
    if meaning.endswith(" in") and text.startswith(" into ", end):
        meaning = meaning.removesuffix(" in")
    if meaning.endswith((" out", " off", " back", " away")) and (pronoun := _PRONOUN.match(text, end)):
        verb, particle = meaning.rsplit(" ", 1)  # "rule it out"
        return (start, pronoun.end()), f"{verb}{pronoun[0]} {particle}"
    if (part := _PART_OF.fullmatch(meaning)) and (owner := _OWNER.search(before)):  # "your back of the head"
        the = "The" if owner[1].istitle() else "the"
        return (owner.start(), end), f"{the} {part[1]} of {owner[1].lower()} {part[2]}"
    article = _ARTICLE.search(before[-4:])
    if article and (article[1] != "A" or start == 2):  # not the A of "hepatitis A"
        return (start - len(article[0]), end), f"{article[1][0]}{article_for(meaning)[1:]} {meaning}"
    return term.span, meaning


def is_defined(text: str, term: Term) -> bool:
    """Whether the text itself gives the meaning beside the term."""
    meaning, (start, end) = re.escape(term.meaning), term.span
    follows = re.match(rf"(?: \(| - |, or | means | is | are )(?:an? )?{meaning}\b", text[end:], re.I)
    return bool(follows or re.search(rf"\b{meaning}(?: \(|, or |,? (?:also )?called )$", text[:start], re.I))


def can_swap(text: str, term: Term) -> bool:
    """A phrase cannot replace a word that shares its neighbours with another, or that is part of a compound."""
    before, after = text[: term.span[0]], text[term.span[1] :]
    if term.use != Use.SWAP or re.search(r"\w-$|\b(?:hypo|hyper)/$", before) or re.match(r"-\w|['’]s", after):
        return False
    is_introduced = _NAMING.search(before) or (before.endswith("(") and after.startswith(")") and term.text.isupper())
    if is_introduced or is_defined(text, term):
        return False
    words = keys(term.meaning)
    if "-" in term.text and "a" in words and re.match(r" \w", after):  # "twice-daily visits"
        return False
    if words[0] in word_set("simple-pasts.txt") and _AUXILIARY.search(before):  # "has since went back"
        return False
    opens_negation = words[0] in ("no", "not", "without") and re.match(
        r" (?!and\b|at\b|on\b|with\b|in\b|to\b|for\b|but\b)\w", after
    )
    is_phrase = any(word in word_set("function-words.txt") for word in words[1:-1])
    shares_head = is_phrase and " " in term.text and re.search(r"\b(?:or|and) $", before)
    shares_head = shares_head or ((" " in term.text or before.endswith("- or ")) and _SHARED_HEAD.search(before))
    return not opens_negation and not shares_head


def _aside(text: str, term: Term) -> Edit:
    end = term.span[1]
    if text.count("(", 0, end) > text.count(")", 0, end):
        return (end, end), f", {term.meaning}" + "," * (text[end : end + 1] == " ")
    return (end, end), f" ({term.meaning})"


def rewrite_by_rule(text: str, terms: Sequence[Term], to_explain: Sequence[Term]) -> str:
    """`text` is already written out. Terms to explain keep their names; other terms are swapped where they can be."""
    edits = [_swap(text, term) for term in terms if term not in to_explain and can_swap(text, term)]
    if not text.endswith((".", "?", "!")):  # a heading, cell or list item has no room for another sentence
        return edited(text, edits + [_aside(text, term) for term in to_explain])
    return " ".join([*split_clauses(edited(text, edits)), *map(definition, to_explain)])
