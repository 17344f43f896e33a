"""The three measures of a sentence that the gate learns to predict (section 4.2 of the paper)."""

from statistics import fmean
from typing import NamedTuple

from plainmed.text.readability import count, words_of
from plainmed.text.words import keys, zipf

_SUBORDINATORS = "that which who whose if unless because although while when until whether since"
_EMBEDDING = frozenset(f"{_SUBORDINATORS} of with for in to by from (".split())


class Complexity(NamedTuple):
    grade: float
    word_frequency: float  # mean Zipf
    depth: int


def estimate_depth(text: str) -> int:
    """Syntactic depth without a parser: the longest chain of phrases and clauses that each hang on the last."""
    deepest = depth = 1
    for key in keys(text):
        depth = 1 if key in ".;,:" else depth + (key in _EMBEDDING)
        deepest = max(deepest, depth)
    return deepest


def measure(text: str) -> Complexity:
    frequencies = [zipf(word.lower()) for word in words_of(text)]
    return Complexity(count(text).grade, fmean(frequencies or [0.0]), estimate_depth(text))
