"""The report behind `plainmed grade`."""

import re
from collections import Counter
from dataclasses import dataclass

from plainmed.text.document import parse_document
from plainmed.text.entries import Use
from plainmed.text.glossary import Glossary
from plainmed.text.medicines import find_medicines
from plainmed.text.readability import LONG_SENTENCE, RARE, count, words_of
from plainmed.text.reading import clean, require_text
from plainmed.text.shorthand import write_out
from plainmed.text.units import units
from plainmed.text.words import tokenize, zipf


@dataclass(frozen=True)
class HardWord:
    word: str
    count: int
    meaning: str | None


@dataclass(frozen=True)
class LongSentence:
    text: str
    words: int


@dataclass(frozen=True)
class GradeReport:
    grade: float
    smog: float
    words: int
    sentences: int
    rare_word_share: float
    hard_words: tuple[HardWord, ...]
    long_sentences: tuple[LongSentence, ...]


def hard_words(text: str, context: str, glossary: Glossary) -> list[tuple[str, str | None]]:
    """Shorthand, glossary terms, and rare words other than names and medicines, each with its meaning if known."""
    written = write_out(text)
    found: list[tuple[str, str | None]] = [
        (text[slice(*there)].strip(), written.text[slice(*here)].strip().lower())
        for here, there in written.edits
        if re.search("[A-Za-z]", text[slice(*there)])
    ]
    terms = glossary.find(written.text, context)
    hard = [term for term in terms if term.use != Use.FAMILIAR]
    found += [(t.text, f"one of: {t.meaning}" if t.use == Use.AMBIGUOUS else t.meaning) for t in hard]
    tokens = tokenize(written.text)
    medicines = {index for span in find_medicines([token.key for token in tokens]) for index in range(*span)}
    in_term = {position for term in terms for position in range(*term.span)}
    for index, token in enumerate(tokens):
        known = index in medicines or token.start in in_term or units().at([token.key], 0)
        is_name = index > 0 and token.text.istitle()
        if token.key.isalpha() and zipf(token.key) < RARE and not known and not is_name:
            found.append((token.text, None))
    return found


def grade(text: str, glossary: Glossary | None = None) -> GradeReport:
    """How hard a text is to read, and why."""
    require_text(text)
    text, glossary = clean(text), glossary or Glossary()
    segments = parse_document(text).segments
    found = [item for s in segments for item in hard_words(s.text, " ".join(s.context), glossary)]
    tally = Counter(word.lower() for word, _ in found)
    first = {word.lower(): (word, meaning) for word, meaning in reversed(found)}
    counts = count(text)
    return GradeReport(
        round(counts.grade, 1),
        round(counts.smog, 1),
        counts.words,
        counts.sentences,
        round(counts.rare_share, 3),
        tuple(HardWord(first[key][0], times, first[key][1]) for key, times in tally.most_common()),
        tuple(LongSentence(s.text, length) for s in segments if (length := len(words_of(s.text))) > LONG_SENTENCE),
    )
