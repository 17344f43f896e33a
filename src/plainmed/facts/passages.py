"""Applies the rules to one source passage and its rewrite."""

import math
import re
from dataclasses import replace
from typing import NamedTuple

from rapidfuzz.distance import Indel

from plainmed.facts.claims import claims_of, read_claims
from plainmed.facts.comparison import Comparison
from plainmed.facts.findings import Change, Finding
from plainmed.facts.rules import apply_rules
from plainmed.facts.wording import harmonize, read_wording
from plainmed.text.glossary import Glossary
from plainmed.text.vocabulary import word_set

REMINDER = re.compile(r"(?<=[.!?] )(?:Remember|In short|The key point(?: is)?|The main point(?: is)?)[:,] ")
# A reminder may leave things out, but not these.
_NEVER_LEFT_OUT = ("condition", "certainty", "limit", "side", "negation", "unit")


def _compare(source: str, rewrite: str, glossary: Glossary, context: str, rewrite_context: str | None) -> Comparison:
    ours, theirs = harmonize(read_wording(source, context, glossary), read_wording(rewrite, context, glossary))
    heading = claims_of(context)
    their_heading = heading if rewrite_context in (None, context) else claims_of(rewrite_context or "")
    return Comparison(read_claims(ours), read_claims(theirs), heading, their_heading)


def _rewording(comparison: Comparison) -> float:
    grammar = word_set("function-words.txt")
    ours, theirs = (
        [
            stem
            for word, stem in zip(side.words, side.stems, strict=True)
            if word.key.isalnum() and word.key not in grammar
        ]
        for side in (comparison.source, comparison.rewrite)
    )
    return math.log1p(Indel.distance(ours, theirs))


class Differences(NamedTuple):
    findings: list[Finding]
    body: Comparison | None  # None for a copy

    @property
    def rewording(self) -> float:
        """How far the rewrite strays: the log of the content words added, lost or moved."""
        return 0.0 if self.body is None else _rewording(self.body)


def find_differences(
    source: str, rewrite: str, glossary: Glossary, context: str = "", rewrite_context: str | None = None
) -> Differences:
    """Everything that the rules find. The rewrite stands under the source's context unless it has its own."""
    reminder = None if REMINDER.search(source) else REMINDER.search(rewrite)
    body = _compare(source, rewrite[: reminder.start()] if reminder else rewrite, glossary, context, rewrite_context)
    findings = apply_rules(body)
    if reminder:
        for finding in apply_rules(_compare(source, rewrite[reminder.end() :], glossary, context, rewrite_context)):
            if finding.change not in (Change.DROPPED, Change.DOUBTFUL) or finding.kind in _NEVER_LEFT_OUT:
                start, end = finding.rewrite_span
                findings.append(replace(finding, rewrite_span=(start + reminder.end(), end + reminder.end())))
    return Differences(findings, body)
