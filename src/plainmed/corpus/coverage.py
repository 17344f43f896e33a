"""Which subdomains, topics and PICO elements a text touches, by its words."""

import re
from functools import cache
from pathlib import Path

from plainmed.text.vocabulary import any_of, read_table


@cache
def facets() -> dict[tuple[str, str], re.Pattern[str]]:
    rows = read_table(Path(__file__).parent / "data" / "coverage.psv")
    return {(row["facet"], row["name"]): re.compile(rf"\b{any_of(row['beginnings'].split())}") for row in rows}


def touched(text: str) -> list[tuple[str, str]]:
    text = text.lower()
    return [facet for facet, pattern in facets().items() if pattern.search(text)]
