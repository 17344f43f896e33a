"""Harmonises a corpus as section 4.2 of GENSIM does: repair, normalise, de-duplicate, label and split."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from plainmed.corpus.measures import sentences_of
from plainmed.corpus.reading import Sample
from plainmed.corpus.splits import fingerprint, is_held_out
from plainmed.corpus.synonyms import Normalizer, glossary_names, umls_names
from plainmed.documents.formats import replacing
from plainmed.errors import InputError
from plainmed.text.complexity import measure
from plainmed.text.reading import clean
from plainmed.text.words import keys

SPLITS = ("train", "val", "test")
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "``": '"', "''": '"'}
_CARRIED = ("context", "terms", "explain", "empathic", "rephrase")


def repair(text: str) -> str:
    """Undoes tokenisation and hard wraps, and puts one space between sentences."""
    text = re.sub("|".join(map(re.escape, _BRACKETS)), lambda mark: _BRACKETS[mark[0]], " ".join(clean(text).split()))
    text = re.sub(r" (?=[,.;:?!%)\]](?: |$)|'s\b|n't\b)|(?<=[(\[]) ", "", text)
    return " ".join(sentences_of(text))


class _Groups:
    """Rows that share a text on either side, however indirectly, must fall in one split."""

    def __init__(self) -> None:
        self._parents: dict[bytes, bytes] = {}

    def root(self, key: bytes) -> bytes:
        while (parent := self._parents.get(key, key)) != key:
            self._parents[key] = self._parents.get(parent, parent)
            key = parent
        return key

    def join(self, first: bytes, second: bytes) -> None:
        low, high = sorted((self.root(first), self.root(second)))
        self._parents[high] = low


def _keys(sample: Sample) -> tuple[bytes, bytes]:
    return fingerprint(sample.source or sample.plain), fingerprint(sample.plain or sample.source)


def prepare(read: Callable[[], Iterable[Sample]], folder: Path, umls: Path | None, held_out: float) -> dict[str, int]:
    """Writes train, val and test as JSON Lines. `held_out` is the share of each of the last two."""
    names = umls_names(umls, {key for sample in read() for key in keys(sample.source)}) if umls else glossary_names()
    normalize, groups = Normalizer(names), _Groups()

    def cleaned() -> Iterator[Sample]:
        return (
            replace(sample, source=normalize(repair(sample.source)), plain=repair(sample.plain)) for sample in read()
        )

    rows = 0
    for rows, sample in enumerate(cleaned(), 1):  # noqa: B007 (it counts them)
        groups.join(*_keys(sample))
    if not rows:
        raise InputError("The corpus holds no text.")
    counts, seen = Counter(dict.fromkeys((*SPLITS, "duplicates"), 0)), set[tuple[object, ...]]()
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        paths = {split: stack.enter_context(replacing(folder / f"{split}.jsonl")) for split in SPLITS}
        files = {split: stack.enter_context(path.open("w", encoding="utf-8")) for split, path in paths.items()}
        for sample in cleaned():
            if (key := (*_keys(sample), *re.findall(r"[<>≤≥]|\d[\d.]*\d|\d", sample.source + sample.plain))) in seen:
                counts["duplicates"] += 1
                continue
            seen.add(key)
            group = groups.root(_keys(sample)[0]).hex()
            split = "test" if is_held_out(group, held_out) else "val" if is_held_out(group, 2 * held_out) else "train"
            texts = {"source": sample.source, "plain": sample.plain}
            labels = {
                side: {k: round(v, 2) for k, v in measure(text)._asdict().items()}
                for side, text in texts.items()
                if text
            }
            carried = {name: sample.fields[name] for name in _CARRIED if sample.fields.get(name)}
            files[split].write(json.dumps(texts | carried | {"labels": labels}, ensure_ascii=False, default=str) + "\n")
            counts[split] += 1
    return dict(counts)
