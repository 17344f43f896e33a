"""Gets a checked rewrite for each job that it can: the greedy one first, then a few more tries."""

from collections.abc import Sequence
from dataclasses import dataclass

from plainmed.facts.passages import REMINDER
from plainmed.facts.verdict import Judge, Passage, Strictness
from plainmed.runtime.generator import Generator, Request, ScoredText
from plainmed.simplify.form import usable_variants
from plainmed.simplify.jobs import Job
from plainmed.text.readability import count

SAMPLES = 2  # each further try is another chance for an error to slip through


def _passages(job: Job, text: str | None) -> list[Passage]:
    surprise = text.surprise if isinstance(text, ScoredText) else None
    return [Passage(job.source, variant, job.context, surprise=surprise) for variant in usable_variants(job, text)]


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
