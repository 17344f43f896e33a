"""A grammar for dosing lines. A line that it parses whole needs no model."""

import re
from dataclasses import dataclass, field
from functools import cache

from plainmed.facts.claims import find_mentions
from plainmed.facts.cues import DATA, Mention, spellings
from plainmed.facts.wording import Word
from plainmed.text.shorthand import write_out
from plainmed.text.units import unit_kind
from plainmed.text.vocabulary import read_table, word_set
from plainmed.text.words import PhraseIndex, capitalize, tokenize

_PURPOSE_WORDS = 7
_MARKS = (",", ".", "-", "(", ")", ":", "=")


@dataclass
class Dosing:
    """Each slot is filled once, so nothing can be tied to the wrong dose."""

    slots: dict[str, str] = field(default_factory=dict)

    def fill(self, slot: str, text: str) -> bool:
        return self.slots.setdefault(slot, text) == text

    def write(self) -> str:
        get = self.slots.get
        medicine, count, strength = get("medicine", ""), get("count", ""), get("strength", "")
        if medicine:
            dose = " ".join(filter(None, (medicine, strength, get("form")))) + (f", {count}" if count else "")
        else:
            dose = f"{count} ({strength})" if count and strength else count or strength
        text = " ".join(filter(None, (get("verb"), dose, get("route"))))
        if frequency := get("frequency"):
            text += (", " if frequency[0].isdigit() and not get("route") else " ") + frequency
        text = " ".join(filter(None, (text, *map(get, ("time", "food", "need", "purpose")))))
        text += "".join(
            f"{',' * (slot == 'directed' or 'purpose' in self.slots)} {self.slots[slot]}"
            for slot in ("duration", "directed")
            if slot in self.slots
        )
        text += f" ({self.slots['supply']})" if "supply" in self.slots else ""
        return text + "." + (f" {self.slots['maximum']}." if "maximum" in self.slots else "")


