"""Applies replacements and insertions to a text."""

from collections.abc import Iterable

from plainmed.text.words import Span

Edit = tuple[Span, str]


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Of two edits that overlap, the first one wins."""
    pieces, done = [], 0
    for (start, end), replacement in sorted(edits, key=lambda edit: edit[0]):
        if start >= done:
            pieces += [text[done:start], replacement]
            done = end
    return "".join(pieces) + text[done:]
