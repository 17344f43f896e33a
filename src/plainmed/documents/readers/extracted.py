"""What a reader returns."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from plainmed.text.medicines import find_medicines
from plainmed.text.words import keys

# What letters stand for in the Symbol font. Read as letters, 25 µg would be 25 mg.
SYMBOL_FONT = str.maketrans("mab³‡£", "µαβ≥≥≤") | {
    0xF000 + ord(a): b for a, b in zip("mab³£±°´", "µαβ≥≤±°×", strict=True)
}
LEFT_OUT = "Crossed-out or hidden text is left out. Look at the original if it matters."


class Extracted(NamedTuple):
    text: str
    notices: tuple[str, ...] = ()  # what could not be read, and what to do about it


def table_text(rows: Sequence[Sequence[str]]) -> str:
    width = max(map(len, rows))
    cells = [[" ".join(cell.replace("|", "/").split()) for cell in row] + [""] * (width - len(row)) for row in rows]
    lines = [f"| {' | '.join(row)} |" for row in cells if any(row)]
    return "\n".join([*lines[:1], "|---" * width + "|", *lines[1:]]) if lines else ""


def picture_notice(count: int, place: str = "The document") -> str:
    return f"{place} has {count} picture{'s' * (count > 1)}, which cannot be read. Type in any words that matter."


def could_be_heading(text: str) -> bool:
    """Whether a line in bold or large type may be a heading. A medicine's name is only being stressed."""
    words = keys(text)
    return (
        len(text.split()) <= 10
        and not re.search(r"[.,]$|\n", text)
        and not any(start == 0 for start, _ in find_medicines(words))
    )
