"""Each negation, and what it covers."""

from plainmed.facts.claims import Claims
from plainmed.facts.comparison import Comparison
from plainmed.facts.cues import Mention
from plainmed.facts.findings import Change, Finding
from plainmed.facts.scope import Polarity

_DENIED_BY_FORM = ("un", "non", "ir", "in", "im", "dis")


def _can_deny(claims: Claims, other: Claims) -> bool:
    """Whether the claims hold anything that the other text's negation could be a rewording of."""
    if claims.firm("negation"):
        return True
    loose = claims.of("negation") + claims.firm("limit")
    loose += [mention for mention in claims.of("action") if mention.value == "stop"]
    loose += [
        m
        for m in claims.firm("action")
        if m.value == "continue" and any(a.value == "not stop" for a in other.of("action"))
    ]
    theirs = " ".join(["", *other.stems, ""])
    if any(f" {claims.said(mention)} " not in theirs for mention in loose):
        return True
    words = [word.key for word, stem in zip(claims.words, claims.stems, strict=True) if f" {stem} " not in theirs]
    roots = {word.removeprefix(prefix)[:4] for word in words for prefix in _DENIED_BY_FORM if word.startswith(prefix)}
    return any(word.startswith(("un", "non")) or word.endswith("less") for word in words) or any(
        word.key[:4] in roots for word in other.words if len(word.key) > 3
    )


def _polarities(claims: Claims) -> dict[str, dict[Polarity, int]]:
    """For each thing named, the word at which it first has each polarity."""
    verbs = {mention.start for mention in claims.of("action")}
    found: dict[str, dict[Polarity, int]] = {}
    for index in [*claims.concepts, *(mention.start for mention in claims.firm("drug"))]:
        if index not in verbs:
            found.setdefault(claims.stems[index], {}).setdefault(claims.polarity[index], index)
    return found


def _compare_scopes(comparison: Comparison) -> list[Finding]:
    source, rewrite = comparison.source, comparison.rewrite
    ours, theirs = _polarities(source), _polarities(rewrite)
    heading_denies = bool(comparison.context.firm("negation")) or any(
        mention.value == "stop" for mention in comparison.context.of("action")
    )
    findings: dict[tuple[Change, int], Finding] = {}
    for stem, before in ours.items():
        after = theirs.get(stem, {})
        if not after or before.keys() == after.keys() or Polarity.EITHER in before.keys() | after.keys():
            continue
        if heading_denies and not source.firm("negation"):
            continue
        new = next((polarity for polarity in after if polarity not in before), next(iter(after)))
        old = next((polarity for polarity in before if polarity not in after), next(iter(before)))
        here, there = (Mention("negation", "", index, index + 1) for index in (before[old], after[new]))
        if {old, new} == {Polarity.YES, Polarity.NO} and not before.keys() & after.keys():
            change = Change.MOVED
            denier, other = ("source", "rewrite") if old == Polarity.NO else ("rewrite", "source")
            message = f"In the {denier}, a negation covers {source.quote(here)}. In the {other}, none does."
        else:
            change, message = Change.DOUBTFUL, f"It is not clear that both texts affirm or deny {source.quote(here)}."
        findings.setdefault(
            (change, source.clauses[here.start]), comparison.finding("negation", change, message, here, there)
        )
    return list(findings.values())


def compare_negations(comparison: Comparison) -> list[Finding]:
    source, rewrite = comparison.source, comparison.rewrite
    moved_to_heading = comparison.rewrite_context is not comparison.context and _can_deny(
        comparison.rewrite_context, source
    )
    dropped = [] if moved_to_heading or _can_deny(rewrite, source) else source.firm("negation")[:1]
    added = [] if _can_deny(source, rewrite) or _can_deny(comparison.given, rewrite) else rewrite.firm("negation")[:1]
    return comparison.differences("negation", dropped, added) or _compare_scopes(comparison)
