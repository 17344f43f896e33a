"""Scores a system beside the copy baseline, with bootstrap intervals and paired tests."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from plainmed.errors import InputError
from plainmed.evaluation.metrics import DEFAULT_METRICS, Metric, Sample, load_metrics

RESAMPLES = 1000
Scores = dict[str, float]


def _scores(metrics: dict[str, Metric], tables: dict[str, np.ndarray], weights: np.ndarray) -> Scores:
    return {
        key: float(value)
        for name, metric in metrics.items()
        for key, value in metric.scores(weights @ tables[name]).items()
    }


def _resampled(metrics: dict[str, Metric], tables: dict[str, np.ndarray], size: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)  # the same draws for every system, which pairs them
    draws = [
        _scores(metrics, tables, np.bincount(rng.integers(size, size=size), minlength=size)) for _ in range(RESAMPLES)
    ]
    return {key: np.array([draw[key] for draw in draws]) for key in draws[0]}


def _p_value(differences: np.ndarray, observed: float) -> float:
    """Two-sided: how often a resampled difference strays as far from the observed one as that is from 0."""
    return (1 + int((np.abs(differences - observed) >= abs(observed)).sum())) / (1 + len(differences))


def evaluate(
    sources: Sequence[str],
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    metrics: Sequence[str] = DEFAULT_METRICS,
    baseline: Sequence[str] | None = None,
) -> dict[str, Any]:
    """`references` holds one list for each set of references, in which an empty line is a missing one."""
    systems = {"output": outputs, "copy": sources} | ({} if baseline is None else {"baseline": baseline})
    lengths = [len(texts) for texts in (sources, *systems.values(), *references)]
    if len(set(lengths)) > 1 or not sources or not references:
        raise InputError(f"Source, output and references need the same number of lines, not {sorted(set(lengths))}.")
    wanted = [[text for text in texts if text.strip()] for texts in zip(*references, strict=True)]
    if lacking := [
        n for n, (source, found) in enumerate(zip(sources, wanted, strict=True), 1) if not found or not source.strip()
    ]:
        raise InputError(f"Line {lacking[0]} has no source or no reference.")
    loaded, size = load_metrics(metrics), len(sources)
    edited = np.array(
        [any(text.split() != source.split() for text in found) for source, found in zip(sources, wanted, strict=True)]
    )
    rows: dict[str, dict[str, Any]] = {}
    draws = {}
    for system, texts in systems.items():
        samples = [Sample(*parts) for parts in zip(sources, texts, wanted, strict=True)]
        tables = {
            name: np.array([metric.statistics(sample) for sample in samples], float) for name, metric in loaded.items()
        }
        draws[system] = _resampled(loaded, tables, size)
        rows[system] = _scores(loaded, tables, np.ones(size)) | {
            "intervals": {key: np.percentile(values, [2.5, 97.5]).tolist() for key, values in draws[system].items()},
            "edited": _scores(loaded, tables, edited) if edited.any() else {},
        }
    ours = rows.pop("output")
    for system, row in rows.items():
        row["p"] = {
            key: _p_value(values - draws[system][key], ours[key] - row[key]) for key, values in draws["output"].items()
        }
    signatures = {name: f"{metric.signature}|refs:{len(references)}" for name, metric in loaded.items()}
    return ours | rows | {"sentences": size, "edited_sentences": int(edited.sum()), "signatures": signatures}
