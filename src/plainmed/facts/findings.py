"""What a check found."""

from dataclasses import dataclass
from enum import StrEnum

from plainmed.text.words import Span


class Change(StrEnum):
    DROPPED = "dropped"
    ADDED = "added"
    CHANGED = "changed"
    MOVED = "moved"  # still there, but tied to something else
    DOUBTFUL = "doubtful"


@dataclass(frozen=True)
class Finding:
    kind: str
    change: Change
    message: str
    source_span: Span  # characters; where one text lacks the fact, the passage that should hold it
    rewrite_span: Span

    @property
    def rule(self) -> str:
        return f"{self.kind} {self.change}"


@dataclass(frozen=True)
class CheckResult:
    faithful: bool
    findings: tuple[Finding, ...]
