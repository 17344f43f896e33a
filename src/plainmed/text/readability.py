"""Reading grade (Eq. 11), over words only, and what drives it."""

import math
import re
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from functools import lru_cache

from plainmed.text.document import Role, parse_document
from plainmed.text.words import zipf

LONG_SENTENCE = 20  # words
RARE = 3.0  # Zipf: under once in a million words
_WORD = re.compile(r"[^\W_]+(?:['’.,/:][^\W_]+)*")
_SILENT = re.compile(
    r"(?<![^aeiouyl]l)(?<=[^aeiouy])e$|(?<![^aeiouyl]l)(?<=[^aeiouytd])ed$"
    r"|(?<![^aeiouyl]l)(?<![cs]h)(?<=[^aeiouyscxzg])es$|[gq]ue[sd]?$"
    r"|(?<=[aeiou][^aeiouy])e(?=ly$|ments?$|ful|less|ness|times?$|thing|one$|ty$)"
)
_HIATUS = re.compile(
    r"(?<![ctsg])ia|[ct]ia(?=t|$|s$)|[sg]ia$|(?<![ctsgxn])io|(?<=[ctg])io(?![nu])|iu|(?<![gq])u[ao]|(?<![pg])eo(?!p)"
    r"|[aeiouy]ing$|(?<=[^aeiou][^aeiou])ie(?=r|st)|ie(?=t)|(?<=[a-z]{2})ea$|[st]h?m$|[^aeiou]y[aeiou](?!$)|[aeo]y[aeo](?![ds]?$)"
)


@lru_cache(maxsize=100_000)
def syllables(word: str) -> int:
    """By spelling rules. A number or a word without vowels counts as one."""
    word = re.sub(r"['’]", "", word.lower())
    groups = len(re.findall(r"[aeiouy]+", word))
    return max(1, groups - len(_SILENT.findall(word)) + len(_HIATUS.findall(word)))


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


@dataclass(frozen=True)
class Counts:
    sentences: int = 0
    words: int = 0
    syllables: int = 0
    long_words: int = 0  # three syllables or more
    rare_words: int = 0
    characters: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    @property
    def grade(self) -> float:
        """Flesch-Kincaid grade level, or 0 where there are no words."""
        return 0.39 * self.words / self.sentences + 11.8 * self.syllables / self.words - 15.59 if self.words else 0.0

    @property
    def ease(self) -> float:
        """Flesch reading ease."""
        return 206.835 - 1.015 * self.words / self.sentences - 84.6 * self.syllables / self.words if self.words else 0.0

    @property
    def ari(self) -> float:
        """The automated readability index."""
        return 4.71 * self.characters / self.words + 0.5 * self.words / self.sentences - 21.43 if self.words else 0.0

    @property
    def smog(self) -> float:
        return 1.043 * math.sqrt(30 * self.long_words / self.sentences) + 3.1291 if self.words else 0.0

    @property
    def rare_share(self) -> float:
        return self.rare_words / self.words if self.words else 0.0


def count_sentences(sentences: Iterable[str]) -> Counts:
    by_sentence = [words for sentence in sentences if (words := words_of(sentence))]
    words = [word for sentence in by_sentence for word in sentence]
    return Counts(
        len(by_sentence),
        len(words),
        sum(map(syllables, words)),
        sum(syllables(word) >= 3 for word in words),
        sum(word.isalpha() and zipf(word.lower()) < RARE for word in words),
        sum(map(len, words)),
    )


def count(text: str) -> Counts:
    """A label counts with its value. Headings and table cells count only where there is nothing else."""
    segments = parse_document(text).segments
    sentences, label = [], ""
    for segment in [s for s in segments if s.role not in (Role.HEADING, Role.CELL)] or segments:
        if segment.role == Role.LABEL:
            label = segment.text + " "
        else:
            sentences.append(label + segment.text)
            label = ""
    return count_sentences(sentences)
