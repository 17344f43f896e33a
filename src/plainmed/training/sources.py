"""Gathers the pairs that a recipe names."""

import random
from collections.abc import Iterator
from pathlib import Path

from plainmed.corpus.public import read_plaba, read_senior_articles
from plainmed.corpus.reading import read_simpledc
from plainmed.corpus.splits import fingerprint
from plainmed.runtime.persona import Persona
from plainmed.text.entries import Use
from plainmed.text.glossary import Glossary
from plainmed.text.sentences import split_sentences
from plainmed.text.shorthand import write_out
from plainmed.training.pairs import Pair, read_pairs
from plainmed.training.recipe import Data, PublicData

_LEFT_OUT_OF_NOTES = frozenset({"a", "an", "the", "is", "are", "there", "your"})


def _article_pairs(folder: Path) -> Iterator[Pair]:
    """Two sentences of an article, and the same in note form. Restoring them teaches style, and adds no fact."""
    for article in read_senior_articles(folder):
        sentences = [article[start:end] for start, end in split_sentences(article)]
        for first, second in zip(sentences[::2], sentences[1::2], strict=False):
            words = f"{first[:-1]}; {second[0].lower()}{second[1:]}".split()
            if first.endswith(".") and second.endswith(".") and not any(word.istitle() for word in words[1:]):
                note = " ".join(word for word in words if word.lower() not in _LEFT_OUT_OF_NOTES)
                yield Pair(note, "", (), {Persona.PLAIN: f"{first} {second}"})


def _glossary_terms(source: str) -> tuple[tuple[str, str], ...]:
    terms = Glossary().find(write_out(source).text)
    return tuple((term.text, term.meaning) for term in terms if term.use != Use.AMBIGUOUS)


def public_pairs(data: PublicData) -> list[Pair]:
    pairs = []
    for read, folder in ((read_plaba, data.plaba), (read_simpledc, data.simpledc)):
        if folder:
            tested = {fingerprint(source) for source, _ in read(folder, "test")}
            pairs += [
                Pair(source, "", _glossary_terms(source), {Persona.PLAIN: plain})
                for source, versions in read(folder, "train")
                for plain in versions
                if fingerprint(source) not in tested and len(plain) <= data.longest
            ]
    return pairs


def gather_pairs(data: Data, rng: random.Random) -> list[Pair]:
    pairs = read_pairs(data.pairs)
    if data.articles:
        pairs += [pair for pair in _article_pairs(data.articles) if len(pair.rewrites[Persona.PLAIN]) <= data.longest]
    pairs = [
        *{(fingerprint(pair.source), pair.context, pair.terms, pair.literal): pair for pair in pairs}.values(),
        *public_pairs(data),
    ]
    return rng.sample(pairs, data.limit) if data.limit and data.limit < len(pairs) else pairs
