"""Faults of form in a candidate, which are no matter of fact."""

import re
from collections.abc import Sequence
from itertools import pairwise

from plainmed.facts.numbers import read_number
from plainmed.facts.passages import REMINDER
from plainmed.facts.wording import without_courtesies
from plainmed.runtime.persona import Persona
from plainmed.simplify.definitions import with_clear_definitions
from plainmed.simplify.jobs import Job
from plainmed.text.entries import Use
from plainmed.text.medicines import find_medicines
from plainmed.text.sentences import split_sentences
from plainmed.text.words import UNKNOWN_WORD, article_for, keys, stem, zipf

# A capital counts only where a sentence opens, unlike in "vitamin A intake". Abbreviations are read by the letter.
_ARTICLE = re.compile(
    r"((?<= )a|^A|(?<=\. )A)n?(?= (?!(?:and|or|is|of|in|on|at|if)\b)([a-z]{4,}|[a-z]*[aeiou][a-z]+|\d{1,3})\b)"
)


def _invents_a_word(job: Job, words: Sequence[str]) -> bool:
    """The model writes in pieces of words, and can join them into one that does not exist."""
    given = {
        stem(key) for text in (job.written.text, job.context, *(t.meaning for t in job.terms)) for key in keys(text)
    }
    return any(word.isalpha() and zipf(word) < UNKNOWN_WORD and stem(word) not in given for word in words)


def _miscalls_a_medicine(words: Sequence[str]) -> bool:
    """The model opens a bare medicine line with "The medicine is", and at times a line about something else."""
    return words[:3] == ("the", "medicine", "is") and not any(start < 6 for start, _ in find_medicines(words))


def _is_usable(job: Job, text: str) -> bool:
    words, source = keys(text), keys(job.written.text)
    sentences = [text[start:end] for start, end in split_sentences(text)]
    stutters = any(a == b and a.isalpha() for a, b in pairwise(words))
    if (
        not words
        or stutters
        or len(set(sentences)) < len(sentences)
        or set(re.findall(r"[][|]", text)) - set(job.source)
    ):
        return False
    if _invents_a_word(job, words) or _miscalls_a_medicine(words):
        return False
    spelled = {number.value for index in range(len(words)) if (number := read_number(words, index)) and number.in_words}
    if spelled.intersection(source) - {*words, "1"}:  # digits stay digits
        return False
    if Persona.EXPLAIN in job.personas:
        return words != source and all(term.text.lower() in text.lower() for term in job.terms if term.is_medical)
    return words != source or not any(term.use == Use.SWAP for term in job.terms)


def with_right_articles(text: str) -> str:
    """The model keeps the source's article when it puts a meaning in a term's place: "a earlier fall"."""
    return _ARTICLE.sub(lambda match: match[1] + article_for(match[2])[1:], text)


def _tidied(job: Job, text: str) -> str:
    """Mends what copying does: a capital that no longer opens a sentence, and a full stop lost after a number."""
    first = job.terms[0] if job.terms and job.terms[0].span[0] == 0 else None
    if first and first.headword.islower():
        text = re.sub(rf"(?<=\w ){re.escape(first.text)}\b", first.text.lower(), text)
    if job.source.endswith(".") and text[-1].isalnum():
        text += "."
    return with_clear_definitions(with_right_articles(text), job.terms)


def _adds_nothing(job: Job, text: str) -> bool:
    """Whether a text is the fallback's, but for articles and marks inside its sentences."""
    ours, theirs = (
        [key for key in keys(found.rstrip(".")) if (key.isalnum() or key == ".") and key not in ("a", "an", "the")]
        for found in (job.swapped, text)
    )
    return ours == theirs


def usable_variants(job: Job, text: str | None, *, literal: bool = False) -> list[str]:
    """A tidied candidate with only the closing sentences asked for, and without a reminder that may fail."""
    if not text:
        return []
    text = _tidied(job, text)
    body = without_courtesies(text)
    courtesy = text[len(body) :] if Persona.EMPATHIC in job.personas and text.startswith(body) else ""
    reminder = None if REMINDER.search(job.source) else REMINDER.search(body)
    bodies = (
        [body] if reminder is None else [body] * (Persona.REPHRASE in job.personas) + [body[: reminder.start()].strip()]
    )
    return [
        found + courtesy for found in bodies if _is_usable(job, found) and not (literal and _adds_nothing(job, found))
    ]
