"""Training pairs on disk, and the examples that the model sees."""

import json
import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from glob import glob
from pathlib import Path
from typing import Any

from plainmed.errors import InputError
from plainmed.runtime.persona import Persona
from plainmed.runtime.prompt import Hint, build_prompt
from plainmed.text.entries import Use
from plainmed.text.glossary import Glossary
from plainmed.text.shorthand import write_out
from plainmed.text.words import zipf

_FAMILIAR = 3.2  # a rewrite may leave a word this common unexplained


@dataclass(frozen=True)
class Pair:
    source: str
    context: str
    terms: tuple[tuple[str, str], ...]
    rewrites: dict[Persona, str]


@dataclass(frozen=True)
class Example:
    source: str
    prompt: str
    target: str
    personas: frozenset[Persona]


def read_records(patterns: Iterable[str], required: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    """The objects in the JSON Lines files that match."""
    for pattern in patterns:
        paths = sorted(glob(pattern))  # noqa: PTH207 (a pattern may be absolute)
        if not paths:
            raise InputError(f"No file matches {pattern}.")
        for path in paths:
            for number, line in enumerate(Path(path).read_bytes().splitlines(), 1):
                if not line.strip():
                    continue
                try:
                    record = json.loads(line)
                except ValueError as error:
                    raise InputError(f"{path}, line {number}: not JSON in UTF-8.") from error
                if not isinstance(record, dict) or not all(field in record for field in required):
                    raise InputError(f"{path}, line {number}: an object needs {' and '.join(required)}.")
                yield record


def read_pairs(patterns: Iterable[str]) -> list[Pair]:
    return [
        Pair(
            record["source"],
            record.get("context", ""),
            tuple((term, meaning) for term, meaning in record.get("terms", [])),
            {persona: record[persona] for persona in Persona if persona in record},
        )
        for record in read_records(patterns, ("source", "plain"))
    ]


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
        if (
            term.use != Use.AMBIGUOUS
            and overlaps in ([], [term.span])
            and (term.is_conveyed_by(rewrite) or is_passed_over)
        ):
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


def make_example(pair: Pair, rng: random.Random, hint_dropout: float) -> Example | None:
    """None for a pair that would teach the model to drop or invent a copy-only word."""
    text = write_out(pair.source).text
    rewrite, personas = _target(pair, rng)
    hints = _with_glossary(_hints(text, pair.terms), text, pair, rewrite)
    prompt = build_prompt(text, [hint for hint in hints if rng.random() >= hint_dropout], pair.context)
    target = prompt.shield(write_out(rewrite).text)
    explained = " ".join(text[start:end] for (start, end), _ in hints)
    for name, original in prompt.shielded.items():
        if name not in target and (name.startswith("Drug") or original not in explained):
            return None
    invented = build_prompt(re.sub(r"(Drug|Num|Name)\d+", "it", target), []).shielded.values()
    if any(word.lower() not in prompt.text.lower() for word in invented):
        return None
    return Example(pair.source, prompt.text, target, personas)
