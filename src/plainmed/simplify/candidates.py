"""Gets a checked rewrite for each job that it can: the greedy one first, then a few more tries."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from plainmed.facts.numbers import read_number
from plainmed.facts.passages import REMINDER
from plainmed.facts.verdict import Judge, Passage, Strictness
from plainmed.facts.wording import without_courtesies
from plainmed.runtime.generator import Generator, Request, ScoredText
from plainmed.runtime.persona import Persona
from plainmed.simplify.jobs import Job
from plainmed.text.entries import Use
from plainmed.text.readability import count
from plainmed.text.sentences import split_sentences
from plainmed.text.words import keys

SAMPLES = 2  # each further try is another chance for an error to slip through


def _is_usable(job: Job, text: str) -> bool:
    """Faults of form that are no matter of fact."""
    words, source = keys(text), keys(job.written.text)
    sentences = [text[start:end] for start, end in split_sentences(text)]
    stutters = any(a == b and a.isalpha() for a, b in pairwise(words))
    if (
        not words
        or stutters
        or len(set(sentences)) < len(sentences)
        or set(re.findall(r"[][|]", text)) - set(job.source)
    ):
        return False
    spelled = {number.value for index in range(len(words)) if (number := read_number(words, index)) and number.in_words}
    if spelled.intersection(source) - {*words, "1"}:  # digits stay digits
        return False
    codes = [term.text for term in job.terms if term.use == Use.EXPLAIN and re.search(r"\d", term.text)]
    if any(code.split()[-1].lower() not in text.lower() for code in codes):  # an A1c of 8 is not a blood sugar of 8
        return False
    if Persona.EXPLAIN in job.personas:
        return words != source and all(term.text.lower() in text.lower() for term in job.terms if term.is_medical)
    return words != source or not any(term.use == Use.SWAP for term in job.terms)


def _variants(job: Job, text: str | None) -> list[str]:
    """A candidate with only the closing sentences that were asked for, and without a reminder that may fail."""
    if not text:
        return []
    body = without_courtesies(text)
    courtesy = text[len(body) :] if Persona.EMPATHIC in job.personas and text.startswith(body) else ""
    reminder = None if REMINDER.search(job.source) else REMINDER.search(body)
    bodies = (
        [body] if reminder is None else [body] * (Persona.REPHRASE in job.personas) + [body[: reminder.start()].strip()]
    )
    return [found + courtesy for found in bodies if _is_usable(job, found)]


def _passages(job: Job, text: str | None) -> list[Passage]:
    surprise = text.surprise if isinstance(text, ScoredText) else None
    return [Passage(job.source, variant, job.context, surprise=surprise) for variant in _variants(job, text)]


def _rank(passage: Passage) -> tuple[bool, float, float]:
    """A reminder that was asked for comes first; then the text that the model was surest of; then the easiest."""
    return not REMINDER.search(passage.rewrite), round(passage.surprise or 0.0, 1), count(passage.rewrite).grade


@dataclass(frozen=True)
class Rewriter:
    generator: Generator
    judge: Judge

    def _choose(self, offers: dict[Job, list[Passage]]) -> None:
        """Gives each job the best of its offers that passes. Offers are checked only as far as needed."""
        ranked = {job: sorted(dict.fromkeys(passages), key=_rank) for job, passages in offers.items()}
        while ranked := {job: passages for job, passages in ranked.items() if passages and job.rewrite is None}:
            tried = [passages.pop(0) for passages in ranked.values()]
            for job, passage, findings in zip(ranked, tried, self.judge.judge(tried, Strictness.GATE), strict=True):
                job.rejected += [finding.kind for finding in findings]
                job.rewrite = None if findings else passage.rewrite

    def _offers(self, tries: Sequence[tuple[Job, int]]) -> dict[Job, list[Passage]]:
        texts = self.generator.generate([Request(job.prompt, job.personas, attempt) for job, attempt in tries])
        offers: dict[Job, list[Passage]] = {}
        for (job, _), text in zip(tries, texts, strict=True):
            offers.setdefault(job, []).extend(passages := _passages(job, text))
            job.rejected += [] if passages else ["form"]
        return offers

    def rewrite(self, jobs: Sequence[Job]) -> None:
        first = self._offers([(job, 0) for job in jobs])
        self._choose(first)
        failed = {job: job.clauses() for job in jobs if job.rewrite is None}
        clauses = [clause for found in failed.values() for clause in found if clause.needs_model]
        offers = self._offers([(job, n) for job in failed for n in range(1, SAMPLES + 1)] + [(c, 0) for c in clauses])
        self._choose({clause: offers.pop(clause) for clause in clauses})
        for job, found in failed.items():
            if found and all(clause.rewrite or not clause.needs_model for clause in found):
                offers[job] += _passages(job, " ".join(clause.rewrite or clause.written.text for clause in found))
        self._choose({job: [offer for offer in found if offer not in first[job]] for job, found in offers.items()})
