"""A line of words on a PDF page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from pdfplumber.utils import cluster_objects

Word = dict[str, Any]
ITEM = re.compile(r"(?:[•▪◦●○■□‣·*–-]|\d{1,2}[.)]|[a-h][.)])(?: |$)")
_CELL_GAP = 1.3  # in font sizes


@dataclass(frozen=True)
class Line:
    words: list[Word]
    table: str = ""  # a ruled table stands in the flow as one line

    @property
    def text(self) -> str:
        return " ".join(word["text"] for word in self.words)

    @property
    def size(self) -> float:
        return float(median(word["size"] for word in self.words))

    def edge(self, side: str) -> float:
        return float((max if side in ("x1", "bottom") else min)(word[side] for word in self.words))

    def cells(self) -> list["Line"]:
        """Its parts between wide gaps. A list marker stays with its item."""
        cells = [[self.words[0]]]
        for word in self.words[1:]:
            is_marker = len(cells[-1]) == 1 and len(cells) == 1 and ITEM.fullmatch(cells[0][0]["text"])
            if word["x0"] - cells[-1][-1]["x1"] > _CELL_GAP * self.size and not is_marker:
                cells.append([])
            cells[-1].append(word)
        return [Line(words) for words in cells]


def find_lines(words: Sequence[Word]) -> list[Line]:
    rows = cluster_objects(list(words), lambda word: (word["top"] + word["bottom"]) / 2, 3.5)
    return [Line(sorted(row, key=lambda word: word["x0"])) for row in rows]
