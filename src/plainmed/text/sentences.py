"""Finds where sentences end in clinical text."""

import re
from itertools import pairwise

from plainmed.text.vocabulary import word_set
from plainmed.text.words import Span, zipf

_END = re.compile(
    r"[.?!]{1,4}[\"'”’)\]]{0,3}(?:\s+(?=\S)|(?<=[a-z)]{2}\.)(?=[A-Z][a-z]+\b))"
    r"|[。！？]|(?<=\w) {3,}(?=[A-Z][\w ]{1,20}:)"  # a wide gap before a label parts two fields
)
_LAST_WORD = re.compile(r"[A-Za-z][A-Za-z.]*$")
_NEXT_WORD = re.compile(r"[\"'“(]*(\w*)")
LONGEST_SENTENCE = 2400  # characters
_COMMON = 4.3
_QUALIFYING = re.compile(r"only|as|with|until|unless|except|\w+days?", re.I)
_UNIT_OR_FORM = re.compile(r"(?:mg|mcg|ml|tabs?|caps?|hrs?|mins?|wks?|oz|lbs?|tsp|no|max|etc|qty|prn|po|am|pm)", re.I)


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    if text.endswith((", ", "; "), 0, stop.start()) and stop[0].startswith("? "):  # it doubts what follows
        return False
    if not stop[0].startswith("."):
        return True
    found = _LAST_WORD.search(text[max(0, stop.start() - 20) : stop.start()])
    word = found[0] if found else ""
    following = _NEXT_WORD.match(text, stop.end())[1]  # type: ignore[index]
    opens = following[:1].isupper()
    if word.lower() in word_set("not-sentence-ends.txt") and word not in ("MS", "MR", "PT", "ST", "DR", "SR", "VS"):
        return word == "pt" and opens
    if word in ("L", "g") and re.search(r"\d ?.$", text[max(0, stop.start() - 3) : stop.start()]):  # a unit
        return following.istitle() and not _QUALIFYING.fullmatch(following)
    if len(word) == 1 or "." in word:  # "H. pylori", "J. Smith", "p.o. Dilaudid", "b.i.d. Only if", but "p.o. Call"
        return following.istitle() and zipf(following.lower()) >= _COMMON and not _QUALIFYING.fullmatch(following)
    if _UNIT_OR_FORM.fullmatch(word):
        return opens and not following.isupper() if word.lower() in ("tab", "tabs", "cap", "caps") else opens
    return True


def _even_cuts(text: str, start: int, end: int) -> list[int]:
    """A run with no full stop is cut into pieces, at commas if it has any, so that work on it stays linear."""
    pieces = 1 + (end - start) // LONGEST_SENTENCE
    cuts = [start]
    for piece in range(1, pieces):
        aim = start + piece * (end - start) // pieces
        joints = (text.rfind(joint, aim - 200, aim) for joint in (";", ", ", " "))
        cuts.append(next((joint + 1 for joint in joints if joint >= 0), aim))
    return cuts


def split_sentences(text: str) -> list[Span]:
    """The span of each sentence, without the space around it."""
    cuts = [0, *(stop.end() for stop in _END.finditer(text) if _ends_sentence(text, stop)), len(text)]
    cuts = [cut for start, end in pairwise(cuts) for cut in _even_cuts(text, start, end)] + [len(text)]
    spans = []
    for start, end in pairwise(cuts):
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans
