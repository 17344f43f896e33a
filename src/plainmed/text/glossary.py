"""Finds the hard terms in a sentence, each with the sense that the sentence supports."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from plainmed.text.entries import Entry, Use, ambiguous_entries, builtin_entries
from plainmed.text.medicines import find_medicines, full_name
from plainmed.text.units import units
from plainmed.text.vocabulary import word_set
from plainmed.text.words import PhraseIndex, Span, Token, is_in_link, keys, stem, tokenize, zipf

_PLURALS = (("is", "es"), ("us", "i"), ("um", "a"), ("a", "ae"), ("ex", "ices"), ("y", "ies"))
_TITLES = frozenset({"dr", "mr", "mrs", "ms", "miss", "prof", "nurse", "dear", "daughter", "son", "wife", "husband"})
_CHANGING_PREFIXES = frozenset({"non", "de", "un", "anti", "over", "under", "near", "pseudo", "semi", "sub"})
_EVERYDAY = 3.6  # an abbreviation whose lower case is this common matches in its own case only
_BEFORE_A_VALUE = ("less", "more", "than", "at", "least", "most", "of", "is", "above", "below", ":")
_RARE = 3.5
_EYES = frozenset({"OD", "OS"})
_PREFERENCE = (Use.SWAP, Use.NAME, Use.EXPLAIN, Use.HINT, Use.FAMILIAR)


@dataclass(frozen=True)
class Term:
    text: str
    span: Span
    meaning: str  # for ambiguous shorthand, its readings
    use: Use
    headword: str

    @property
    def is_rare(self) -> bool:
        is_abbreviation = len(self.headword) <= 5 and not self.headword.islower()
        return is_abbreviation or any(zipf(key) < _RARE for key in keys(self.text) if key.isalpha())

    @property
    def is_replaceable(self) -> bool:
        """Whether the model may put its meaning in its place."""
        return self.use in (Use.SWAP, Use.HINT, Use.EXPLAIN)

    @property
    def is_medical(self) -> bool:
        """Whether it is a name worth explaining where it stays, and not just a formal word."""
        if self.use == Use.HINT and self.text.lower() != self.headword.lower():
            return False  # another form of the word may have another sense: "overloaded", "orals"
        if self.use in (Use.SWAP, Use.HINT):
            is_name = keys(self.text)[0] not in word_set("function-words.txt") or self.text.isupper()
            return is_name and self.is_rare and not self.headword.endswith(("ly", "ed", "ing", "ate", "ize", "inue"))
        return self.use in (Use.EXPLAIN, Use.NAME)

    def is_conveyed_by(self, text: str) -> bool:
        """Whether a text holds most of the meaning's words."""
        meaning = {
            stem(key) for key in keys(self.meaning) if key.isalpha() and key not in word_set("function-words.txt")
        }
        return 3 * len(meaning & set(map(stem, keys(text)))) >= 2 * len(meaning) > 0


def _plural_forms(word: str) -> list[str]:
    regular = word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")
    latin = [word.removesuffix(one) + many for one, many in _PLURALS if word.endswith(one) and len(word) > 4]
    return [regular, *latin]


def _index(entries: Iterable[Entry]) -> PhraseIndex[tuple[Entry, bool]]:
    """Each entry under its own spelling and, marked as such, its plurals."""
    index: PhraseIndex[tuple[Entry, bool]] = PhraseIndex()
    for entry in entries:
        *head, last = keys(entry.term) or ("",)
        index.add((*head, last), (entry, False))
        for plural in _plural_forms(last):
            if plural not in word_set("function-words.txt"):  # "its" is no plural of IT
                index.add((*head, plural), (entry, True))
    return index


@cache
def _builtin() -> PhraseIndex[tuple[Entry, bool]]:
    return _index(builtin_entries())


@cache
def _ambiguous() -> PhraseIndex[tuple[Entry, bool]]:
    return _index(ambiguous_entries())


