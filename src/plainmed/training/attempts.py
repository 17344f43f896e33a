"""What the policy is asked, and the parts of its reward that need no model."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from plainmed.evaluation import sari
from plainmed.facts.verdict import Case, Judge, Strictness
from plainmed.runtime.persona import Persona
from plainmed.runtime.prompt import Prompt
from plainmed.simplify.candidates import passages_of
from plainmed.simplify.jobs import Job
from plainmed.text.complexity import measure
from plainmed.text.glossary import Glossary
from plainmed.text.readability import count
from plainmed.text.sentences import split_sentences
from plainmed.training.pairs import Pair

_TARGET_GRADE = 6
_GRADES_THAT_COUNT = 2  # without a cap, the policy wins by writing stubs
_COMMONEST_ZIPF = 8


class Attempt(NamedTuple):
    source: str
    context: str
    rewrite: str  # empty if the model gave no whole one
    reference: str | None
    literal: bool = False


class Task(NamedTuple):
    pair: Pair  # it may have no rewrite
    prompt: Prompt

    def attempt(self, output: str | None) -> Attempt:
        pair, rewrite = self.pair, self.prompt.restore(output or "") or ""
        return Attempt(pair.source, pair.context, rewrite, pair.rewrites.get(Persona.PLAIN), self.prompt.literal)


class Marks(NamedTuple):
    sari: float
    readability: float
    familiarity: float
    case: Case | None  # None if it was not examined, or the pipeline would turn it down for its form


@lru_cache(maxsize=64)  # the samples of a source come one after another
def _job(source: str, context: str) -> Job:
    return Job(source, (context,) if context else (), Glossary())


def task_of(asked: tuple[Pair, bool]) -> Task | None:
    """A pair, and whether it gets the literal try."""
    pair, literal = asked
    job = _job(pair.source, pair.context)
    return Task(pair, job.literal_prompt if literal else job.prompt) if job.needs_model else None


def readability_reward(text: str) -> float:
    return min(max(0.0, _TARGET_GRADE - count(text).grade), _GRADES_THAT_COUNT) / _GRADES_THAT_COUNT


def _sari(source: str, rewrite: str, reference: str) -> float:
    return float(sari.pooled_scores(np.array(sari.pooled_statistics(source, rewrite, [reference]))).mean() / 100)


def mark(attempt: Attempt, *, examine: bool, over_fallback: bool) -> Marks:
    source, context, rewrite, reference, literal = attempt
    job, score = _job(source, context), 0.0
    if reference is not None:
        floor = _sari(source, job.swapped, reference) if over_fallback else 0.0
        score = max(0.0, _sari(source, rewrite, reference) - floor)
    familiarity = measure(rewrite).word_frequency / _COMMONEST_ZIPF
    passages = passages_of(job, rewrite, literal=literal) if examine else []
    case = None
    if passages and len(split_sentences(passages[0].rewrite)) == len(split_sentences(rewrite)):  # no unasked closing
        case = Judge(job.glossary).examine(passages[0], Strictness.GATE)
    return Marks(score, readability_reward(rewrite), familiarity, case)
