"""Numbers, with their units and limits."""

from collections import Counter
from dataclasses import replace

from plainmed.facts.claims import Claims
from plainmed.facts.comparison import Comparison
from plainmed.facts.cues import Mention
from plainmed.facts.findings import Change, Finding
from plainmed.facts.scope import Polarity
from plainmed.text.units import unit_kind

_SAME_DIRECTION = {"more than": "at least", "at least": "more than", "less than": "at most", "at most": "less than"}
_NAMES = {"more than": "lower limit", "at least": "lower limit", "less than": "upper limit", "at most": "upper limit"}


def _numbers_in(claims: Claims) -> set[str]:
    return {mention.value for mention in claims.of("number")}


def _missing(claims: Claims, available: set[str]) -> list[Mention]:
    return list(
        {mention.value: mention for mention in claims.firm("number") if mention.value not in available}.values()
    )


def _compare_units(comparison: Comparison) -> list[Finding]:
    source, rewrite = comparison.source, comparison.rewrite
    findings = []
    for value in dict.fromkeys(mention.value for mention in source.firm("number")):
        ours = {mention.unit: mention for mention in source.of("number") if mention.value == value}
        theirs = {mention.unit: mention for mention in rewrite.of("number") if mention.value == value}
        if not theirs:
            continue
        lost = [mention for unit, mention in ours.items() if unit and unit not in theirs and mention.firm]
        new = [mention for unit, mention in theirs.items() if unit and unit not in ours and mention.firm]
        found = comparison.differences("unit", lost, new)
        is_dose = any(unit_kind(mention.unit) == "dose" for mention in lost + new)
        # "Day 3" for "3 days" may be fair, and so may "101 degrees" for "101". A dose never gains or loses its unit.
        findings += [f if is_dose or f.change == Change.CHANGED else replace(f, change=Change.DOUBTFUL) for f in found]
    return findings


def _compare_counts(comparison: Comparison) -> list[Finding]:
    """A number that stood twice and stands once, or the reverse."""
    source, rewrite = comparison.source, comparison.rewrite
    ours, theirs = (Counter(mention.value for mention in claims.firm("number")) for claims in (source, rewrite))
    findings = []
    for value, mention in {mention.value: mention for mention in source.firm("number")}.items():
        if theirs[value] not in (0, ours[value]):
            message = f"The source has {source.quote(mention)} {ours[value]} time(s), the rewrite {theirs[value]}."
            findings.append(comparison.finding("number", Change.DOUBTFUL, message, mention, None))
    return findings


def compare_numbers(comparison: Comparison) -> list[Finding]:
    source, rewrite = comparison.source, comparison.rewrite
    dropped = _missing(
        source, _numbers_in(rewrite) | _numbers_in(comparison.rewrite_context) - _numbers_in(comparison.context)
    )
    added = _missing(rewrite, _numbers_in(source) | _numbers_in(comparison.given))
    # "The two tests" and "one day" count things that the source lists without counting.
    counting = [m for m in added if rewrite.words[m.start].key.isalpha() and unit_kind(m.unit) not in ("dose", "form")]
    counting = [] if dropped else counting
    findings = comparison.differences("number", dropped, [mention for mention in added if mention not in counting])
    findings += [replace(f, change=Change.DOUBTFUL) for f in comparison.differences("number", [], counting)]
    return findings + _compare_units(comparison) + _compare_counts(comparison)


def _with_number(claims: Claims, limit: Mention) -> Mention:
    """The limit's words together with the quantity that it bounds."""
    quantities = [m for m in claims.mentions if m.value == limit.unit and m.kind in ("number", "frequency")]
    nearest = min(quantities, key=lambda mention: abs(mention.start - limit.start))
    return replace(limit, start=min(limit.start, nearest.start), end=max(limit.end, nearest.end))


def _unmet_limits(claims: Claims, other: Claims) -> list[Mention]:
    own_words = set(claims.stems)  # a loose word that both texts hold is doing another job
    stated = {
        (m.value, m.unit)
        for m in other.of("limit")
        if m.firm
        or other.words[m.start].is_meaning
        or other.polarity[m.start] != Polarity.YES
        or other.stems[m.start] not in own_words
    }
    firm = {(limit.value, limit.unit) for limit in other.firm("limit")}
    bounded = {mention.value for mention in other.mentions if mention.kind in ("number", "frequency")}
    unmet = []
    for limit in claims.firm("limit"):
        readings = {(found.value, found.unit) for found in claims.of("limit") if found.start == limit.start}
        if limit.unit in bounded and (limit.value, limit.unit) not in stated and not readings & firm:
            unmet.append(_with_number(claims, limit))
    return unmet


def compare_limits(comparison: Comparison) -> list[Finding]:
    source, rewrite = comparison.source, comparison.rewrite
    dropped, added = _unmet_limits(source, rewrite), _unmet_limits(rewrite, source)
    findings = []
    for ours in dropped:
        theirs = next((limit for limit in added if limit.unit == ours.unit), None)
        if theirs is None:
            missing = f"has no {_NAMES[ours.value]}" if ours.value in _NAMES else "gives it as exact"
            message = f"The source says {source.quote(ours)}. The rewrite {missing}."
            change = Change.DROPPED if ours.value in _NAMES else Change.DOUBTFUL
            findings.append(comparison.finding("limit", change, message, ours, None))
            continue
        added.remove(theirs)
        (finding,) = comparison.differences("limit", [ours], [theirs])
        findings.append(
            replace(finding, change=Change.MOVED) if _SAME_DIRECTION.get(ours.value) == theirs.value else finding
        )
    for theirs in added:
        (finding,) = comparison.differences("limit", [], [theirs])
        findings.append(finding if theirs.value in _NAMES else replace(finding, change=Change.DOUBTFUL))
    return findings
