"""What the policy is asked, and the parts of its reward that need no model."""

from typing import NamedTuple

import numpy as np

from plainmed.evaluation import sari
from plainmed.facts.verdict import Case, Judge, Passage, Strictness
from plainmed.runtime.prompt import Prompt
from plainmed.simplify.form import usable_variants
from plainmed.simplify.jobs import Job
from plainmed.text.complexity import measure
from plainmed.text.glossary import Glossary
from plainmed.text.readability import count
from plainmed.text.sentences import split_sentences
from plainmed.training.pairs import Pair

_TARGET_GRADE = 6
_GRADES_THAT_COUNT = 2  # without a cap, the policy wins by writing stubs
_COMMONEST_ZIPF = 8


class Task(NamedTuple):
    pair: Pair  # it may have no rewrite
    prompt: Prompt


class Attempt(NamedTuple):
    source: str
    context: str
    rewrite: str  # empty if the model gave no whole one
    reference: str | None


class Marks(NamedTuple):
    sari: float
    readability: float
    familiarity: float
    case: Case | None  # None if it was not examined, or the pipeline would turn it down for its form


def _job(source: str, context: str) -> Job:
    return Job(source, (context,) if context else (), Glossary())


def task_of(pair: Pair) -> Task | None:
    job = _job(pair.source, pair.context)
    return Task(pair, job.prompt) if job.needs_model else None


def readability_reward(text: str) -> float:
    return min(max(0.0, _TARGET_GRADE - count(text).grade), _GRADES_THAT_COUNT) / _GRADES_THAT_COUNT


def mark(attempt: Attempt, *, examine: bool) -> Marks:
    source, context, rewrite, reference = attempt
    job, score = _job(source, context), 0.0
    if reference is not None:
        score = float(sari.pooled_scores(np.array(sari.pooled_statistics(source, rewrite, [reference]))).mean() / 100)
    familiarity = measure(rewrite).word_frequency / _COMMONEST_ZIPF
    variants = usable_variants(job, rewrite) if examine else []
    is_whole = variants and len(split_sentences(variants[0])) == len(split_sentences(rewrite))  # no unasked closing
    case = Judge(job.glossary).examine(Passage(source, variants[0], context), Strictness.GATE) if is_whole else None
    return Marks(score, readability_reward(rewrite), familiarity, case)
