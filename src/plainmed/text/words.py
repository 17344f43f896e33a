"""Words: where they are, their stems, how common they are, and phrases made of them."""

import re
import threading
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Generic, NamedTuple, TypeVar

import Stemmer
from wordfreq import zipf_frequency

from plainmed.text.vocabulary import DATA, read_lines

T = TypeVar("T")
Span = tuple[int, int]

NUMBER = r"\d+(?:[.,/:]\d+)*|\.\d+"
# A code such as A1c or L4 is one word; "5mg" is a number and a word.
_TOKEN = re.compile(rf"[^\W\d_][^\W_]*(?:['’&][^\W\d_]+)*|(?<![\w.]){NUMBER}|{NUMBER.split('|')[0]}|\S")
_VOWEL_SOUND = re.compile(r"(?!u-|uri|uni(?![mn])|us[eu]|one\b|once|eu|uter|ure)[aeiou]|hour|honest|x-|8|1[18]\b", re.I)
_LINK, _LINK_REACH = re.compile(r"://|www\.|\w@\w[\w-]*\.\w|\w\.(?:com|org|gov|edu|net|uk)\b"), 200
_stemmers = threading.local()
UNKNOWN_WORD = 1.6  # a Zipf frequency; rarer words are names, codes or no words at all


class Token(NamedTuple):
    text: str
    start: int
    end: int
    key: str  # lower case, for look-up


def tokenize(text: str) -> list[Token]:
    """Words, numbers and single marks."""
    return [Token(m[0], m.start(), m.end(), m[0].lower().replace("’", "'")) for m in _TOKEN.finditer(text)]


def keys(phrase: str) -> tuple[str, ...]:
    """A phrase as PhraseIndex stores it."""
    return tuple(key for key in _TOKEN.findall(phrase.lower().replace("’", "'")) if key != "-")


@cache
def _base_forms() -> dict[str, str]:
    return {form: line.split()[0] for line in read_lines(DATA / "irregular.txt") for form in line.split()[1:]}


def is_irregular(word: str) -> bool:
    return word in _base_forms()


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    if not hasattr(_stemmers, "english"):  # a Stemmer must not be shared between threads
        _stemmers.english = Stemmer.Stemmer("english")
    return str(_stemmers.english.stemWord(_base_forms().get(word, word)))


@lru_cache(maxsize=100_000)
def zipf(word: str) -> float:
    """How common an English word is: 7 for "the", 3 for once in a million words, 0 if unknown."""
    return float(zipf_frequency(word, "en"))


def is_in_link(text: str, position: int) -> bool:
    """Whether a position is inside a web or email address, which must stay as written."""
    before, after = text[max(0, position - _LINK_REACH) : position], text[position : position + _LINK_REACH]
    return bool(_LINK.search(before.rpartition(" ")[2] + after.partition(" ")[0]))


def article_for(word: str) -> str:
    return "an" if _VOWEL_SOUND.match(word) else "a"


def capitalize(text: str) -> str:
    """Upper-case the first letter, unless the word's own case matters (pH, mL)."""
    first = text.split(" ", 1)[0]
    return text[:1].upper() + text[1:] if first == first.lower() else text


class PhraseIndex(Generic[T]):
    """Finds known phrases in tokens, ignoring case and hyphens."""

    def __init__(self) -> None:
        self._values: dict[tuple[str, ...], list[T]] = {}
        self._prefixes: set[tuple[str, ...]] = set()

    def add(self, phrase: Sequence[str], value: T) -> None:
        phrase = tuple(phrase)
        self._values.setdefault(phrase, []).append(value)
        self._prefixes.update(phrase[:length] for length in range(1, len(phrase) + 1))

    def at(self, words: Sequence[str], start: int) -> list[tuple[int, list[T]]]:
        """Each phrase that begins at start, as its end and its values, longest first."""
        found = []
        phrase: tuple[str, ...] = ()
        for end in range(start, len(words)):
            if phrase and words[end] == "-":
                continue
            phrase += (words[end],)
            if phrase not in self._prefixes:
                break
            if phrase in self._values:
                found.append((end + 1, self._values[phrase]))
        return found[::-1]

    def scan(self, words: Sequence[str]) -> Iterator[tuple[int, int, list[T]]]:
        """The longest phrases, left to right, without overlap."""
        start = 0
        while start < len(words):
            if found := self.at(words, start):
                end, values = found[0]
                yield start, end, values
                start = end
            else:
                start += 1
