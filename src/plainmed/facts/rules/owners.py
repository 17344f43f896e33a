"""Each dose, side and action stays with the thing that it belongs to."""

import re
from collections import defaultdict
from itertools import combinations

from plainmed.facts.claims import Claims
from plainmed.facts.comparison import Comparison
from plainmed.facts.cues import Mention
from plainmed.facts.findings import Change, Finding
from plainmed.text.vocabulary import word_set

_OWNED = ("number", "frequency", "route", "time", "side")
_AFTER_THAN = re.compile(r"\bthan (?:on |in )?(?:the |your |his |her )?(left|right)\b", re.I)
_PAIRED_WITH_THINGS = (*_OWNED, "action", "level", "order", "certainty")


def _identity(mention: Mention) -> tuple[str, str]:
    return mention.kind, mention.value


def _nearest(claims: Claims, mention: Mention, candidates: list[Mention]) -> Mention | None:
    """In its own clause if there is one; else the last one before it; else the next."""
    clause = claims.clauses[mention.start]
    inside = [candidate for candidate in candidates if claims.clauses[candidate.start] == clause]
    before = [candidate for candidate in inside or candidates if candidate.start < mention.start]
    after = [candidate for candidate in inside or candidates if candidate.start > mention.start]
    leads = after and [word.key for word in claims.words[mention.end : after[0].start]] == ["of"]
    opens = (
        after
        and not inside
        and before
        and (
            claims.words[before[-1].start].sentence
            < claims.words[mention.start].sentence
            == claims.words[after[0].start].sentence
        )
    )
    if after and (leads or opens or not before):
        return after[0]
    return before[-1] if before else None


def _medicine_links(claims: Claims) -> dict[tuple[tuple[str, str], str], tuple[Mention, Mention]]:
    drugs = claims.firm("drug")
    links = {}
    for mention in claims.mentions:
        if mention.firm and mention.kind in _OWNED and (drug := _nearest(claims, mention, drugs)):
            links[_identity(mention), drug.value] = (mention, drug)
    actions = [
        m for m in claims.of("action") if m.firm or (m.value == "stop" and claims.said(m) in ("take", "use", "give"))
    ]
    for drug in drugs:
        sentence = claims.words[drug.start].sentence
        if action := _nearest(claims, drug, [m for m in actions if claims.words[m.start].sentence == sentence]):
            links[_identity(action), drug.value] = (action, drug)
    return links


def _compare_medicines(comparison: Comparison) -> list[Finding]:
    source, rewrite = comparison.source, comparison.rewrite
    names = {drug.value for drug in source.firm("drug")} & {drug.value for drug in rewrite.firm("drug")}
    if len(names) < 2:
        return []
    ours, theirs = _medicine_links(source), _medicine_links(rewrite)
    findings = []
    for (fact, name), (mention, drug) in ours.items():
        others = [link for key, link in theirs.items() if key[0] == fact and key not in ours]
        rivals = [link for key, link in theirs.items() if key[1] == name and key[0][0] == fact[0] and key not in ours]
        if (fact, name) in theirs and not (
            others and mention.unit and any(key[1] == others[0][1].value and key[0][0] == "number" for key in ours)
        ):
            continue
        if others or rivals:
            moved, owner = (others or rivals)[0]
            message = (
                f"In the source, {source.quote(mention)} goes with {source.quote(drug)}. "
                f"In the rewrite, {rewrite.quote(moved)} goes with {rewrite.quote(owner)}."
            )
            change = Change.CHANGED if others and rivals and (fact, name) not in theirs else Change.MOVED
            findings.append(comparison.finding("swapped", change, message, mention, moved))
    return findings


