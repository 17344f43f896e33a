"""The way a text goes: segment, look up, generate, check, choose, write."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from plainmed.facts.dosing import rewrite_dosing
from plainmed.facts.findings import Change, Finding
from plainmed.facts.verdict import Judge, Passage
from plainmed.runtime.persona import Persona
from plainmed.simplify.candidates import Rewriter
from plainmed.simplify.delivery import Delivery, terms_in_source, unresolved_shorthand
from plainmed.simplify.fallback import rewrite_by_rule
from plainmed.simplify.jobs import Job
from plainmed.simplify.results import SegmentResult, Status
from plainmed.simplify.tone import assign_personas
from plainmed.text.document import Document, Role
from plainmed.text.language import mark_foreign

_SEGMENTS_AT_ONCE = 256
_LONGEST_DOSING_LINE = 300


@dataclass(frozen=True)
class Pipeline:
    rules: Judge
    rewriter: Callable[[], Rewriter]  # called only when a sentence needs the model

    def _write_dosing(self, job: Job) -> bool:
        is_line = job.role in (Role.SENTENCE, Role.ITEM) and len(job.source) <= _LONGEST_DOSING_LINE
        if not is_line or Persona.REPHRASE in job.personas or (text := rewrite_dosing(job.source)) is None:
            return False
        options = (rewrite_by_rule(text, job.glossary.find(text, job.context), []), text)
        job.rewrite = next(
            (o for o in options if not self.rules.differences(Passage(job.source, o, job.context))), None
        )
        return job.rewrite is not None

    def _rewrite(self, jobs: Sequence[Job]) -> None:
        repeats: dict[tuple[object, ...], list[Job]] = {}
        for job in jobs:
            repeats.setdefault((job.source, job.headings, job.role, job.personas), []).append(job)
        firsts = [job for job, *_ in repeats.values() if not self._write_dosing(job)]
        if hard := [job for job in firsts if job.needs_model or Persona.REPHRASE in job.personas]:
            self.rewriter().rewrite(hard)
        for first, *others in repeats.values():
            for job in others:
                job.rewrite, job.rejected = first.rewrite, first.rejected

    def _jobs(self, document: Document, personas: frozenset[Persona]) -> Iterator[Job | None]:
        """One a segment; None for a segment in another language."""
        foreign = mark_foreign([segment.text for segment in document.segments], self.rules.glossary)
        for _, section in groupby(zip(document.segments, foreign, strict=True), lambda pair: pair[0].section):
            jobs = [None if mark else Job(s.text, s.context, self.rules.glossary, s.role) for s, mark in section]
            assign_personas([job for job in jobs if job], personas)
            yield from jobs

    def run(
        self, documents: Sequence[Document], personas: frozenset[Persona], size: int = _SEGMENTS_AT_ONCE
    ) -> Iterator[SegmentResult]:
        """The segments of all the documents, in order. They share the model's batches and nothing else."""
        stream = (
            (delivery, bisect_left(breaks, segment.span[0]) + 1, segment, job)
            for document in documents
            for delivery, breaks in [(Delivery(self.rules), [i for i, c in enumerate(document.text) if c == "\n"])]
            for segment, job in zip(document.segments, self._jobs(document, personas), strict=True)
        )
        while chunk := list(islice(stream, size)):
            self._rewrite([job for *_, job in chunk if job])
            for delivery, line, segment, job in chunk:
                place = (segment.role, segment.context, line)
                if job is None:
                    whole = (0, len(segment.text))
                    finding = Finding(
                        "language", Change.DOUBTFUL, "This is not in English, so it stays as written.", whole, whole
                    )
                    yield SegmentResult(segment.text, segment.text, Status.UNCHANGED, (), (finding,), (), *place)
                    continue
                text, status = delivery.settle(job)
                rejected = () if job.rewrite else tuple(dict.fromkeys(job.rejected))
                yield SegmentResult(
                    job.source, text, status, terms_in_source(job), unresolved_shorthand(job, text), rejected, *place
                )
