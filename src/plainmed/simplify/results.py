"""What a simplification returns."""

from dataclasses import dataclass
from enum import StrEnum

from plainmed.facts.findings import Finding
from plainmed.text.document import Role
from plainmed.text.glossary import Term


class Status(StrEnum):
    REWRITTEN = "rewritten"  # by the model or from a dosing line's parse, and checked
    EXPLAINED = "explained"  # the fallback: the source's own words, with shorthand and terms made plain
    UNCHANGED = "unchanged"
    EDITED = "edited"  # by a person, on the web page


@dataclass(frozen=True)
class SegmentResult:
    source: str
    text: str
    status: Status
    terms: tuple[Term, ...]  # spans are in `source`
    findings: tuple[Finding, ...]  # what a reader should look at: unresolved shorthand, another language
    rejected: tuple[str, ...]  # if it fell back, the kinds of error in the model's tries
    role: Role
    context: tuple[str, ...]
    line: int


@dataclass(frozen=True)
class Result:
    text: str
    segments: tuple[SegmentResult, ...]
