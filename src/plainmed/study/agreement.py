"""Cohen's kappa and Krippendorff's alpha, with bootstrap intervals over the rated units."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import combinations
from typing import Any, Literal

import numpy as np

Unit = Mapping[Hashable, float]  # each rater's value
Level = Literal["nominal", "ordinal", "interval"]
Statistic = Callable[[np.ndarray], float | None]  # of how often each unit is counted
_RESAMPLES = 500


def alpha(units: Sequence[Unit], level: Level) -> Statistic:
    values = np.array(sorted({value for unit in units for value in unit.values()}))
    counts = np.array([[list(unit.values()).count(value) for value in values] for unit in units], float)
    pairable = counts.sum(1) > 1

    def statistic(times: np.ndarray) -> float | None:
        weights = times * pairable / np.maximum(counts.sum(1) - 1, 1)
        coincidences = (counts.T * weights) @ counts - np.diag(weights @ counts)
        totals = coincidences.sum(0)
        places = totals.cumsum() - totals / 2 if level == "ordinal" else values
        distances = 1 - np.eye(len(values)) if level == "nominal" else np.subtract.outer(places, places) ** 2
        expected = (np.outer(totals, totals) * distances).sum()
        return float(1 - (totals.sum() - 1) * (coincidences * distances).sum() / expected) if expected > 1e-9 else None

    return statistic


def kappa(units: Sequence[Unit]) -> Statistic:
    """Unweighted. With more than two raters, each pair's observed and chance agreement is pooled by shared units."""
    values = {value: index for index, value in enumerate(sorted({value for unit in units for value in unit.values()}))}
    pairs: dict[tuple[Hashable, Hashable], int] = {}
    found = [
        (number, pairs.setdefault((first, second), len(pairs)), values[unit[first]], values[unit[second]])
        for number, unit in enumerate(units)
        for first, second in combinations(sorted(unit, key=str), 2)
    ]
    numbers, pair, ours, theirs = np.array(found, int).reshape(-1, 4).T

    def statistic(times: np.ndarray) -> float | None:
        weights, size = times[numbers], len(pairs) * len(values)
        first, second = (
            np.bincount(pair * len(values) + side, weights, size).reshape(-1, len(values)) for side in (ours, theirs)
        )
        chance = ((first * second).sum(1) / np.maximum(first.sum(1), 1)).sum()
        return (
            float((weights[ours == theirs].sum() - chance) / (weights.sum() - chance))
            if weights.sum() - chance > 1e-9
            else None
        )

    return statistic


def _estimate(statistic: Statistic, size: int) -> dict[str, Any] | None:
    if (value := statistic(np.ones(size))) is None:
        return None
    rng = np.random.default_rng(0)
    draws = [statistic(np.bincount(rng.integers(size, size=size), minlength=size)) for _ in range(_RESAMPLES)]
    return {
        "value": value,
        "interval": np.percentile([draw for draw in draws if draw is not None], [2.5, 97.5]).tolist(),
    }


def agreement(units: Sequence[Unit], level: Level = "ordinal") -> dict[str, Any]:
    """A statistic is None where it is undefined: no overlap, or one value throughout."""
    shared = [unit for unit in units if len(unit) > 1]
    statistics = {"kappa": kappa(shared), "alpha": alpha(shared, level)} if shared else {}
    return {"units": len(shared), "kappa": None, "alpha": None} | {
        name: _estimate(s, len(shared)) for name, s in statistics.items()
    }
