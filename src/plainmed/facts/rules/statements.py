"""Medicines, routes, sides, frequencies, actions, conditions and hedges: stated in both texts, or in neither."""

from collections.abc import Sequence

from plainmed.facts.claims import Claims
from plainmed.facts.comparison import Comparison
from plainmed.facts.cues import Mention
from plainmed.facts.findings import Finding

_KINDS = (
    "drug",
    "side",
    "route",
    "frequency",
    "regularity",
    "time",
    "order",
    "action",
    "condition",
    "certainty",
    "amount",
    "level",
)


def unmet(kind: str, claims: Claims, other: Claims, also: Sequence[Mention] = ()) -> list[Mention]:
    """The firm mentions that nothing in the other text states, one for each value."""
    # A loose word that both texts hold is doing another job, and cannot stand in for a missing one.
    stating = {index for mention in claims.firm(kind) for index in range(mention.start, mention.end)}
    own_words = {claims.said(mention) for mention in claims.of(kind) if mention.start not in stating}
    missing: dict[str, Mention] = {}
    for mention in claims.firm(kind):
        met = any(
            found.value == mention.value
            and (found.firm or other.said(found) == claims.said(mention) or other.said(found) not in own_words)
            for found in other.of(kind)
        )
        if not met and not any((found.kind, found.value) == (kind, mention.value) for found in also):
            missing.setdefault(mention.value, mention)
    return list(missing.values())


def compare_statements(comparison: Comparison) -> list[Finding]:
    source, rewrite = comparison.source, comparison.rewrite
    moved_to_heading = [] if comparison.rewrite_context is comparison.context else comparison.rewrite_context.mentions
    findings = []
    for kind in _KINDS:
        dropped = unmet(kind, source, rewrite, moved_to_heading)
        added = unmet(kind, rewrite, source, comparison.given.mentions)
        if {mention.value for mention in added} == {"left", "right"} and any(
            m.value == "both" for m in source.of(kind)
        ):
            added = []  # both sides, named one by one
        findings += comparison.differences(kind, dropped, added)
    return findings