class _Sentence:
    """What look-up needs to know about the words around a term."""

    def __init__(self, text: str, context: str) -> None:
        self.text, self.context = text, context
        self.unsettled: frozenset[str] = frozenset()
        self.tokens = tokenize(text)
        self.words = [token.key for token in self.tokens]
        self.medicines = {index for span in find_medicines(self.words) for index in range(*span)}
        self.shouted = len(re.findall(r"\b[A-Z]{5,}\b", text)) > len(re.findall(r"\b[A-Za-z][a-z]{2,}\b", text))

    def span(self, start: int, end: int) -> Span:
        return self.tokens[start].start, self.tokens[end - 1].end

    def spelled(self, start: int, end: int) -> str:
        return self.text[slice(*self.span(start, end))]

    def is_unit_or_name(self, start: int, end: int) -> bool:
        before = [word for word in self.words[max(0, start - 3) : start] if word not in (".", "-")] or [""]
        follows_number = before[-1][-1:].isdigit() or (before[-1] == "/" and not self.tokens[start].text.istitle())
        is_unit = follows_number and any(stop >= end for stop, _ in units().at(self.words, start))
        first, following = self.tokens[start], "".join(token.text for token in self.tokens[end : end + 1])
        is_full_name = start > 0 and following.istitle() and any(word.islower() for word in self.text.split())
        is_name = first.text.istitle() and end == start + 1 and (before[-1] in _TITLES or is_full_name)
        is_suffix = (
            start > 1 and self.words[start - 1] == "-" and self.text[first.start - 2 : first.start - 1].isdigit()
        )
        return is_unit or is_name or (is_suffix and first.text.isupper()) or self.is_prefixed(start)

    def is_prefixed(self, start: int) -> bool:
        """As in "de-escalate", which the meaning of "escalate" would turn round."""
        return start > 1 and self.words[start - 1] == "-" and self.words[start - 2] in _CHANGING_PREFIXES

    def case_fits(self, entry: Entry, spelled: str) -> bool:
        if entry.term.islower():
            return len(entry.term) > 3 or self.shouted or not spelled.isupper()
        if " " in entry.term or (entry.term.istitle() and len(entry.term) > 4):
            return True
        everyday = zipf(spelled.lower()) >= _EVERYDAY
        if spelled == entry.term + "S" and not self.shouted:  # CTS is not the plural of CT
            return False
        if spelled.startswith(entry.term):
            return not (self.shouted and zipf(spelled.lower()) >= _EVERYDAY + 1)
        return (
            not everyday
            and not (spelled.istitle() and entry.term.isupper() and len(spelled) < 4)
            and (len(entry.term) > 2 or entry.use == Use.AMBIGUOUS)
        )

    def has_cue(self, entry: Entry, start: int, end: int) -> bool:
        # A heading may choose between a term's senses, but only the sentence settles ambiguous shorthand.
        around = self.text if entry.use == Use.AMBIGUOUS else f"{self.text} {self.context}"
        stems = f" {' '.join(map(stem, keys(around)))} "
        following = [word for word in self.words[end : end + 4] if word not in _BEFORE_A_VALUE]
        beside = {start - 1, end, end + (self.words[end : end + 1] in (["the"], ["your"], ["his"], ["her"]))}
        beside |= {start - 2} if self.words[start - 1] in ("was", "is", "were") else set()
        # After a medicine, "CR 1.8" is a lab value and "CR 30 mg" a form.
        is_value = re.match(
            r" (?:at )?\d[\d.]*+(?! ?(?:mg|mcg|meq|tab|cap|-))", self.text[self.tokens[end - 1].end :], re.I
        )
        special = {
            "<medicine>": bool(beside & self.medicines) and not is_value,
            "<number>": "".join(following[:1])[:1].isdigit(),
        }

        def holds(cue: str) -> bool:
            return special.get(cue, f" {' '.join(map(stem, keys(cue)))} " in stems)

        needed, barred = [cue for cue in entry.when if cue[0] != "!"], [cue[1:] for cue in entry.when if cue[0] == "!"]
        return (not needed or any(map(holds, needed))) and not any(map(holds, barred))


