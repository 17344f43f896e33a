"""The audit of Basu et al.: quality, diversity and representativeness, and the faults that a builder should fix."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Any

from scipy.stats import ttest_1samp
from tqdm import tqdm

from plainmed.corpus.alignment import SENTENCE_MODEL
from plainmed.corpus.coverage import facets
from plainmed.corpus.measures import sentences_of
from plainmed.corpus.reading import Sample
from plainmed.corpus.tally import SourceKey, Tally, source_key
from plainmed.errors import InputError, ModelError
from plainmed.simplify.simplifier import check

NOT_MEASURED = "not measured"
_READABILITY = ("flesch_ease", "fkgl", "ari", "lexical_complexity")
_DIVERSITY = ("compression", "levenshtein_similarity", "words_added", "words_deleted", "words_kept", "sentence_splits")
_PROBLEMS = ("duplicates", "copies", "subject_changes", "not_standing_alone")
_MISALIGNED, _NEW_SENTENCE, _CHUNK = 0.4, 0.5, 256


@dataclass(frozen=True)
class Models:
    """A model that is None, or cannot be had, leaves its figures not measured."""

    sentences: str | None = SENTENCE_MODEL
    acceptability: str | None = "textattack/roberta-base-CoLA"
    embeddings: str | None = "openai-community/gpt2"
    facts: bool = True


def _share(tally: Tally, name: str) -> float | str:
    summary = tally.summary(name)
    return summary["mean"] if summary else NOT_MEASURED


def _compare_meanings(tally: Tally, pairs: Sequence[Sample], name: str) -> None:
    from plainmed.corpus.encoders import SentenceEncoder

    encode = SentenceEncoder(name)
    for start in tqdm(range(0, len(pairs), _CHUNK), "Comparing meanings", leave=False, disable=None):
        chunk = pairs[start : start + _CHUNK]
        texts = list(
            {part: None for pair in chunk for text in (pair.source, pair.plain) for part in (text, *sentences_of(text))}
        )
        vectors = dict(zip(texts, encode(texts), strict=True))
        for pair in chunk:
            similarity = float(vectors[pair.source] @ vectors[pair.plain])
            best = [
                max(vectors[ours] @ vectors[theirs] for ours in sentences_of(pair.source))
                for theirs in sentences_of(pair.plain)
            ]
            # An elaboration is a sentence with no counterpart, beside one that has one.
            tally.record(
                "", {"semantic_similarity": similarity, "elaboration": float(min(best) < _NEW_SENTENCE <= max(best))}
            )
            if similarity < _MISALIGNED:
                tally.problem("misaligned", pair, -similarity, f"Similarity {similarity:.2f}.")


def _judge_grammar(tally: Tally, samples: Sequence[Sample], name: str) -> None:
    from plainmed.corpus.encoders import Acceptability

    judge = Acceptability(name)
    for side in ("source", "plain"):
        if texts := [text for sample in samples if (text := getattr(sample, side))]:
            tally.values[f"{side} acceptable"].extend(judge(texts).astype(float))


def _classify(tally: Tally, samples: Sequence[Sample], name: str) -> None:
    from plainmed.corpus.classifiability import classifiability

    if (accuracy := classifiability(samples, name)) is not None:
        tally.record("", {"classifiability": accuracy})


def _check_facts(tally: Tally, pairs: Sequence[Sample], _: str) -> None:
    for pair in tqdm(pairs, "Checking facts", leave=False, disable=None):
        findings = check(pair.source, pair.plain, context=str(pair.fields.get("context") or "")).findings
        tally.record("", {"unfaithful": float(bool(findings))})
        if findings:
            exact = [finding for finding in findings if finding.kind in ("number", "unit", "drug", "side", "negation")]
            tally.problem("fact_check_failures", pair, len(exact), (exact or findings)[0].message)


def _run_models(tally: Tally, kept: Sequence[Sample], models: Models, fact_limit: int) -> list[str]:
    pairs, notes = [sample for sample in kept if sample.source and sample.plain], []
    for step, samples, name in (
        (_compare_meanings, pairs, models.sentences),
        (_judge_grammar, kept, models.acceptability),
        (_classify, kept, models.embeddings),
        (
            _check_facts,
            random.Random(0).sample(pairs, min(len(pairs), fact_limit)),
            "the fact check" if models.facts else None,
        ),
    ):
        try:
            if name and samples:
                step(tally, samples, name)
        except ModelError as error:
            notes.append(str(error))
    return notes


def _overlap(rows: Counter[SourceKey], among: Iterable[SourceKey]) -> dict[str, int]:
    known = [set(keys) for keys in zip(*among, strict=True)] or [set(), set()]
    return {name: sum(n for key, n in rows.items() if key[i] in known[i]) for i, name in enumerate(("exact", "loose"))}


def _leaks(tally: Tally, others: Mapping[str, Iterable[Sample]]) -> dict[str, dict[str, int]]:
    """How many rows of one split have their source in another."""
    sources = tally.sources
    splits = sorted(sources, key=lambda split: ("test", "val").index(split) if split in ("test", "val") else 2)
    leaks = {
        f"{first} in {second}": _overlap(sources[first], sources[second]) for first, second in combinations(splits, 2)
    }
    for name, samples in others.items():
        theirs: dict[str, Counter[SourceKey]] = defaultdict(Counter)
        for sample in samples:
            theirs[sample.split][source_key(sample.source)] += bool(sample.source)
        leaks |= {
            f"{name} {split} in this corpus": _overlap(rows, chain(*sources.values())) for split, rows in theirs.items()
        }
    return leaks


def _readability(tally: Tally, name: str) -> dict[str, Any]:
    gaps = tally.values.get(f"gap {name}", ())
    p_value = float(ttest_1samp(gaps, 0).pvalue) if len(set(gaps)) > 1 else None  # the paired t-test
    return {"source": tally.summary(f"source {name}"), "plain": tally.summary(f"plain {name}"), "p": p_value}


def audit(
    samples: Iterable[Sample], models: Models, others: Mapping[str, Iterable[Sample]], limit: int, fact_limit: int
) -> dict[str, Any]:
    """Word-level figures cover every row. The models see a seeded sample of at most `limit`."""
    tally, kept, rng = Tally(), list[Sample](), random.Random(0)
    for number, sample in enumerate(tqdm(samples, "Measuring", unit=" rows", leave=False, disable=None)):
        tally.add(sample)
        if number < limit:
            kept.append(sample)
        elif (place := rng.randrange(number + 1)) < limit:
            kept[place] = sample
    if not (rows := tally.counts["samples"]):
        raise InputError("The corpus holds no text.")
    notes, counts = _run_models(tally, kept, models, fact_limit), tally.counts
    problems = {name: {"count": counts[name], "of": rows} for name in _PROBLEMS}
    for name, measure in (("misaligned", "semantic_similarity"), ("fact_check_failures", "unfaithful")):
        problems |= {name: {"count": counts[name], "of": len(tally.values[measure])}} if measure in tally.values else {}
    coverage: dict[str, dict[str, float]] = {}
    for facet, name in facets():
        coverage.setdefault(facet, {})[name] = tally.coverage[facet, name] / rows
    return {
        "rows": rows,
        "pairs": counts["pairs"],
        "exact_copies": counts["copies"] / max(1, counts["pairs"]),
        "sampled": len(kept),
        "acceptability": {side: _share(tally, f"{side} acceptable") for side in ("source", "plain")},
        "classifiability": _share(tally, "classifiability"),
        "elaboration": _share(tally, "elaboration"),
        "readability": {name: _readability(tally, name) for name in _READABILITY},
        "diversity": {
            name: summary for name in (*_DIVERSITY, "semantic_similarity") if (summary := tally.summary(name))
        },
        "coverage": coverage,
        "problems": problems,
        "leaks": _leaks(tally, others),
        "worst": tally.worst(),
        "notes": notes,
    }
