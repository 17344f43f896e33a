"""Weighs the rules' findings with the learned verifier's score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol

from plainmed.facts.findings import Change, Finding
from plainmed.facts.passages import Differences, find_differences
from plainmed.facts.verifier_input import verifier_input
from plainmed.text.edits import edited
from plainmed.text.entries import Use
from plainmed.text.glossary import Glossary
from plainmed.text.shorthand import write_out
from plainmed.text.words import keys


class Strictness(StrEnum):
    CHECK = "check"  # someone else's rewrite, where a false alarm costs a reader's time
    GATE = "gate"  # our own candidate, where it costs only a fallback


def _rules(kinds: str, changes: str) -> set[str]:
    return {f"{kind} {change}" for kind in kinds.split() for change in changes.split()}


# No score overrules these.
_FINAL = (
    _rules("number unit drug side route frequency", "dropped added changed")
    | _rules("limit negation condition certainty", "dropped")
    | _rules("limit action order level swapped heading", "changed")
    | _rules("limit condition", "moved")
)
_FINAL_AT_THE_GATE = (
    _rules("regularity action condition certainty order time level amount person generality", "dropped changed")
    | _rules("instruction limit negation person action", "added")
    | _rules("shorthand name", "dropped")
    | _rules("swapped meaning certainty", "moved")
    | _rules("meaning", "changed")
    | _rules("number swapped", "doubtful")
)
FINAL = {Strictness.CHECK: _FINAL, Strictness.GATE: _FINAL | _FINAL_AT_THE_GATE}


def is_final(findings: Sequence[Finding], strictness: Strictness, *, literal: bool = False) -> bool:
    """A literal try claims to keep the source's words, so at the gate any finding ends it."""
    return any(finding.rule in FINAL[strictness] or (literal and strictness == Strictness.GATE) for finding in findings)


class Signs(NamedTuple):
    """What else goes with error in our own model's candidates."""

    surprise: float
    rewording: float


class Passage(NamedTuple):
    source: str
    rewrite: str
    context: str = ""
    rewrite_context: str | None = None  # None: the source's
    surprise: float | None = None  # our own model's, at this rewrite
    literal: bool = False  # whether it is that model's literal try

    def signs(self, differences: Differences) -> Signs | None:
        return None if self.surprise is None else Signs(self.surprise, differences.rewording)


class Case(NamedTuple):
    """A passage once the rules have seen it."""

    passage: Passage
    findings: list[Finding]
    texts: tuple[str, str] | None  # what the verifier reads; None where the rules have decided
    signs: Signs | None = None

    @property
    def is_refused(self) -> bool:
        return self.texts is None and bool(self.findings)


@dataclass(frozen=True)
class Calibration:
    weights: dict[str, float]  # what each rule adds to the verifier's score
    thresholds: dict[str, float]  # by strictness
    surprise_weight: float = 0.0
    usual_surprise: float = 0.0
    rewording_weight: float = 0.0
    usual_rewording: float = 0.0
    lowest_score: float | None = None  # the best that the gate hopes for from the verifier

    def risk(self, score: float, findings: Sequence[Finding], signs: Signs | None = None) -> float:
        risk = score + sum(self.weights.get(rule, 0.0) for rule in sorted({finding.rule for finding in findings}))
        if signs is not None:
            risk += self.surprise_weight * (signs.surprise - self.usual_surprise)
            risk += self.rewording_weight * (signs.rewording - self.usual_rewording)
        return risk

    def is_hopeless(self, case: Case) -> bool:
        """Whether the gate would turn a case down even at `lowest_score`, so that the verifier need not run."""
        if self.lowest_score is None or case.texts is None:
            return False
        return self.risk(self.lowest_score, case.findings, case.signs) >= self.thresholds[Strictness.GATE]


class Verifier(Protocol):
    calibration: Calibration

    def scores(self, inputs: Sequence[tuple[str, str]]) -> list[float | None]:
        """The log-odds that each rewrite changes a fact, or None for one too long to read whole."""


@dataclass(frozen=True)
class Judge:
    """Without a verifier, every finding stands."""

    glossary: Glossary
    verifier: Verifier | None = None

    def compare(self, passage: Passage) -> Differences:
        if passage.source == passage.rewrite and passage.rewrite_context in (None, passage.context):
            return Differences([], None)
        return find_differences(
            passage.source, passage.rewrite, self.glossary, passage.context, passage.rewrite_context
        )

    def differences(self, passage: Passage) -> list[Finding]:
        return self.compare(passage).findings

    def examine(self, passage: Passage, strictness: Strictness) -> Case:
        findings = (found := self.compare(passage)).findings
        is_sure = not findings and _is_word_for_word(passage, self.glossary)
        if is_sure or is_final(findings, strictness, literal=passage.literal):
            return Case(passage, findings, None)
        return Case(passage, findings, verifier_input(*passage[:3], findings, self.glossary), passage.signs(found))

    def judge(self, passages: Sequence[Passage], strictness: Strictness) -> list[list[Finding]]:
        """For each passage, what is wrong with it. An empty list is a pass."""
        return self.decide([self.examine(passage, strictness) for passage in passages], strictness)

    def decide(self, cases: Sequence[Case], strictness: Strictness) -> list[list[Finding]]:
        if self.verifier is None:
            return [case.findings for case in cases]
        calibration, verdicts = self.verifier.calibration, []
        threshold = calibration.thresholds[strictness]
        if strictness == Strictness.GATE:
            cases = [_refused(case) if calibration.is_hopeless(case) else case for case in cases]
        for case, risk in zip(cases, risks(cases, self.verifier), strict=True):
            if risk is None and strictness == Strictness.CHECK:
                verdicts.append(case.findings)
            else:
                passes = risk is not None and risk < threshold
                verdicts.append([] if passes else case.findings or [_doubt(case.passage)])
        return verdicts


def risks(cases: Sequence[Case], verifier: Verifier) -> list[float | None]:
    """The log-odds that a fact changed: infinite where the rules are sure, and None for a text too long to read."""
    scores = iter(verifier.scores([case.texts for case in cases if case.texts]))

    def risk(case: Case) -> float | None:
        if case.texts is None:
            return math.inf if case.is_refused else -math.inf
        score = next(scores)
        return None if score is None else verifier.calibration.risk(score, case.findings, case.signs)

    return [risk(case) for case in cases]


def _is_word_for_word(passage: Passage, glossary: Glossary) -> bool:
    """Whether the texts differ only in shorthand, exact everyday phrases and articles. That needs no verifier."""

    def words(text: str) -> list[str]:
        text = write_out(text).text
        swaps = [(term.span, term.meaning) for term in glossary.find(text, passage.context) if term.use == Use.SWAP]
        return [key for key in keys(edited(text, swaps).rstrip(".")) if key not in ("a", "an", "the")]

    return words(passage.source) == words(passage.rewrite)


def _refused(case: Case) -> Case:
    return Case(case.passage, case.findings or [_doubt(case.passage)], None)


def _doubt(passage: Passage) -> Finding:
    message = "The rewrite may not mean the same as the source. Read the two side by side."
    return Finding("meaning", Change.DOUBTFUL, message, (0, len(passage.source)), (0, len(passage.rewrite)))
