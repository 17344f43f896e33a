"""Picks, from a few samples, the one that agrees best with the others (minimum Bayes risk, with SARI as the gain)."""

import numpy as np

from plainmed.evaluation import sari
from plainmed.runtime.folder import ModelFolder
from plainmed.runtime.generator import OnnxGenerator, Request
from plainmed.simplify.jobs import Job
from plainmed.text.glossary import Glossary

SAMPLES = 8  # the first is the greedy text
WEIGHTS = (1, 1, 2)  # of add, keep and delete; chosen on PLABA's validation split


def agreed(source, texts):
    def gain(index):
        others = texts[:index] + texts[index + 1 :]
        return sari.pooled_scores(np.array(sari.pooled_statistics(source, texts[index], others))) @ WEIGHTS

    return texts[max(range(len(texts)), key=gain)] if texts else source


def by_consensus(folder, rows):
    generator, jobs = OnnxGenerator(ModelFolder(folder)), [Job(source, (), Glossary()) for source, _ in rows]
    texts = iter(generator.generate([Request(job.prompt, job.personas, n) for job in jobs for n in range(SAMPLES)]))
    return [agreed(job.source, [text for _ in range(SAMPLES) if (text := next(texts))]) for job in jobs]
