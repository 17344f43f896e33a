"""Spoils a good rewrite in one way, to show the verifier errors that our own model makes too rarely."""

import random
import re
from collections.abc import Callable, Sequence

from plainmed.runtime.persona import Persona
from plainmed.text.sentences import split_sentences
from plainmed.training.pairs import Pair

# A pattern and what replaces it.
_EDITS = {
    "negation": [
        (r"\b(is|are|was|were|should|will) not\b", r"\1"),
        (r"\bno\b(?! more| longer| less)", "some"),
        (r"\b(is|was|were)\b(?! no)", r"\1 not"),
        (r"\bwithout\b", "with"),
    ],
    "certainty": [(r"\b(may|might|could)\b", "will"), (r"\b(likely|probably|possibly) ", ""), (r"\bwill\b", "may")],
    "condition": [
        (r"\b[Ii]f [^,.]+, ", ""),
        (r" (if|unless) [^,.]+", ""),
        (r"\bunless\b", "if"),
        (r" as needed\b", ""),
    ],
    "action": [
        (r"\bstop", "start"),
        (r"\bStop\b", "Continue"),
        (r"\bStart\b", "Stop"),
        (r"\bRaise\b", "Lower"),
        (r"\bLower\b", "Raise"),
        (r"\bKeep\b", "Stop"),
    ],
    "meaning": [
        (r"\bhigh\b", "low"),
        (r"\blow\b", "high"),
        (r"\bbefore\b", "after"),
        (r"\bafter\b", "before"),
        (r"\bbetter\b", "worse"),
        (r"\bupper\b", "lower"),
    ],
    "limit": [(r"\b(at least|up to|more than|less than) (?=\d)", "")],
    "omission": [(r"(?<=\w), [\w ]{4,25}(?=,? (and|or) )", ""), (r",? (and|or) [a-z ]{4,25}(?=\.)", "")],
}


def _sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in split_sentences(text)]


def _edit(kind: str) -> Callable[[Pair, Pair, random.Random], str | None]:
    def apply(pair: Pair, _: Pair, rng: random.Random) -> str | None:
        text = pair.rewrites[Persona.PLAIN]
        meanings = [meaning for _, meaning in pair.terms]
        # Spoiling a definition's own wording rarely changes a fact.
        found = [
            (m, new)
            for old, new in _EDITS[kind]
            for m in re.finditer(old, text)
            if not any(m[0] in meaning for meaning in meanings)
        ]
        if not found:
            return None
        match, replacement = rng.choice(found)
        return text[: match.start()] + match.expand(replacement) + text[match.end() :]

    return apply


def _wrong_meaning(pair: Pair, other: Pair, rng: random.Random) -> str | None:
    text = pair.rewrites[Persona.PLAIN]
    ours, theirs = ([meaning for _, meaning in p.terms if " " in meaning] for p in (pair, other))
    used = [meaning for meaning in ours if meaning in text]
    return text.replace(rng.choice(used), rng.choice(theirs), 1) if used and theirs else None


def _dropped_sentence(pair: Pair, _: Pair, rng: random.Random) -> str | None:
    sentences = _sentences(pair.rewrites[Persona.PLAIN])
    claims = [
        s for s in sentences if not re.match(r"This|These|That|It", s) and " means " not in s and " is a" not in s
    ]
    if len(claims) < 2:
        return None
    sentences.remove(rng.choice(claims))
    return " ".join(sentences)


_CORRUPTIONS = [*((kind, _edit(kind)) for kind in _EDITS), ("meaning", _wrong_meaning), ("omission", _dropped_sentence)]


def corrupt(pair: Pair, others: Sequence[Pair], rng: random.Random) -> tuple[str, str]:
    """The kind of error, and the rewrite with it."""
    for kind, corruption in rng.sample(_CORRUPTIONS, 6):
        text = corruption(pair, rng.choice(others), rng)
        if text and text != pair.rewrites[Persona.PLAIN]:
            return kind, text
    return "addition", f"{pair.rewrites[Persona.PLAIN]} {_sentences(rng.choice(others).rewrites[Persona.PLAIN])[0]}"
