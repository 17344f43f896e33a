"""What a reader returns."""

from collections.abc import Sequence
from typing import NamedTuple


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
