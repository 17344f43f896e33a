"""A source passage and its rewrite, side by side, with what else the rewrite may draw on."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from plainmed.facts.claims import Claims, claims_of
from plainmed.facts.cues import Mention
from plainmed.facts.findings import Change, Finding
from plainmed.text.entries import Use


@dataclass(frozen=True)
class Comparison:
    source: Claims
    rewrite: Claims
    context: Claims  # what the source stands under
    rewrite_context: Claims

    @cached_property
    def given(self) -> Claims:
        """The source's context and its terms with their meanings."""
        terms = [term for term in self.source.wording.terms if term.use != Use.AMBIGUOUS]
        return claims_of(" ; ".join([self.context.wording.text, *(f"{t.text} ; {t.meaning}" for t in terms)]))

    def finding(self, kind: str, change: Change, message: str, ours: Mention | None, theirs: Mention | None) -> Finding:
        return Finding(kind, change, message, self.source.span(ours), self.rewrite.span(theirs))

    def first_unhedged(
        self, indexes: Iterable[int], among: Sequence[int], hedged: Container[int]
    ) -> tuple[Mention, Mention] | None:
        """The first of the source's words that the rewrite has `among` its own, but in no `hedged` sentence."""
        for index in sorted(indexes):
            places = [place for place in among if self.rewrite.stems[place] == self.source.stems[index]]
            if places and all(self.rewrite.words[place].sentence not in hedged for place in places):
                return Mention("", "", index, index + 1), Mention("", "", places[0], places[0] + 1)
        return None

    def differences(self, kind: str, dropped: list[Mention], added: list[Mention]) -> list[Finding]:
        """Findings for facts of one kind. One that went and one that came make a change."""
        source, rewrite = self.source, self.rewrite
        findings = []
        for ours, theirs in zip(dropped, added, strict=False):
            message = f"The source says {source.quote(ours)}. The rewrite says {rewrite.quote(theirs)}."
            findings.append(self.finding(kind, Change.CHANGED, message, ours, theirs))
        for ours in dropped[len(added) :]:
            message = f"The source says {source.quote(ours)}. The rewrite leaves that out."
            findings.append(self.finding(kind, Change.DROPPED, message, ours, None))
        for theirs in added[len(dropped) :]:
            message = f"The rewrite says {rewrite.quote(theirs)}. The source does not."
            findings.append(self.finding(kind, Change.ADDED, message, None, theirs))
        return findings
