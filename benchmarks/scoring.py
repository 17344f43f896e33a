"""Scores a system as the paper's tables do, and draws the results."""

import random
import shelve
from functools import cache
from itertools import zip_longest
from statistics import fmean

from common import ROOT
from matplotlib.figure import Figure

from plainmed.evaluation.bertscore import BertScorer
from plainmed.evaluation.report import evaluate

HEADER = ("SARI", "SARI, edited", "FKGL", "BERTScore", "BLEU")
BERTSCORE_SAMPLE = 30  # it is slow on a CPU

_scorer = cache(BertScorer)


def _bertscore(rows, outputs):
    chosen = random.Random(0).sample(list(zip(rows, outputs, strict=True)), min(len(rows), BERTSCORE_SAMPLE))
    with shelve.open(ROOT / "runs/bertscore") as known:
        for (_, references), text in chosen:
            if (key := repr((text, references))) not in known:
                known[key] = _scorer().f1(text, references)
        return fmean(known[repr((text, references))] for (_, references), text in chosen)


def score(rows, outputs, baseline=None):
    sources, references = zip(*rows, strict=True)
    return evaluate(sources, outputs, list(zip_longest(*references, fillvalue="")), ["sari", "fkgl", "bleu"], baseline)


def with_interval(scores):
    return "{:.1f} ({:.1f} to {:.1f})".format(scores["sari"], *scores["intervals"]["sari"])


def row_of(name, scores, rows, outputs):
    edited, bertscore = scores["edited"]["sari"], f"{_bertscore(rows, outputs):.3f}"
    return name, with_interval(scores), edited, scores["fkgl"], bertscore, scores["bleu"]


def chart(panels, path):
    """SARI with its interval: a panel for each test set, and a row for each system."""
    names = list(dict.fromkeys(name for panel in panels.values() for name in panel))
    figure = Figure(figsize=(3 + 2.4 * len(panels), 1 + 0.3 * len(names)), layout="tight")
    for axes, (title, panel) in zip(figure.subplots(1, len(panels), sharey=True), panels.items(), strict=True):
        for name, scores in panel.items():
            axes.plot(scores["intervals"]["sari"], [-names.index(name)] * 2, color="tab:blue")
            axes.plot(scores["sari"], -names.index(name), "o", color="tab:blue", markersize=4)
        axes.set(title=title, xlabel="SARI", yticks=range(0, -len(names), -1), yticklabels=names)
        axes.grid(alpha=0.3)
    figure.savefig(path)