def _neighbours(claims: Claims) -> dict[tuple[str, str], dict[str, tuple[Mention, Mention]]]:
    """For each thing named and each kind of fact, the facts that share a clause with it."""
    things = (
        [Mention("", claims.stems[index], index, index + 1) for index in claims.concepts]
        + claims.firm("number")
        + claims.firm("level")
    )
    found: dict[tuple[str, str], dict[str, tuple[Mention, Mention]]] = defaultdict(dict)
    for fact in claims.mentions:
        if fact.firm and fact.kind in _PAIRED_WITH_THINGS:
            for thing in things:
                if claims.clauses[thing.start] == claims.clauses[fact.start] and thing.kind != fact.kind:
                    found[thing.value, fact.kind][fact.value] = (thing, fact)
    for side in claims.firm("side"):
        following = range(side.end, min(side.end + 3, len(claims.words)))
        parts = word_set("paired-parts.txt") - {"upper", "lower", "side", "sided"}
        if (part := next((index for index in following if claims.words[index].key in parts), None)) is not None:
            found[claims.stems[part], "own side"][side.value] = (Mention("", "", part, part + 1), side)
    return found


def _compare_neighbours(comparison: Comparison) -> list[Finding]:
    source, rewrite = comparison.source, comparison.rewrite
    ours, theirs = _neighbours(source), _neighbours(rewrite)
    moves: dict[tuple[str, str, str], tuple[Mention, Mention, Mention]] = {}
    for key, before in ours.items():
        if (after := theirs.get(key)) and not before.keys() & after.keys():
            (thing, fact), (_, moved) = next(iter(before.values())), next(iter(after.values()))
            if any(_identity(mention) == _identity(moved) for mention in source.mentions):
                moves.setdefault((key[1], fact.value, moved.value), (thing, fact, moved))
    findings = []
    for (kind, old, new), (thing, fact, moved) in moves.items():
        message = (
            f"In the source, {source.quote(thing)} goes with {source.quote(fact)}. "
            f"In the rewrite, it goes with {rewrite.quote(moved)}."
        )
        is_exchange = kind == "own side" or (kind, new, old) in moves
        findings.append(
            comparison.finding("swapped", Change.CHANGED if is_exchange else Change.MOVED, message, fact, moved)
        )
    return findings


def _compare_order(comparison: Comparison) -> list[Finding]:
    """Two amounts in one unit that trade places, as in "from 20 mg to 40 mg"."""
    source, rewrite = comparison.source, comparison.rewrite
    ours, theirs = ({m.value: m for m in reversed(claims.firm("number"))} for claims in (source, rewrite))
    for first, second in combinations([mention for mention in ours.values() if mention.value in theirs], 2):
        if first.unit == second.unit and (first.start < second.start) != (
            theirs[first.value].start < theirs[second.value].start
        ):
            pairs = ((source, first), (source, second), (rewrite, theirs[second.value]), (rewrite, theirs[first.value]))
            leads = [claims.words[max(0, mention.start - 1)].key for claims, mention in pairs]
            is_exchange = leads[:2] == leads[2:] and "to" in leads and leads[0] != leads[1]
            message = f"{source.quote(second)} and {source.quote(first)} have traded places."
            change = Change.CHANGED if is_exchange else Change.DOUBTFUL
            return [comparison.finding("swapped", change, message, first, theirs[first.value])]
    return []


def _compare_greater_sides(comparison: Comparison) -> list[Finding]:
    """Worse on the left than the right is not worse on the right than the left."""
    ours, theirs = (_AFTER_THAN.search(claims.wording.text) for claims in (comparison.source, comparison.rewrite))
    if not ours or not theirs or ours[1].lower() == theirs[1].lower():
        return []
    message = f'The source says "{ours[0]}". The rewrite says "{theirs[0]}".'
    return [Finding("side", Change.CHANGED, message, ours.span(), theirs.span())]


def _compare_pairs(comparison: Comparison) -> list[Finding]:
    """Both legs are not both sides of one leg."""
    found = re.search(r"both sides of (?:the|your|his|her) (?:\w+ )??(\w+)\b", comparison.rewrite.wording.text, re.I)
    if not found or "sides" in comparison.source.wording.text.lower():
        return []
    if found[1].lower() not in word_set("paired-parts.txt") - {"chest", "face", "neck", "groin", "lower", "upper"}:
        return []
    message = f'The source speaks of the left and the right one. The rewrite says "{found[0]}".'
    return [Finding("side", Change.CHANGED, message, comparison.source.span(), found.span())]


def compare_owners(comparison: Comparison) -> list[Finding]:
    found = _compare_medicines(comparison) or _compare_neighbours(comparison) or _compare_order(comparison)
    return found + _compare_pairs(comparison) + _compare_greater_sides(comparison)
