"""Gets a checked rewrite for each job that it can: the greedy one first, then by clause, then literal ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from plainmed.facts.passages import REMINDER
from plainmed.facts.verdict import Judge, Passage, Strictness
from plainmed.runtime.generator import Generator, Request, ScoredText
from plainmed.runtime.persona import Persona
from plainmed.runtime.prompt import Prompt
from plainmed.simplify.form import usable_variants
from plainmed.simplify.jobs import Job
from plainmed.text.readability import count

_REMINDER_ATTEMPTS = (0, 1, 2)


def passages_of(job: Job, text: str | None, *, literal: bool = False) -> list[Passage]:
    surprise = text.surprise if isinstance(text, ScoredText) else None
    variants = usable_variants(job, text, literal=literal)
    return [Passage(job.source, variant, job.context, None, surprise, literal) for variant in variants]


def _rank(passage: Passage) -> tuple[bool, float, float]:
    """A reminder that was asked for comes first; then the text that the model was surest of; then the easiest."""
    return not REMINDER.search(passage.rewrite), round(passage.surprise or 0.0, 1), count(passage.rewrite).grade


def _unsolved(jobs: Iterable[Job]) -> list[Job]:
    return [job for job in jobs if job.rewrite is None]


def _first_tries(jobs: Sequence[Job]) -> list[tuple[Job, Request]]:
    """A rewrite can pass without its reminder, which would end the search for one. So those tries come at once."""
    return [
        (job, Request(job.prompt, job.personas, attempt))
        for job in jobs
        for attempt in (_REMINDER_ATTEMPTS if Persona.REPHRASE in job.personas else (0,))
    ]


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

    def _offers(self, tries: Sequence[tuple[Job, Request]]) -> dict[Job, list[Passage]]:
        texts = self.generator.generate([request for _, request in tries])
        offers: dict[Job, list[Passage]] = {}
        for (job, request), text in zip(tries, texts, strict=True):
            offers.setdefault(job, []).extend(passages := passages_of(job, text, literal=request.prompt.literal))
            job.rejected += [] if passages else ["form"]
        return offers

    def _join(self, clauses: dict[Job, list[Job]]) -> None:
        """Each clause has passed alone, so the whole is only checked for what cutting it may have changed."""
        joined = {
            job: case
            for job, parts in clauses.items()
            if any(part.rewrite for part in parts)
            for passage in passages_of(job, " ".join(part.rewrite or self._by_rule(part) for part in parts))
            if not (case := self.judge.examine(passage, Strictness.GATE)).is_refused
        }
        for job, findings in zip(joined, self.judge.decide(list(joined.values()), Strictness.CHECK), strict=True):
            job.rewrite = None if findings else joined[job].passage.rewrite

    def _by_rule(self, job: Job) -> str:
        return job.source if self.judge.differences(Passage(job.source, job.swapped, job.context)) else job.swapped

    def _try_literally(self, prompts: dict[Job, Prompt]) -> None:
        """Delivery adds what a persona asks for."""
        plain = frozenset({Persona.PLAIN})
        self._choose(self._offers([(job, Request(prompt, plain)) for job, prompt in prompts.items()]))

    def rewrite(self, jobs: Sequence[Job]) -> None:
        """Tries are few, since each is another chance for an error to slip through."""
        self._choose(self._offers(_first_tries(jobs)))
        failed = {job: job.clauses() for job in _unsolved(jobs)}
        hard = [part for parts in failed.values() for part in parts if part.needs_model]
        self._choose(self._offers(_first_tries(hard)))
        self._try_literally({part: part.literal_prompt for part in _unsolved(hard)})
        self._join(failed)
        self._try_literally({job: job.literal_prompt for job in _unsolved(failed)})
        self._try_literally({j: j.bare_prompt for j in _unsolved(failed) if j.bare_prompt != j.literal_prompt})