class Glossary:
    """The package's glossary, under an optional one of the user's own."""

    def __init__(self, own: Sequence[Entry] = ()) -> None:
        self._own = _index(own)

    def find(self, text: str, context: str = "") -> list[Term]:
        """The longest terms, left to right."""
        sentence = _Sentence(text, context)
        terms = self._terms(sentence)
        # With only one of a pair written out, that side would seem to be the only one.
        if any(term.use == Use.AMBIGUOUS and term.headword in _EYES for term in terms):
            sentence.unsettled = _EYES
            return self._terms(sentence)
        return terms

    def _terms(self, sentence: _Sentence) -> list[Term]:
        text, terms, start = sentence.text, [], 0
        while start < len(sentence.tokens):
            end, term = self._term_at(sentence, start)
            terms += [term] if term and not is_in_link(text, term.span[0]) else []
            start = end
        return terms

    def _term_at(self, sentence: _Sentence, start: int) -> tuple[int, Term | None]:
        sources = (_ambiguous(), self._own, _builtin())
        found = [
            (end, rank, rows) for rank, index in enumerate(sources) for end, rows in index.at(sentence.words, start)
        ]
        for end, rank, rows in sorted(found, key=lambda item: (-item[0], item[1])):
            spelled = sentence.spelled(start, end)
            in_medicine = [index in sentence.medicines for index in range(start, end)]
            may_name_medicine = sources[rank] is self._own or (rank == 0 and full_name(spelled.lower()))
            if sentence.is_unit_or_name(start, end) or (all(in_medicine) and not may_name_medicine):
                continue
            rows = [row for row in rows if sentence.case_fits(row[0], spelled)]
            rows = [row for row in rows if not row[1]] or rows
            if rows and (term := self._choose(rows, sentence, start, end, keeps_name=any(in_medicine))):
                return end, term
        token = sentence.tokens[start]
        if start in sentence.medicines and not token.text[1:].islower() and (name := full_name(token.key)):
            return start + 1, Term(token.text, (token.start, token.end), name, Use.EXPLAIN, token.text)
        return start + 1, None if sentence.is_prefixed(start) else self._verb_form(token)

    @staticmethod
    def _choose(
        rows: list[tuple[Entry, bool]], sentence: _Sentence, start: int, end: int, *, keeps_name: bool
    ) -> Term | None:
        spelled, span = sentence.spelled(start, end), sentence.span(start, end)
        cued = [row for row in rows if row[0].when and sentence.has_cue(row[0], start, end)]
        first, is_plural = rows[0]
        if first.use == Use.AMBIGUOUS:
            if len(cued) == 1 and first.term not in sentence.unsettled:
                return Term(
                    spelled, span, cued[0][0].meaning, Use.EXPLAIN if is_plural or keeps_name else Use.SWAP, first.term
                )
            return Term(spelled, span, "; ".join(entry.meaning for entry, _ in rows), Use.AMBIGUOUS, first.term)
        senses = cued or [row for row in rows if not row[0].when]
        if not senses or len({entry.meaning for entry, _ in cued}) > 1:
            return None
        entry, is_plural = min(senses, key=lambda row: _PREFERENCE.index(row[0].use))
        cannot_swap = keeps_name or (is_plural and not entry.plural)
        use = Use.EXPLAIN if entry.use == Use.SWAP and cannot_swap else entry.use
        return Term(spelled, span, entry.plural if is_plural and entry.plural else entry.meaning, use, entry.term)

    def _verb_form(self, token: Token) -> Term | None:
        """An -ed or -ing form of a listed word. Its meaning is not inflected, so it is never swapped."""
        base = re.sub(r"(?<=\w{4})(?:ed|ing)$", "", token.key)
        if base == token.key or zipf(token.key) >= _EVERYDAY:
            return None
        for index in (self._own, _builtin()):
            for _, rows in index.at([base + "e"], 0) + index.at([base], 0):
                for entry, is_plural in rows:
                    if entry.term.islower() and not entry.when and not is_plural:
                        use = Use.HINT if entry.use == Use.SWAP else entry.use
                        return Term(token.text, (token.start, token.end), entry.meaning, use, entry.term)
        return None
