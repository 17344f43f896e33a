"""What can be measured of a text or a pair from its words alone."""

import re
from collections import Counter

import numpy as np
from rapidfuzz.distance import Levenshtein

from plainmed.text.readability import count_sentences, words_of
from plainmed.text.sentences import split_sentences
from plainmed.text.vocabulary import word_set
from plainmed.text.words import stem, zipf

_LEANING = re.compile(
    r"(?:he|she|they|it|this|these|those|its|their|such|however|but|and|also|thus|therefore|then)\b", re.I
)
_EMPTY_IT = re.compile(r"it (?:is|was|can be|may be) \w+ (?:to|that)\b", re.I)
_SUBJECT_END = re.compile(
    r"\b(?:is|are|was|were|has|have|can|may|will|should|means|refers|causes?|occurs?|includes?)\b"
)
_SIMILAR_LENGTH = 0.1
_TOP_ZIPF = 8


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in split_sentences(text)]


def content_stems(text: str) -> set[str]:
    return {stem(word) for word in words_of(text.lower()) if word not in word_set("function-words.txt")}


def readability(text: str) -> dict[str, float]:
    counts = count_sentences(sentences_of(text))
    rarities = [_TOP_ZIPF - zipf(word) for word in words_of(text.lower()) if word.isalpha()]
    # The third quartile, as is usual: a text is as hard as its harder words.
    complexity = float(np.quantile(rarities or [0], 0.75))
    return {"flesch_ease": counts.ease, "fkgl": counts.grade, "ari": counts.ari, "lexical_complexity": complexity}


def transformation(source: str, plain: str) -> dict[str, float]:
    before, after = (Counter(words_of(text.lower())) for text in (source, plain))
    longest = max(before.total(), after.total(), 1)
    return {
        "compression": len(plain) / len(source),
        "levenshtein_similarity": Levenshtein.normalized_similarity(source, plain),
        "words_added": (after - before).total() / longest,
        "words_deleted": (before - after).total() / longest,
        "words_kept": (before & after).total() / longest,
        "sentence_splits": len(sentences_of(plain)) / max(1, len(sentences_of(source))),
    }


def length_label(source: str, plain: str) -> str:
    ratio = len(words_of(plain)) / max(1, len(words_of(source)))
    return "elaborated" if ratio > 1 + _SIMILAR_LENGTH else "shortened" if ratio < 1 - _SIMILAR_LENGTH else "similar"


def leans_on_context(text: str) -> bool:
    """Whether it opens by pointing at something that is not in it."""
    return bool(_LEANING.match(text)) and not _EMPTY_IT.match(text)


def changes_subject(source: str, plain: str) -> bool:
    """Whether the words before the first common verb have nothing in common. Unknown subjects do not count."""
    ends = [_SUBJECT_END.search(sentences_of(text)[0]) for text in (source, plain)]
    subjects = [content_stems(end.string[: end.start()]) if end else set() for end in ends]
    # A subject that is only reworded is new to the source. One that was swapped in is found later in it.
    return all(subjects) and not subjects[0] & subjects[1] and bool(subjects[1] & content_stems(source))
