"""Reads one number, in digits or words, as a value that equal numbers share."""

import calendar
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_WORDS = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_TENS = {
    w: 10 * v for v, w in enumerate(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], 2)
}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000}
_FRACTIONS = {"1/2": "0.5", "1/4": "0.25", "3/4": "0.75", "half": "0.5", "quarter": "0.25"}
_MONTHS = {name.lower(): n for names in (calendar.month_name, calendar.month_abbr) for n, name in enumerate(names) if n}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
# Words that hold a number without being one.
IMPLIED = {word: str(value) for value, word in enumerate(_ORDINALS.split(), 1)}
IMPLIED |= {"ii": "2", "iii": "3", "iv": "4", "i": "1", "both": "2", "double": "2", "couple": "2", "single": "1"}
IMPLIED |= {"once": "1", "twice": "2", "triple": "3", "dozen": "12", "noon": "12", "midnight": "12", "each": "1"}


class Number(NamedTuple):
    value: str
    end: int
    in_words: bool = False


def is_digits(word: str) -> bool:
    return word[-1:].isdecimal() and not word[0].isalpha()


def _canonical(digits: str) -> str:
    digits = _FRACTIONS.get(digits, digits)
    if re.fullmatch(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?", digits):
        digits = digits.replace(",", "")
    if re.fullmatch(r"\d*\.\d+", digits):
        whole, _, part = digits.partition(".")
        return f"{whole or 0}.{part}".rstrip("0").rstrip(".")
    return re.sub(r"(?<![\d.,:])0(?=\d(?!\d))", "", digits).removesuffix(":00")


def _date(words: Sequence[str], start: int) -> Number | None:
    """ "March 4, 2025" as 3/4/2025."""
    if words[start] not in _MONTHS:
        return None
    found = re.match(r"(\d\d?)(?: (?:st|nd|rd|th))?(?:(?: ,)? (\d{4}))?(?= |$)", " ".join(words[start + 1 : start + 5]))
    if not found:
        return None
    value = "/".join(str(int(part)) for part in (_MONTHS[words[start]], *found.groups()) if part)
    return Number(value, start + 1 + len(found[0].split()))


def _spelled(words: Sequence[str], start: int) -> Number | None:
    word, end = words[start], start + 1
    if word in ("half", "quarter"):
        return Number(_FRACTIONS[word], end, True)
    value = _WORDS.get(word, _TENS.get(word))
    if value is None:
        return None
    rest = end + (words[end : end + 1] == ["-"])
    following = words[rest] if rest < len(words) else ""
    if word in _TENS and 0 < _WORDS.get(following, 0) < 10:
        value, end = value + _WORDS[following], rest + 1
    elif word == "one" and following in ("half", "quarter"):
        return Number(_FRACTIONS[following], rest + 1, True)
    return Number(str(value), end, True)


def read_number(words: Sequence[str], start: int) -> Number | None:
    number = Number(_canonical(words[start]), start + 1) if is_digits(words[start]) else None
    number = number or _date(words, start) or _spelled(words, start)
    if number is None or not re.fullmatch(r"\d{1,15}(?:\.\d{1,15})?", number.value):
        return number
    value, end, in_words = number
    rest = list(words[end : end + 3])
    if rest and rest[0] in _SCALES:
        return Number(_canonical(str(Decimal(value) * _SCALES[rest[0]])), end + 1, in_words)
    for half in (["1/2"], ["-", "1/2"], ["and", "1/2"], ["and", "a", "half"]):
        if rest[: len(half)] == half and value.isdecimal():
            return Number(f"{value}.5", end + len(half), in_words)
    for link in (["over"], ["out", "of"]):  # 140 over 90 and 4 out of 5, but not "by 2 over 3 days"
        other = end + len(link)
        if rest[: len(link)] == link and other < len(words) and words[other].isdecimal():
            after = "".join(words[other + 1 : other + 2])
            if words[other] != "100" * (link[0] == "out") and not re.match("min|hour|day|week|month|year", after):
                return Number(_canonical(f"{value}/{words[other]}"), other + 1)
    return number
