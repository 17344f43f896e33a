"""Reads a listed abbreviation by what stands on each side of it."""

import re
from functools import cache
from typing import NamedTuple

from plainmed.text.medicines import find_medicines
from plainmed.text.vocabulary import DATA, read_table, split_list, word_set
from plainmed.text.words import is_irregular

_NUMBER_BEFORE = re.compile(r"(?<![\w.])(\d+/\d+|\d?[½¼¾]|\d[\d,]*(?:\.\d+)?|one|two|three|four|half)([ -]?)$", re.I)
_PERIOD = re.compile(
    r"(?:\b(?:for|in|within|after|every|over|than|least|x|of|per|last|past|first)|[<>≤≥/~]) ?[\d-]+ ?$", re.I
)
_CLOCK_TIME = re.compile(r"(?:\b(?:at|by|until|till|from|since|to|and) \d+|\d{3}|:\d+) ?$", re.I)
_PHONE_NUMBER = re.compile(r"\d{3}[-. ]?\d{4} ?$|\d{5} \d{6} ?$")
_PLURAL_ANYWAY = re.compile(r"(?:[\d½] ?[-–] ?1|\d (?:1/2|½)) ?$")
_ONE = ("1", "one", "1/2", "½", "half")
_TEMPERATURE = re.compile(r"[ :=<>≤≥]+(?:3[5-9]|40|9[5-9]|10[0-5])(?:\.\d\b| ?°| ?[FC]\b)")
_DIAGNOSIS_ENDINGS = ("itis", "osis", "emia", "oma", "pathy", "algia", "cele", "onia", "asis", "ectasia")
_TITLE = re.compile(r"\b(?:Dr|Mrs?|Ms|Miss|Nurse)\.? $")


class Reading(NamedTuple):
    meaning: str
    one: str
    after: tuple[str, ...]
    before: tuple[str, ...]


@cache
def readings() -> dict[str, list[Reading]]:
    found: dict[str, list[Reading]] = {}
    for row in read_table(DATA / "shorthand.psv"):
        for term in split_list(row["terms"]):
            reading = Reading(row["meaning"], row["one"], split_list(row["after"]), split_list(row["before"]))
            found.setdefault(term, []).append(reading)
    return found


def _labels(word: str, classes: dict[str, object]) -> set[str]:
    classes["<noun>"] = word.isalpha() and word not in word_set("function-words.txt")
    return {word, *(name for name, holds in classes.items() if holds)}


def _left_of(before: str) -> set[str]:
    found, number = re.search(r"([^\W\d_]+)(?:[.)]? ?|-)$", before), _NUMBER_BEFORE.search(before)
    word = found[1].lower() if found else ""
    classes = {"<number>": number, "<count>": number and number[1].isdigit(), "<period>": _PERIOD.search(before)}
    classes["<duration>"] = classes["<count>"] and not _CLOCK_TIME.search(before)
    classes |= {"<share>": re.search(r"\d ?% ?$", before), "<phone>": _PHONE_NUMBER.search(before)}
    return _labels(word, classes | {"<dose>": word in word_set("dosing-words.txt"), "<edge>": not before.strip()})


def _right_of(after: str) -> set[str]:
    found = re.match(r"[ /-]?(n/v|[^\W\d_]+)", after.lower())
    word = found[1] if found else ""
    classes: dict[str, object] = {"<part>": word in word_set("paired-parts.txt")}
    classes |= {"<symptom>": word in word_set("symptoms.txt"), "<medicine>": find_medicines([word])}
    classes["<sided>"] = word in word_set("sided.txt") or re.match(r" (?:\d\d?(?:st|nd|rd|th)|[CTLS]\d\d?)\b", after)
    classes |= {"<diagnosis>": word.endswith(_DIAGNOSIS_ENDINGS), "<temperature>": _TEMPERATURE.match(after)}
    classes["<past>"] = word.endswith("ed") or (is_irregular(word) and word not in word_set("function-words.txt"))
    return _labels(word, classes | {"<number>": re.match(r"[ :=]*\d", after), "<letter>": len(word) == 1})


def _fits(wanted: tuple[str, ...], labels: set[str]) -> bool:
    needed = [label for label in wanted if not label.startswith("!")]
    return not any(f"!{label}" in wanted for label in labels) and (not needed or not labels.isdisjoint(needed))


def read_abbreviation(spelled: str, before: str, after: str) -> str | None:
    """Its words, or None where its neighbours leave the reading in doubt."""
    if spelled in ("PT", "D", "H") or _TITLE.search(before):
        return None
    left, right = _left_of(before), _right_of(after)
    for reading in readings().get(spelled.lower(), ()):
        if _fits(reading.after, left) and _fits(reading.before, right):
            number = _NUMBER_BEFORE.search(before) if reading.one else None
            describes = number and (number[2] == "-" or re.search(r"\ban? \S+ $", before, re.I))  # "a 2 wk course"
            is_one = number and number[1].lower() in _ONE and not _PLURAL_ANYWAY.search(before)
            return reading.one if describes or is_one else reading.meaning
    return None
