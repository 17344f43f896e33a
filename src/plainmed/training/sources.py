"""Gathers the pairs that a recipe names."""

import random
from collections.abc import Iterator
from pathlib import Path

from plainmed.corpus.public import read_plaba, read_senior_articles
from plainmed.corpus.splits import fingerprint
from plainmed.runtime.persona import Persona
from plainmed.text.sentences import split_sentences
from plainmed.training.pairs import Pair, read_pairs
from plainmed.training.recipe import Data

_LEFT_OUT_OF_NOTES = frozenset({"a", "an", "the", "is", "are", "there", "your"})
_LONGEST = 260  # characters; longer ones cost much and are unlike notes


def _article_pairs(folder: Path) -> Iterator[Pair]:
    """Two sentences of an article, and the same in note form. Restoring them teaches style, and adds no fact."""
    for article in read_senior_articles(folder):
        sentences = [article[start:end] for start, end in split_sentences(article)]
        for first, second in zip(sentences[::2], sentences[1::2], strict=False):
            words = f"{first[:-1]}; {second[0].lower()}{second[1:]}".split()
            if first.endswith(".") and second.endswith(".") and not any(word.istitle() for word in words[1:]):
                note = " ".join(word for word in words if word.lower() not in _LEFT_OUT_OF_NOTES)
                yield Pair(note, "", (), {Persona.PLAIN: f"{first} {second}"})


def gather_pairs(data: Data, rng: random.Random) -> list[Pair]:
    public: list[Pair] = []
    if data.plaba:
        public += [Pair(source, "", (), {Persona.PLAIN: plain[0]}) for source, plain in read_plaba(data.plaba, "train")]
    if data.articles:
        public += _article_pairs(data.articles)
    pairs = read_pairs(data.pairs) + [pair for pair in public if len(pair.rewrites[Persona.PLAIN]) <= _LONGEST]
    pairs = list({(fingerprint(pair.source), pair.context, pair.terms): pair for pair in pairs}.values())
    return rng.sample(pairs, data.limit) if data.limit and data.limit < len(pairs) else pairs
