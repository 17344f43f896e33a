"""Turns the words of a PDF page into lines, columns and tables, by where they stand."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import fmean, median
from typing import Any

from pdfplumber.utils import cluster_objects

from plainmed.documents.readers.extracted import table_text

Word = dict[str, Any]
_ITEM = re.compile(r"(?:[•▪◦●○■□‣·*–-]|\d{1,2}[.)])(?: |$)")
_CELL_GAP = 1.3  # in font sizes
_PROSE_WORDS = 4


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
            is_marker = len(cells[-1]) == 1 and len(cells) == 1 and _ITEM.fullmatch(cells[0][0]["text"])
            if word["x0"] - cells[-1][-1]["x1"] > _CELL_GAP * self.size and not is_marker:
                cells.append([])
            cells[-1].append(word)
        return [Line(words) for words in cells]


def find_lines(words: Sequence[Word]) -> list[Line]:
    rows = cluster_objects(list(words), lambda word: (word["top"] + word["bottom"]) / 2, 3.5)
    return [Line(sorted(row, key=lambda word: word["x0"])) for row in rows]


def _sides(lines: Sequence[Line], middle: float) -> tuple[list[Line], list[Line]]:
    left, right = (
        [Line(part, line.table) for line in lines if (part := [w for w in line.words if (w["x0"] < middle) == is_left])]
        for is_left in (True, False)
    )
    return left, right


def _are_columns(left: Sequence[Line], right: Sequence[Line]) -> bool:
    """Two columns run on by themselves. In a table without rules, each right cell belongs to the left one."""
    if len(left) < 3 or not right or any(fmean(len(line.cells()) for line in side) > 1.3 for side in (left, right)):
        return False
    level = sum(any(abs(line.edge("top") - other.edge("top")) < 2 for other in left) for line in right) / len(right)
    wordy = all(fmean(len(line.words) for line in side) >= _PROSE_WORDS for side in (left, right))
    has_lists = all(sum(bool(_ITEM.match(line.text)) for line in side) > 1 for side in (left, right))
    has_sentences = all(any(re.search(r"[a-z]\.(?: |$)", line.text) for line in side) for side in (left, right))
    return (level < 0.6 and len(right) > 2) or has_lists or (wordy and has_sentences)


def _crosses(line: Line, middle: float) -> bool:
    return any(cell.edge("x0") < middle < cell.edge("x1") for cell in line.cells())


def split_columns(lines: Sequence[Line], width: float) -> Iterator[list[Line]]:
    """Runs of lines in reading order."""
    gutters = [width * share / 100 for share in sorted(range(34, 67), key=lambda share: abs(share - 50))]
    middle = min(gutters, key=lambda x: sum(_crosses(line, x) for line in lines))
    pending: list[Line] = []
    for crosses, group in groupby(lines, lambda line: _crosses(line, middle)):
        run = list(group)
        if not crosses and _are_columns(*(sides := _sides(run, middle))):
            yield from filter(None, (pending, *sides))
            pending = []
        else:
            pending += run
    if pending:
        yield pending


def _unruled_table(lines: Sequence[Line]) -> str:
    starts = [cell.edge("x0") for cell in max((line.cells() for line in lines), key=len)]
    rows: list[list[str]] = []
    for line in lines:
        row = [""] * len(starts)
        for cell in line.cells():
            column = min(range(len(starts)), key=lambda index: abs(starts[index] - cell.edge("x0")))
            row[column] += " " + cell.text
        if rows and not row[0]:  # a cell's second line
            rows[-1] = [above + below for above, below in zip(rows[-1], row, strict=True)]
        else:
            rows.append(row)
    return table_text(rows)


def _continues(line: Line, above: Line, right: float, left: float) -> bool:
    """A line is a wrap if its first word would not have fitted on the line above."""
    first = line.words[0]
    is_full = above.edge("x1") + first["x1"] - first["x0"] + line.size / 2 > right and right - left > 14 * line.size
    is_new = _ITEM.match(line.text) or above.text.endswith(":") or re.match(r"[A-Z][\w ]{0,25}: ", line.text)
    runs_on = not line.text[0].isupper() or line.edge("x0") > above.edge("x0") + 2 or "." in above.text + line.text
    return bool(is_full and runs_on and not is_new and abs(line.size - above.size) < 0.6)


def _heading_level(line: Line, body_size: float) -> int:
    is_bold = all("bold" in word["fontname"].lower() for word in line.words)
    if len(line.words) > 10 or _ITEM.match(line.text) or line.text.endswith((".", ",")):
        return 0
    if line.size > 1.12 * body_size:
        return 1 if line.size > 1.5 * body_size else 2
    return 3 if is_bold and not re.search(r": |\d ?mg", line.text) else 0


def column_text(lines: Sequence[Line], body_size: float) -> str:
    left, right = min(line.edge("x0") for line in lines), max(line.edge("x1") for line in lines)
    markers = sorted({round(line.edge("x0") / 6) for line in lines if _ITEM.match(line.text)})
    steps = [below.edge("top") - above.edge("top") for above, below in pairwise(lines)]
    leading = min([step for step in steps if step > 0.9 * body_size], default=body_size)
    text, index, above = "", 0, None
    while index < len(lines):
        line, end = lines[index], index + 1
        if len(line.cells()) > 1:
            while (
                end < len(lines)
                and not lines[end].table
                and (len(lines[end].cells()) > 1 or lines[end].edge("x0") > line.edge("x0") + 4 * body_size)
            ):
                end += 1
        is_close = above is not None and line.edge("top") - above.edge("top") < 1.25 * leading * line.size / body_size
        level = _heading_level(line, body_size)
        if line.table or end > index + 1:
            text, above = f"{text}\n\n{line.table or _unruled_table(lines[index:end])}", None
        elif above and is_close and _continues(line, above, right, left) and level == _heading_level(above, body_size):
            text, above = text + ("\n" if re.search("[a-z]-$", above.text) else " ") + line.text, line
        elif level:
            text, above = f"{text}\n\n{'#' * level} {line.text}", line
        elif _ITEM.match(line.text):
            indent = "  " * markers.index(round(line.edge("x0") / 6))
            text, above = f"{text}\n{indent}{re.sub(r'^[•▪◦●○■‣·] ', '- ', line.text)}", line
        else:
            text, above = text + ("\n" if is_close else "\n\n") + line.text, line
        index = end
    return text.strip("\n")
