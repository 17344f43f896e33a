"""Finds numbers with their units, frequencies and limits."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from plainmed.facts.cues import DATA, GRAMMAR, Mention, spellings
from plainmed.facts.numbers import IMPLIED, read_number
from plainmed.text.units import Unit, units
from plainmed.text.vocabulary import read_table, word_set
from plainmed.text.words import PhraseIndex

_RANGE = (["to"], ["-"], ["–"], ["or"], ["and"], ["x"], ["×"], ["by"], ["through"])
_PERIODS = {"daily": "day", "weekly": "week", "monthly": "month", "yearly": "year", "nightly": "night"}
_PERIODS |= {period: period for period in ("minute", "hour", "day", "night", "week", "month", "year")}
_TIMES = {"once": "1", "twice": "2", "thrice": "3"}
_MAXIMUM = ("maximum", "max", "minimum", "most", "limit", "restrict", "restriction")
_CLAUSE_END = (".", ";", "and", "but", "if", "then")


def _unit_at(words: Sequence[str], start: int) -> tuple[Unit, int] | None:
    for position in range(start, min(start + 3, len(words))):
        if found := units().at(words, position):
            end, (unit, *_) = found[0]
            is_per = words[position - 1] in ("a", "an") and words[start - 1] not in ("half", "1/2", "quarter")
            is_vitamin_or_list = unit.name in ("F", "C", "m") and position > start
            is_side = words[position] == "l" and "".join(words[end : end + 1]) in word_set("paired-parts.txt")
            if is_per or is_vitamin_or_list or is_side:
                return None
            while words[end : end + 1] in (["/"], ["per"], ["for"]):
                skip = 1 + (words[end] == "for" and words[end + 1 : end + 2] in (["each"], ["every"]))
                per = units().at(words, end + skip) if words[end] != "for" or skip == 2 else []
                if not per or (per[0][1][0].kind in ("time", "form") and words[end] != "/"):
                    break
                end, unit = per[0][0], Unit(f"{unit.name}/{per[0][1][0].name}", unit.kind)
            return unit, end
        if words[position] not in GRAMMAR["between number and unit"]:
            break
    return None


def _period_at(words: Sequence[str], start: int) -> tuple[str, int] | None:
    """ "a day", "each week" or "daily"."""
    linked = "".join(words[start : start + 1]) in ("a", "an", "per", "each", "every", "/")
    word = "".join(words[start + linked : start + linked + 1])
    return (_PERIODS[word], start + linked + 1) if word in _PERIODS and (linked or word.endswith("ly")) else None


def _rate(count: str, period: str) -> str:
    return f"{count} {'an' if period == 'hour' else 'a'} {period}"


def _has_minus(words: Sequence[str], glued: Sequence[bool], start: int) -> bool:
    before = words[start - 1] if start else ""
    return before == "minus" or (
        before in ("-", "−") and glued[start] and (not glued[start - 1] or words[start - 2] in "(:=")
    )


def _read(words: Sequence[str], glued: Sequence[bool], start: int) -> list[Mention]:
    """The quantity or range that begins here."""
    if words[start] in _TIMES and (period := _period_at(words, start + 1)):
        return [Mention("frequency", _rate(_TIMES[words[start]], period[0]), start, period[1])]
    if words[start] in ("twice", "thrice"):
        return [Mention("number", _TIMES[words[start]], start, start + 1, unit="time")]
    first = read_number(words, start)
    if first is None:
        return []
    numbers = [(start, first)]
    if words[first.end : first.end + 1] in _RANGE and first.end + 1 < len(words):
        second = read_number(words, first.end + 1)
        joined = words[first.end] != "and" or "between" in words[max(0, start - 2) : start]
        numbers += [(first.end + 1, second)] if second and joined else []
    unit, end = _unit_at(words, numbers[-1][1].end) or (Unit("", ""), numbers[-1][1].end)
    if unit.name == "time" and (period := _period_at(words, end)):
        return [Mention("frequency", _rate(number.value, period[0]), start, period[1]) for _, number in numbers]
    if unit.kind == "time" and words[end : end + 1] == ["intervals"]:
        return [Mention("frequency", f"every {number.value} {unit.name}", start, end + 1) for _, number in numbers]
    if unit.kind == "time" and start and words[start - 1] in ("every", "each"):
        values = [_rate("1", unit.name) if n.value == "1" else f"every {n.value} {unit.name}" for _, n in numbers]
        return [Mention("frequency", value, start - 1, end) for value in values]
    return [
        Mention(
            "number",
            "-" * (index == 0 and _has_minus(words, glued, start)) + number.value,
            position,
            end,
            firm=not number.in_words or bool(unit.name) or number.value not in ("1", "0.25"),
            unit=unit.name,
        )
        for index, (position, number) in enumerate(numbers)
    ]


def _implied(words: Sequence[str], index: int) -> list[Mention]:
    """Numbers that a word holds without stating them: "second", "an hour", "B12"."""
    word = words[index]
    if word in ("a", "an", "the", "per", "next", "last", "past", "same") and (found := units().at(words, index + 1)):
        return [Mention("number", "1", index, index + 1, False, found[0][1][0].name)]
    values = [IMPLIED[word]] if word in IMPLIED else re.findall(r"\d+", word)
    return [Mention("number", value, index, index + 1, False) for value in values]


def find_quantities(words: Sequence[str], glued: Sequence[bool]) -> list[Mention]:
    """`glued` says of each word that no space comes before it."""
    mentions: list[Mention] = []
    index = 0
    while index < len(words):
        found = _read(words, glued, index)
        mentions += found or _implied(words, index)
        index = found[-1].end if found else index + 1
    return mentions


@cache
def _limit_phrases() -> dict[str, PhraseIndex[tuple[str, bool]]]:
    indexes: dict[str, PhraseIndex[tuple[str, bool]]] = {"before": PhraseIndex(), "after": PhraseIndex()}
    for row in read_table(DATA / "limits.psv"):
        for column in ("before", "after", "may before", "may after"):
            for phrase in spellings(row[column]):
                indexes[column.removeprefix("may ")].add(phrase, (row["limit"], not column.startswith("may")))
    return indexes


def _reaches(words: Sequence[str], start: int, end: int, quantity: Mention) -> bool:
    """Whether a limit's words govern the quantity: "at least 2", "above age 65", "maximum daily dose 6"."""
    between = words[end : quantity.start]
    if words[start] in _MAXIMUM:
        return len(between) <= 7 and not any(word in _CLAUSE_END for word in between)
    return len(between) <= 2 and set(between) <= GRAMMAR["between limit and number"]


def find_limits(words: Sequence[str], quantities: Sequence[Mention]) -> list[Mention]:
    """Each limit, with the value of the quantity that it bounds as its unit."""
    stated = [quantity for quantity in quantities if quantity.firm or quantity.unit]
    limits = []
    for start, end, values in _limit_phrases()["before"].scan(words):
        quantity = next((quantity for quantity in stated if quantity.start >= end), None)
        if quantity and _reaches(words, start, end, quantity):
            limits += [Mention("limit", limit, start, end, firm, quantity.value) for limit, firm in values]
    for quantity in stated:
        period = _period_at(words, quantity.end)
        for position in {quantity.end, quantity.end + 1, period[1] if period else quantity.end}:
            for end, values in _limit_phrases()["after"].at(words, position)[:1]:
                governs_next = any(limit.start == position and limit.firm for limit in limits)
                found = [Mention("limit", limit, position, end, firm, quantity.value) for limit, firm in values]
                limits += [replace(limit, firm=False) for limit in found] if governs_next else found
    return limits
