"""Reads the vocabulary files that ship with the package."""

import csv
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

DATA = Path(__file__).parent / "data"


def read_lines(path: Path) -> list[str]:
    """The lines of a list, without blanks and comments."""
    return [line for line in path.read_text("utf-8").splitlines() if line.strip() and not line.startswith("# ")]


@cache
def word_set(name: str) -> frozenset[str]:
    return frozenset(read_lines(DATA / name))


def read_table(path: Path) -> list[dict[str, str]]:
    """The rows of a pipe-separated table with a header."""
    return list(csv.DictReader(read_lines(path), delimiter="|", quoting=csv.QUOTE_NONE, restval=""))


def split_list(cell: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in cell.split(",") if item.strip())


def any_of(phrases: Iterable[str]) -> str:
    """A pattern that prefers the longest of the phrases."""
    return "(?:" + "|".join(re.escape(phrase) for phrase in sorted(phrases, key=lambda p: (-len(p), p))) + ")"
