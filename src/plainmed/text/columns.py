"""Turns a table that is lined up with spaces into one with bars, so that an empty cell keeps its place."""

import re
from collections.abc import Iterable
from itertools import groupby

from plainmed.text.words import Span

_CELL = re.compile(r"\S+(?: {1,2}\S+)*")


def covered(spans: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    """The stretches that the spans cover, left to right."""
    stretches: list[tuple[float, float]] = []
    for left, right in sorted(spans):
        if stretches and left < stretches[-1][1]:
            stretches[-1] = (stretches[-1][0], max(stretches[-1][1], right))
        else:
            stretches.append((left, right))
    return stretches


def _cells(line: str) -> list[Span]:
    return [cell.span() for cell in _CELL.finditer(line)]


def _is_lined_up(line: str) -> bool:
    is_other = re.match(r"\s*(?:[-*•]|\w{1,2}[.)]) |.*[|\t]|.*\w: .*   \w[\w ]*: ", line[:300])
    return len(_cells(line)) > 1 and not is_other


def _with_bars(lines: list[str]) -> list[str]:
    columns = covered(span for line in lines for span in _cells(line))
    if len(lines) < 2 or len(columns) < 2:
        return lines
    return [f"| {' | '.join(' '.join(line[int(a) : int(b)].split()) for a, b in columns)} |" for line in lines]


def mark_columns(text: str) -> str:
    runs = groupby(text.split("\n"), _is_lined_up)
    return "\n".join(line for is_table, run in runs for line in (_with_bars(list(run)) if is_table else run))
