"""Turns a pair into what the model sees and should write, afresh for each epoch."""

import random
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

from plainmed.runtime.persona import Persona
from plainmed.runtime.prompt import Hint, Prompt, build_prompt
from plainmed.text.complexity import Complexity, measure
from plainmed.text.glossary import Glossary
from plainmed.text.shorthand import write_out
from plainmed.text.vocabulary import word_set
from plainmed.text.words import zipf
from plainmed.training.pairs import Pair
from plainmed.training.recipe import Data

_FAMILIAR = 3.2  # a rewrite may leave a word this common unexplained
# Smaller numbers are tied to words such as "twice", and to plurals.
_NUMBER = re.compile(r"(?<![\w.])(?:[5-9]|[1-9]\d\d?)(?!\w|\.\d)")
_SIDE = re.compile(r"\b(left|right)\b(?=\W*(\w*))", re.I)
_OTHER_SIDE = {"left": "right", "right": "left", "Left": "Right", "Right": "Left"}


@dataclass(frozen=True)
class Example:
    source: str
    prompt: str
    target: str
    personas: frozenset[Persona]
    complexity: Complexity  # of the source


def _hints(text: str, terms: Iterable[tuple[str, str]]) -> list[Hint]:
    hints: list[Hint] = []
    for term, meaning in sorted(terms, key=lambda item: -len(item[0])):
        for match in re.finditer(rf"(?<!\w){re.escape(write_out(term).text)}(?!\w)", text, re.I):
            says_more = meaning.lower() != match[0].lower() and match[0].lower() == term.lower()
            if says_more and all(match.end() <= start or end <= match.start() for (start, end), _ in hints):
                hints.append((match.span(), meaning))
    return hints


def _with_glossary(hints: list[Hint], text: str, pair: Pair, rewrite: str) -> list[Hint]:
    """In use the hints come from the glossary, so its wording is taught wherever the rewrite fits it."""
    result = dict(hints)
    for term in Glossary().find(text, pair.context):
        overlaps = [span for span in result if span[0] < term.span[1] and term.span[0] < span[1]]
        is_passed_over = not overlaps and term.text.lower() in rewrite.lower() and zipf(term.text.lower()) > _FAMILIAR
        if term.is_replaceable and overlaps in ([], [term.span]) and (term.is_conveyed_by(rewrite) or is_passed_over):
            result[term.span] = term.meaning
    return list(result.items())


def _target(pair: Pair, rng: random.Random) -> tuple[str, frozenset[Persona]]:
    """One of the pair's rewrites. Closing sentences combine with any body."""
    plain = pair.rewrites[Persona.PLAIN]
    chosen = [persona for persona in pair.rewrites if persona != Persona.PLAIN and rng.random() < 0.75]
    closings = [p for p in (Persona.REPHRASE, Persona.EMPATHIC) if p in chosen and pair.rewrites[p].startswith(plain)]
    body = next((persona for persona in chosen if persona not in closings), Persona.PLAIN)
    text = pair.rewrites[body] + "".join(pair.rewrites[persona][len(plain) :] for persona in closings)
    return text, frozenset({Persona.PLAIN, body, *closings})


def _is_lossy(prompt: Prompt, target: str, explained: str) -> bool:
    """Whether it would teach the model to drop or invent a copy-only word."""
    for name, original in prompt.shielded.items():
        if name not in target and (name.startswith("Drug") or original not in explained):
            return True
    invented = build_prompt(re.sub(r"(Drug|Num|Name)\d+", "it", target), []).shielded.values()
    return any(word.lower() not in prompt.text.lower() for word in invented)


def _swap_numbers(texts: list[str], rng: random.Random) -> list[str]:
    ours, theirs = (Counter(_NUMBER.findall(text)) for text in texts)
    ranges = {1: (5, 10), 2: (10, 100), 3: (100, 1000)}
    others = {n: str(rng.randrange(*ranges[len(n)])) for n in ours if ours[n] == theirs[n]}
    return [_NUMBER.sub(lambda match: others.get(match[0], match[0]), text) for text in texts]


def _swap_sides(texts: list[str]) -> list[str]:
    """Not where the word may be no side, as in "right away" or "left in place"."""
    ours, theirs = (_SIDE.findall(text.lower()) for text in texts)
    is_side = all(after not in ("away", "now", *word_set("function-words.txt")) for _, after in ours + theirs)
    if not is_side or sorted(side for side, _ in ours) != sorted(side for side, _ in theirs):
        return texts
    return [_SIDE.sub(lambda match: _OTHER_SIDE.get(match[0]) or _OTHER_SIDE[match[0].lower()], t) for t in texts]


def with_swaps(example: Example, rng: random.Random) -> Example:
    """Other numbers and sides in both texts, so that the model copies them. Medicines are placeholders already."""
    prompt, target = _swap_sides(_swap_numbers([example.prompt, example.target], rng))
    return replace(example, prompt=prompt, target=target)


def make_examples(pair: Pair, data: Data, epochs: int, seed: int) -> list[Example | None]:
    """One for each epoch."""
    rng, text = random.Random(f"{seed} {pair.source}"), write_out(pair.source).text
    own = _hints(text, pair.terms)
    hints_for = cache(lambda rewrite: own if pair.literal else _with_glossary(own, text, pair, rewrite))

    @cache
    def build(hints: tuple[Hint, ...], rewrite: str, personas: frozenset[Persona]) -> Example | None:
        prompt = build_prompt(text, hints, pair.context, literal=pair.literal)
        target = prompt.shield(write_out(rewrite).text)
        if not data.lossy and _is_lossy(prompt, target, " ".join(text[slice(*span)] for span, _ in hints)):
            return None
        return Example(pair.source, prompt.text, target, personas, measure(pair.source))

    examples = []
    for _ in range(epochs):
        rewrite, personas = _target(pair, rng)
        example = build(tuple(h for h in hints_for(rewrite) if rng.random() >= data.hint_dropout), rewrite, personas)
        examples.append(with_swaps(example, rng) if example and rng.random() < data.swaps else example)
    return examples