@cache
def _phrases() -> PhraseIndex[tuple[str, str]]:
    index: PhraseIndex[tuple[str, str]] = PhraseIndex()
    for row in read_table(DATA / "dosing.psv"):
        for phrase in spellings(row["phrases"]):
            index.add(phrase, (row["slot"], row["wording"]))
    return index


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.tokens = text, tokenize(text)
        self.words = [token.key for token in self.tokens]
        self.mentions = [m for m in find_mentions([Word(t.key, (t.start, t.end), 0) for t in self.tokens]) if m.firm]
        self.dosing = Dosing()

    def _spelled(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    def _mention(self, start: int, kind: str) -> Mention | None:
        return next((m for m in self.mentions if m.start == start and m.kind == kind), None)

    def _quantity(self, start: int, *kinds: str) -> tuple[str, int] | None:
        number = self._mention(start, "number")
        if number is None or unit_kind(number.unit) not in kinds:
            return None
        text, last = self._spelled(start, number.end), [m for m in self.mentions if m.end == number.end][-1]
        if self.words[start].isalpha() and number.end == start + 2 and number.value.isdigit():
            text = f"{number.value} {self._spelled(start + 1, number.end).lower()}"
        if unit_kind(number.unit) == "form" and last.value not in ("1", "0.5", "0.25"):
            text = re.sub(r"(tablet|capsule|puff|drop|spray|pill)$", r"\1s", text)
        is_total = self.words[number.end : number.end + 1] == ["total"]
        return text + " total" * is_total, number.end + is_total

    def _rate(self, start: int) -> tuple[str, int] | None:
        rates = [m for m in self.mentions if m.start == start and m.kind == "frequency"]
        if not rates or (
            rates[0].value.startswith("1 ") and self.words[start] not in ("1", "one", "once")
        ):  # "daily" may be split
            return None
        if self.words[start + 1 : start + 2] == ["other"]:
            return None
        if rates[0].value.startswith("every"):
            counts, unit = [rate.value.split()[1] for rate in rates], rates[0].value.split()[2]
            text = f"every {' to '.join(counts)} {unit}s"
        else:
            counts, period = [rate.value.split()[0] for rate in rates], rates[0].value.split(" ", 1)[1]
            text = f"once {period}" if counts == ["1"] else f"{' to '.join(counts)} times {period}"
        is_range = len(rates) == 1 or {"to", "-"} & set(self.words[start : rates[0].end])
        return (text, rates[0].end) if is_range else None

    def _purpose(self, start: int) -> tuple[str, int] | None:
        """Plain words after "for" or "as needed", up to the next slot."""
        first = start + (self.words[start] == "for")
        if first == start and (self.words[start - 1] != "needed" or self.words[start] not in word_set("symptoms.txt")):
            return None
        stated = {m.start for m in self.mentions if m.kind != "level"}
        end = first
        while end < len(self.words) and end not in stated and not _phrases().at(self.words, end):
            if not self.words[end].isalpha() or self.words[end] == "for":
                break
            end += 1
        grammar = word_set("function-words.txt")
        if not 0 < end - first <= _PURPOSE_WORDS or {self.words[first], self.words[end - 1]} & grammar:
            return None
        return f"for {self._spelled(first, end)}", end

    def _slot(self, start: int) -> tuple[str, str, int] | None:
        slots = self.dosing.slots
        if (drug := self._mention(start, "drug")) and not slots.keys() - {"verb"}:
            return "medicine", self._spelled(start, drug.end), drug.end
        if rate := self._rate(start):
            return "frequency", *rate
        for end, ((slot, wording), *_) in _phrases().at(self.words, start)[:1]:
            if slot == "maximum":
                amount = self._quantity(end + ("".join(self.words[end : end + 1]) in (":", "=")), "dose", "form", "")
                return (slot, f"{wording} {amount[0]}", amount[1]) if amount else None
            if slot == "limit":
                amount = self._quantity(end, "dose", "form", "")
                period = " ".join(self.words[amount[1] :]).removesuffix(" .") if amount else ""
                fits = amount and period in ("a day", "per day", "daily", "in 24 hours", "per 24 hours")
                return ("maximum", f"{wording} {amount[0]} {period}", len(self.words)) if amount and fits else None
            if slot == "form" and slots.keys() - {"verb"} == {"medicine"}:
                slots["medicine"] += " " + self._spelled(start, end)
                return "medicine", slots["medicine"], end
            if (slot == "verb" and start) or (slot == "form" and "medicine" not in slots):
                return None
            return slot, wording or (str if slot == "form" else str.lower)(self._spelled(start, end)), end
        if "frequency" not in slots and "time" not in slots:
            # In "500 mg 2 tablets", the strength may be one tablet's or the total.
            if (found := self._quantity(start, "form")) and ("strength" not in slots or "medicine" in slots):
                return "count", *found
            if found := self._quantity(start, "dose"):
                return "strength", *found
            if (
                (found := self._quantity(start, ""))
                and not slots.keys() - {"verb"}
                and self.words[found[1] : found[1] + 2] == ["by", "mouth"]
            ):
                return "count", *found
        if self.words[start] == "for" and (found := self._quantity(start + 1, "time")):
            return "duration", f"for {found[0]}", found[1]
        if (found := self._quantity(start, "time")) and found[1] == len(self.words) and found[0].endswith("days"):
            return "supply", *found  # a course or only the days supplied: the line does not say
        return ("purpose", *purpose) if (purpose := self._purpose(start)) else None

    def parse(self) -> Dosing | None:
        if re.search(r"\d [-–] \d", self.text):  # "Tylenol 3 - 4 tablets" is no range
            return None
        position = 0
        while position < len(self.words):
            if self.words[position] in _MARKS:
                position += 1
                continue
            found = self._slot(position)
            if found is None or "maximum" in self.dosing.slots or not self.dosing.fill(found[0], found[1]):
                return None
            position = found[2]
        filled = self.dosing.slots.keys()
        has_dose = filled & {"count", "strength"} and filled & {"route", "frequency", "time", "need", "duration"}
        return self.dosing if has_dose else None


def rewrite_dosing(text: str) -> str | None:
    """A dosing line, or steps joined by "then", in plain words. None unless every word of it is parsed."""
    steps = [_Parser(step).parse() for step in re.split(r"[,;.]? then ", write_out(text).text, flags=re.I)]
    texts = [step.write() for step in steps if step]
    if len(texts) < len(steps) or (len(steps) > 1 and any(step and "need" in step.slots for step in steps)):
        return None
    return capitalize(" Then ".join(texts))
