"""Labelled rewrites, as the rules and the verifier see them."""

import random
from dataclasses import dataclass
from typing import Any

from plainmed.facts.findings import Finding
from plainmed.facts.verdict import Judge, Passage, Signs, Strictness, is_final
from plainmed.facts.verifier_input import verifier_input
from plainmed.runtime.persona import Persona
from plainmed.text.glossary import Glossary
from plainmed.training.corruptions import corrupt
from plainmed.training.pairs import read_pairs, read_records
from plainmed.training.recipe import Labels
from plainmed.training.workers import spread

_Row = tuple[Passage, bool, Strictness | None]


@dataclass(frozen=True)
class Labelled:
    source: str
    faithful: bool
    sets: Strictness | None  # the threshold that it helps to set
    findings: list[Finding]
    texts: tuple[str, str]
    signs: Signs | None
    literal: bool

    def is_decided(self, strictness: Strictness) -> bool:
        return is_final(self.findings, strictness, literal=self.literal)


def _labelled(row: _Row) -> Labelled:
    (passage, faithful, sets), judge = row, Judge(Glossary())
    found = judge.compare(passage)
    texts = verifier_input(*passage[:3], found.findings, judge.glossary)
    return Labelled(passage.source, faithful, sets, found.findings, texts, passage.signs(found), passage.literal)


def passage_of(row: dict[str, Any]) -> Passage:
    context, surprise, literal = row.get("context", ""), row.get("surprise"), row.get("literal", False)
    return Passage(row["source"], row["rewrite"], context, None, surprise, literal)


def _read(patterns: list[str], sets: Strictness) -> list[_Row]:
    return [
        (passage_of(row), row["faithful"], sets) for row in read_records(patterns, ("source", "rewrite", "faithful"))
    ]


def gather_unseen(data: Labels, workers: int) -> list[Labelled]:
    return spread(_labelled, _read(data.unseen_candidates, Strictness.GATE), workers)


def gather_labels(data: Labels, rng: random.Random, workers: int) -> list[Labelled]:
    rows = _read(data.rewrites, Strictness.CHECK) + _read(data.candidates, Strictness.GATE)
    pairs = read_pairs(data.pairs)
    for pair in rng.sample(pairs, min(len(pairs), data.pair_limit)):
        rows.append((Passage(pair.source, pair.rewrites[Persona.PLAIN], pair.context), True, None))
        rows.append((Passage(pair.source, corrupt(pair, pairs, rng)[1], pair.context), False, None))
    return spread(_labelled, rows, workers)
