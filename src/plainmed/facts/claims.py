"""Everything that one passage claims."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from plainmed.facts.cues import GRAMMAR, Mention, find_cues
from plainmed.facts.quantities import find_limits, find_quantities
from plainmed.facts.scope import Polarity, number_clauses, polarities
from plainmed.facts.wording import Word, Wording
from plainmed.text.entries import Use
from plainmed.text.medicines import canonical_name, find_medicines
from plainmed.text.shorthand import write_out
from plainmed.text.vocabulary import word_set
from plainmed.text.words import Span, keys, stem

_NEGATED_LIMIT = {"more than": "at most", "less than": "at least", "at most": "more than", "at least": "less than"}


@dataclass(frozen=True)
class Claims:
    wording: Wording
    mentions: list[Mention]
    clauses: list[int]  # for each word
    polarity: list[Polarity]

    @property
    def words(self) -> list[Word]:
        return self.wording.words

    @cached_property
    def stems(self) -> list[str]:
        return [stem(word.key) for word in self.words]

    @cached_property
    def concepts(self) -> list[int]:
        """The words that carry meaning and that no mention accounts for."""
        stated = {index for mention in self.mentions if mention.firm for index in range(mention.start, mention.end)}
        grammar = word_set("function-words.txt")
        return [
            index
            for index, word in enumerate(self.words)
            if index not in stated and word.key not in grammar and (word.key[0].isalpha() or not word.key.isascii())
            if word.key not in "“”‘’–—•"
        ]

    def of(self, kind: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.kind == kind]

    def firm(self, kind: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.kind == kind and mention.firm]

    def said(self, mention: Mention) -> str:
        return " ".join(self.stems[mention.start : mention.end])

    def span(self, mention: Mention | None = None) -> Span:
        """Where a mention stands in the text as given; without one, the whole passage."""
        if mention is None:
            return 0, len(self.wording.text)
        return self.words[mention.start].span[0], self.words[mention.end - 1].span[1]

    def quote(self, mention: Mention) -> str:
        return '"' + self.wording.text[slice(*self.span(mention))].strip() + '"'


def _bounds(limits: list[Mention], polarity: list[Polarity]) -> list[Mention]:
    """ "Do not take more than 4" also says "at most 4"."""
    negated = [m for m in limits if m.value in _NEGATED_LIMIT and polarity[m.start] != Polarity.YES]
    return [replace(limit, value=_NEGATED_LIMIT[limit.value], firm=False) for limit in negated]


def _negated_actions(mentions: list[Mention], polarity: list[Polarity]) -> list[Mention]:
    """ "Do not take" says stop, and "do not stop" says continue."""
    result = []
    for mention in mentions:
        if mention.kind == "action" and polarity[mention.start] == Polarity.NO:
            if implied := {"take": "stop", "stop": "continue", "start": "stop", "restart": "stop"}.get(mention.value):
                result.append(replace(mention, value=implied, firm=False))
            mention = replace(mention, value=f"not {mention.value}")
        result.append(mention)
    return result


def find_mentions(words: list[Word]) -> list[Mention]:
    names = [word.key for word in words]
    drugs = [Mention("drug", canonical_name(names[start:end]), start, end) for start, end in find_medicines(names)]

    def without(mentions: list[Mention]) -> list[str]:
        taken = {index for mention in mentions if mention.firm for index in range(mention.start, mention.end)}
        return ["\0" if index in taken else name for index, name in enumerate(names)]

    quantities = find_quantities(without(drugs), [word.glued for word in words])
    limits = find_limits(names, quantities)
    cues = find_cues(without(drugs + quantities + limits))
    sides = {m.value: m for m in cues if m.kind == "side" and m.firm}
    if {"left", "right"} <= sides.keys():
        cues.append(replace(sides["left"], value="both", firm=False))
    for start in [m for m in cues if (m.kind, m.value, m.firm) == ("action", "start", True)]:
        if "again" in takewhile(lambda name: name not in GRAMMAR["clause break"] | {"."}, names[start.end :]):
            cues.remove(start)
            cues += [replace(start, value="restart"), replace(start, firm=False)]
    # "Hold" has many uses. Beside a medicine it is an order, unless a place follows: "hold it under the tongue".
    for hold in [m for m in cues if names[m.start] in ("hold", "held", "holding") and m.value == "stop"]:
        if GRAMMAR["place"].intersection(names[hold.end : hold.end + 6]):
            cues.remove(hold)
        elif any(-3 <= hold.start - drug.end <= 3 or 0 < drug.start - hold.start <= 3 for drug in drugs):
            cues.append(replace(hold, firm=True))
    return sorted(dict.fromkeys(drugs + quantities + limits + cues), key=lambda mention: mention.start)


def _is_phrasing(mention: Mention, wording: Wording) -> bool:
    """Most cues in a glossary meaning are only its phrasing, which a rewrite need not copy."""
    word = wording.words[mention.start]
    if not word.is_meaning:
        return False
    term = wording.terms[word.term]
    if mention.kind == "side":
        return (
            term.use != Use.SWAP and not term.text.isupper() and not term.headword.startswith(("bilat", mention.value))
        )
    opens_meaning = mention.start == 0 or wording.words[mention.start - 1].term != word.term
    return term.use != Use.SWAP and not (mention.kind in ("negation", "route", "action") and opens_meaning)


def read_claims(wording: Wording) -> Claims:
    words = wording.words
    mentions, clauses = find_mentions(words), number_clauses(words)
    polarity = polarities(words, clauses, mentions)
    mentions = [replace(mention, firm=False) if _is_phrasing(mention, wording) else mention for mention in mentions]
    limits = [mention for mention in mentions if mention.kind == "limit"]
    return Claims(wording, _negated_actions(mentions, polarity) + _bounds(limits, polarity), clauses, polarity)


def claims_of(text: str) -> Claims:
    """The claims of a heading or a meaning, with no glossary."""
    words = [Word(key, (0, len(text)), 0) for key in keys(write_out(text).text)]
    return read_claims(Wording(text, words, []))
