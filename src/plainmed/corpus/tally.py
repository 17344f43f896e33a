"""What an audit gathers as pairs stream past. It keeps numbers and hashes, and the text of a few pairs only."""

import heapq
from array import array
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from plainmed.corpus.coverage import touched
from plainmed.corpus.measures import changes_subject, leans_on_context, readability, transformation
from plainmed.corpus.reading import Sample
from plainmed.corpus.splits import fingerprint

_WORST = 10
_BINS = 24
SourceKey = tuple[int, bytes]  # for the exact text, and for its letters and digits alone


def source_key(text: str) -> SourceKey:
    return hash(" ".join(text.split())), fingerprint(text)


class Tally:
    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.values: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self.coverage = Counter[tuple[str, str]]()
        self.sources: dict[str, Counter[SourceKey]] = defaultdict(Counter)  # by split
        self._pairs: set[bytes] = set()
        self._worst: dict[str, list[tuple[float, str, str, str, str]]] = defaultdict(list)

    def problem(self, name: str, sample: Sample, badness: float = 0.0, note: str = "") -> None:
        self.counts[name] += 1
        heapq.heappush(self._worst[name], (badness, sample.place, sample.source, sample.plain, note))
        if len(self._worst[name]) > _WORST:
            heapq.heappop(self._worst[name])

    def record(self, prefix: str, values: dict[str, float]) -> None:
        for name, value in values.items():
            self.values[f"{prefix}{name}"].append(value)

    def add(self, sample: Sample) -> None:
        source, plain = sample.source, sample.plain
        self.counts["samples"] += 1
        self.coverage.update(touched(f"{source} {plain}"))
        if (key := fingerprint(source) + fingerprint(plain)) in self._pairs:
            self.problem("duplicates", sample)
        self._pairs.add(key)
        scores = {side: readability(text) for side, text in (("source", source), ("plain", plain)) if text}
        for side, values in scores.items():
            self.record(f"{side} ", values)
        if source:
            self.sources[sample.split][source_key(source)] += 1
        if leans_on_context(source or plain):
            self.problem("not_standing_alone", sample)
        if source and plain:
            self.counts["pairs"] += 1
            self.record("gap ", {name: value - scores["plain"][name] for name, value in scores["source"].items()})
            self.record("", transformation(source, plain))
            if source.split() == plain.split():
                self.problem("copies", sample)
            elif changes_subject(source, plain):
                self.problem("subject_changes", sample)

    def summary(self, name: str) -> dict[str, Any] | None:
        if not len(values := np.asarray(self.values.get(name, ()))):
            return None
        deviation = float(values.std(ddof=1)) if len(values) > 1 else 0.0
        counts, edges = np.histogram(np.clip(values, *np.quantile(values, [0.005, 0.995])).round(9), _BINS)
        histogram = {"counts": counts.tolist(), "low": float(edges[0]), "high": float(edges[-1])}
        return {
            "mean": float(values.mean()),
            "deviation": deviation,
            "error": deviation / len(values) ** 0.5,
            "n": len(values),
            "histogram": histogram,
        }

    def worst(self) -> dict[str, list[dict[str, str]]]:
        names = ("place", "source", "plain", "note")
        return {
            problem: [dict(zip(names, row[1:], strict=True)) for row in sorted(rows, reverse=True)]
            for problem, rows in self._worst.items()
        }
