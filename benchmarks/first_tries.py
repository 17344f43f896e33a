"""Scores a generator's first candidates: their style, and how many the pipeline's gate turns down."""

from common import wilson
from scoring import score, with_interval

from plainmed.facts.verdict import Judge, Strictness
from plainmed.runtime.folder import ModelFolder
from plainmed.runtime.generator import OnnxGenerator, Request
from plainmed.simplify.candidates import passages_of
from plainmed.simplify.jobs import Job
from plainmed.simplify.simplifier import shipped_verifier
from plainmed.text.glossary import Glossary

HEADER = ("SARI", "grade", "fail the gate", "fail `check`")


def cells(folder, rows):
    """Only hard sentences count, since no other reaches the model."""
    judge = Judge(Glossary(), shipped_verifier())
    hard = {job: row for row in rows if (job := Job(row[0], (), judge.glossary)).needs_model}
    texts = OnnxGenerator(ModelFolder(folder)).generate([Request(job.prompt, job.personas) for job in hard])
    passages = [passage for job, text in zip(hard, texts, strict=True) for passage in passages_of(job, text)]
    scores = score(list(hard.values()), [text or job.source for job, text in zip(hard, texts, strict=True)])
    passing = (judge.judge(passages, strictness).count([]) for strictness in (Strictness.GATE, Strictness.CHECK))
    return with_interval(scores), scores["fkgl"], *(wilson(len(hard) - count, len(hard)) for count in passing)
