"""Settles each segment's final text, in reading order, so that a term is explained once."""

import re
from dataclasses import replace

from plainmed.facts.findings import Change, Finding
from plainmed.facts.passages import REMINDER
from plainmed.facts.verdict import Judge, Passage
from plainmed.facts.wording import without_courtesies
from plainmed.runtime.persona import Persona
from plainmed.simplify.definitions import definition
from plainmed.simplify.fallback import is_defined, rewrite_by_rule
from plainmed.simplify.jobs import Job
from plainmed.simplify.results import Status
from plainmed.text.document import Role
from plainmed.text.entries import Use
from plainmed.text.glossary import Term
from plainmed.text.readability import count
from plainmed.text.sentences import split_sentences

_SWAPS_TRIED_ALONE = 12


def _with_full_stop(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else text + "."


def _is_hard_phrase(term: Term) -> bool:
    """Its words are common, as in "respiratory depression", but it misleads where it cannot be swapped."""
    return term.use == Use.SWAP and count(term.text).long_words > 1


class Delivery:
    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.explained: set[tuple[str, str]] = set()
        self.courtesies: set[str] = set()

    def _new(self, terms: list[Term]) -> list[Term]:
        new = {(term.headword, term.meaning): term for term in reversed(terms)}
        return [term for key, term in reversed(new.items()) if key not in self.explained]

    def _remember(self, terms: list[Term]) -> None:
        self.explained.update((term.headword, term.meaning) for term in terms)

    def _passes(self, job: Job, text: str) -> bool:
        return not self.judge.differences(Passage(job.source, text, job.context))

    def _by_rule(self, job: Job) -> str:
        text, swaps = job.written.text, job.swaps
        if not self._passes(job, job.swapped):
            swaps = [
                term for term in swaps[:_SWAPS_TRIED_ALONE] if self._passes(job, rewrite_by_rule(text, [term], []))
            ]
        is_title = job.role in (Role.HEADING, Role.LABEL, Role.LEAD_IN)
        named = [t for t in job.terms if (t.is_medical or _is_hard_phrase(t)) and (t.is_rare or not is_title)]
        named = [term for term in named if not is_defined(text, term)]
        # Each step changes less than the one before, down to the source itself.
        fullest = [(swaps, sorted(named + behind, key=lambda t: t.span))] if (behind := job.names_behind(swaps)) else []
        for swapped, explain in (*fullest, (swaps, named), ([], named), (swaps, []), ([], [])):
            new = self._new([term for term in explain if term not in swapped])
            if self._passes(job, candidate := rewrite_by_rule(text, swapped, new)):
                self._remember(new)
                return candidate
        return text if self._passes(job, text) else job.source

    def _with_terms_explained_once(self, job: Job, rewrite: str) -> str:
        body = without_courtesies(rewrite)
        courtesy = rewrite[len(body) :]
        terms = job.terms + job.names_behind(job.swaps)
        kept = [t for t in terms if t.is_medical and re.search(rf"\b{re.escape(t.text)}\b", body, re.I)]
        new = self._new(kept)
        for term in kept:
            if (term.headword, term.meaning) in self.explained:
                lead = rf'(?:This|That|It|"?(?:{re.escape(term.text)}|{re.escape(term.headword)})"?) (?:is|means)'
                body = re.sub(rf"(?<=\.) {lead} (?:an? |the )?{re.escape(term.meaning)}\.", "", body, flags=re.I)
        missing = [term for term in new if not term.is_conveyed_by(body)]
        self._remember(new)
        if missing:
            body = " ".join([_with_full_stop(body), *map(definition, missing)])
        return body + courtesy

    def _with_courtesy(self, text: str) -> str:
        """The model's own kind word, or a general one. None is said twice."""
        body = without_courtesies(text)
        options = (
            text[len(body) :].strip(),
            "Please ask us if anything is unclear.",
            "Your questions are always welcome.",
        )
        courtesy = next((option for option in options if option and option not in self.courtesies), "")
        self.courtesies.add(courtesy)
        return f"{_with_full_stop(body)} {courtesy}" if courtesy else body

    def _with_reminder(self, job: Job, text: str) -> str:
        """Where the model's own did not pass, the first sentence again, if it holds every fact of the source."""
        body = without_courtesies(text)
        first = next((body[start:end] for start, end in split_sentences(body)), "")
        if not first or "Remember" in body or REMINDER.search(body) or not self._passes(job, first):
            return text
        return f"{_with_full_stop(body)} Remember: {_with_full_stop(first)}{text[len(body) :]}"

    def settle(self, job: Job) -> tuple[str, Status]:
        if job.rewrite is None:
            text, status = self._by_rule(job), Status.EXPLAINED
        else:
            text, status = self._with_terms_explained_once(job, job.rewrite), Status.REWRITTEN
        text = self._with_reminder(job, text) if Persona.REPHRASE in job.personas else text
        text = self._with_courtesy(text) if Persona.EMPATHIC in job.personas else text
        return text, Status.UNCHANGED if text == job.source else status


def terms_in_source(job: Job) -> tuple[Term, ...]:
    return tuple(replace(term, span=job.written.original(term.span)) for term in job.terms)


def unresolved_shorthand(job: Job, text: str) -> tuple[Finding, ...]:
    findings = []
    for term in terms_in_source(job):
        if term.use == Use.AMBIGUOUS:
            place = re.search(rf"\b{re.escape(term.text)}\b", text)
            message = f'"{term.text}" has more than one meaning, so it stays as written. Ask what it means here.'
            findings.append(
                Finding("shorthand", Change.DOUBTFUL, message, term.span, place.span() if place else (0, len(text)))
            )
    return tuple(findings)
