"""Each metric is statistics for every sentence, and a way to turn their sums into scores."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from typing import NamedTuple

import numpy as np
import sacrebleu

from plainmed.errors import InputError
from plainmed.evaluation import sari
from plainmed.simplify.simplifier import check
from plainmed.text.readability import Counts, count

DEFAULT_METRICS = ("sari", "fkgl", "bleu", "facts")


class Sample(NamedTuple):
    source: str
    output: str
    references: Sequence[str]


@dataclass(frozen=True)
class Metric:
    signature: str
    statistics: Callable[[Sample], Sequence[float]]
    scores: Callable[[np.ndarray], dict[str, float]]


def _sari_parts(name: str, parts: np.ndarray) -> dict[str, float]:
    return {name: parts.mean()} | {
        f"{name}_{operation}": part for operation, part in zip(sari.OPERATIONS, parts, strict=True)
    }


def _sari() -> Metric:
    return Metric(
        "def:easse|case:lower|tok:13a|pooled|f1:add,keep,delete",
        lambda sample: sari.pooled_statistics(*sample),
        lambda totals: _sari_parts("sari", sari.pooled_scores(totals)),
    )


def _sari_hf() -> Metric:
    return Metric(
        "def:huggingface|case:lower|tok:13a|mean of sentences|precision:delete",
        lambda sample: [*sari.sentence_scores(*sample), 1],
        lambda totals: _sari_parts("sari_hf", totals[:3] / totals[3]),
    )


def _bleu() -> Metric:
    scorer = sacrebleu.BLEU(effective_order=True)

    def statistics(sample: Sample) -> list[float]:
        found = scorer.sentence_score(sample.output, sample.references)
        return [found.sys_len, found.ref_len, *found.counts, *found.totals]

    def scores(totals: np.ndarray) -> dict[str, float]:
        length, wanted, *grams = map(int, totals)
        return {"bleu": sacrebleu.BLEU.compute_bleu(grams[:4], grams[4:], length, wanted, "exp").score}

    return Metric(f"sacrebleu:{sacrebleu.__version__}|case:mixed|tok:13a|smooth:exp", statistics, scores)


def _fkgl() -> Metric:
    def scores(totals: np.ndarray) -> dict[str, float]:
        counts = Counts(*map(int, totals))
        return {"fkgl": counts.grade, "smog": counts.smog, "rare_words": 100 * counts.rare_share}

    return Metric("words only|pooled|syllables:rules|rare:zipf<3", lambda sample: astuple(count(sample.output)), scores)


def _facts() -> Metric:
    return Metric(
        "plainmed check|share of sentences that pass",
        lambda sample: [bool(sample.output.strip()) and check(sample.source, sample.output).faithful, 1],
        lambda totals: {"facts": 100 * totals[0] / totals[1]},
    )


def _bertscore() -> Metric:
    from plainmed.evaluation.bertscore import LAYER, MODEL, BertScorer  # brings PyTorch

    scorer = BertScorer()
    return Metric(
        f"{MODEL}|layer:{LAYER}|idf:no|rescaled:no",
        lambda sample: [scorer.f1(sample.output, sample.references), 1],
        lambda totals: {"bertscore": totals[0] / totals[1]},
    )


_METRICS = {"sari": _sari, "sari_hf": _sari_hf, "bleu": _bleu, "fkgl": _fkgl, "facts": _facts, "bertscore": _bertscore}


def load_metrics(names: Sequence[str]) -> dict[str, Metric]:
    if unknown := [name for name in names if name not in _METRICS]:
        raise InputError(f"A metric is one of {', '.join(_METRICS)}, not {unknown[0]!r}.")
    return {name: _METRICS[name]() for name in names}
