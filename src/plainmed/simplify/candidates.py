"""Gets a checked rewrite for each job that it can: the greedy one first, then a few more tries."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from plainmed.facts.passages import REMINDER
from plainmed.facts.verdict import Judge, Passage, Strictness
from plainmed.runtime.generator import Generator, Request, ScoredText
from plainmed.runtime.persona import Persona
from plainmed.simplify.fallback import rewrite_by_rule
from plainmed.simplify.form import usable_variants
from plainmed.simplify.jobs import Job
from plainmed.text.readability import count

SAMPLES = (1, 2)  # each further try is another chance for an error to slip through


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
        ranked = {
            job: sorted({p.rewrite: p for p in passages if p.rewrite not in job.tried}.values(), key=_rank)
            for job, passages in offers.items()
        }
        while ranked := {job: passages for job, passages in ranked.items() if passages and job.rewrite is None}:
            tried = [passages.pop(0) for passages in ranked.values()]
            for job, passage, findings in zip(ranked, tried, self.judge.judge(tried, Strictness.GATE), strict=True):
                job.tried.add(passage.rewrite)
                job.rejected += [finding.kind for finding in findings]
                job.rewrite = None if findings else passage.rewrite

    def _offers(self, tries: Sequence[tuple[Job, int]]) -> dict[Job, list[Passage]]:
        texts = self.generator.generate([Request(job.prompt, job.personas, attempt) for job, attempt in tries])
        offers: dict[Job, list[Passage]] = {}
        for (job, _), text in zip(tries, texts, strict=True):
            offers.setdefault(job, []).extend(passages := _passages(job, text))
            job.rejected += [] if passages else ["form"]
        return offers

    def _join(self, clauses: dict[Job, list[Job]]) -> None:
        """Each clause has passed alone, so the whole is only checked for what cutting it may have changed."""
        joined = {
            job: case
            for job, parts in clauses.items()
            if job.rewrite is None and any(part.rewrite for part in parts)
            for passage in _passages(job, " ".join(part.rewrite or self._by_rule(part) for part in parts))
            if not (case := self.judge.examine(passage, Strictness.GATE)).is_refused
        }
        for job, findings in zip(joined, self.judge.decide(list(joined.values()), Strictness.CHECK), strict=True):
            job.rewrite = None if findings else joined[job].passage.rewrite

    def _by_rule(self, job: Job) -> str:
        text = rewrite_by_rule(job.written.text, job.terms, [])
        return job.source if self.judge.differences(Passage(job.source, text, job.context)) else text

    def rewrite(self, jobs: Sequence[Job]) -> None:
        # A rewrite can pass without its reminder, which would end the search for one.
        reminders = [job for job in jobs if Persona.REPHRASE in job.personas]
        self._choose(self._offers([*product(jobs, [0]), *product(reminders, SAMPLES)]))
        failed = {job: job.clauses() for job in jobs if job.rewrite is None}
        self._choose(self._offers([(part, 0) for parts in failed.values() for part in parts if part.needs_model]))
        self._join(failed)
        self._choose(self._offers([(job, n) for job in failed if job.rewrite is None for n in SAMPLES]))
