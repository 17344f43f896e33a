"""Reads a PDF's tables, with rules or without."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

from plainmed.documents.readers.extracted import table_text
from plainmed.documents.readers.pdf_lines import Line
from plainmed.text.columns import covered

_ROW_GAP = 0.45  # in font sizes


def ruled_table(table: Any) -> str:
    """A merged cell is repeated in each place that it covers, unless it is a title across the whole row."""
    texts = table.extract(x_tolerance_ratio=0.15)
    boxes = {
        box: text or ""
        for row, found in zip(table.rows, texts, strict=True)
        for box, text in zip(row.cells, found, strict=True)
        if box
    }
    lefts, rows = sorted({box[0] for box in boxes}), []
    for row in table.rows:
        covering = [next((b for b in boxes if b[0] <= x < b[2] and b[1] <= row.bbox[1] < b[3]), None) for x in lefts]
        cells = [re.sub(r"(?<=[a-z])-\n", "-", boxes.get(box, "")) for box in covering]
        rows.append(cells[:1] if len(set(covering)) == 1 else cells)
    return table_text(rows)


def _columns(lines: Sequence[Line]) -> list[tuple[float, float]]:
    return covered((cell.edge("x0"), cell.edge("x1")) for line in lines for cell in line.cells())


def table_end(lines: Sequence[Line], start: int) -> int:
    """How far a table without rules runs: while lines stay close and keep to its columns."""
    end = start + 1
    while len(lines[start].cells()) > 1 and end < len(lines) and not lines[end].table:
        line, above = lines[end], lines[end - 1]
        is_inside = any(len(below.cells()) > 1 for below in lines[end + 1 : end + 2]) and line.size <= above.size
        gap = (line.edge("top") - above.edge("bottom")) / line.size
        is_cell = len(line.cells()) > 1 or line.edge("x0") > lines[start].edge("x0") + 4 * line.size
        is_near = gap < _ROW_GAP or any(
            len(below.cells()) > 1 and below.edge("top") < line.edge("bottom") for below in lines[end + 1 : end + 2]
        )
        if (
            gap > 3
            or not (is_cell or is_near or (is_inside and gap < 1))
            or len(_columns(lines[start : end + 1])) < len(_columns(lines[start:end]))
        ):
            break
        end += 1
    return end


def _row_starts(lines: Sequence[Line], rules: Sequence[float], second_column: float) -> list[bool]:
    """For each line after the first: by the rules between rows, else the gaps, else a filled first cell."""
    ruled = [
        any(above.edge("top") < y - above.size / 2 < line.edge("top") for y in rules) for above, line in pairwise(lines)
    ]
    bottoms = accumulate((line.edge("bottom") for line in lines), max)
    apart = [line.edge("top") - bottom > _ROW_GAP * line.size for bottom, line in zip(bottoms, lines[1:], strict=False)]
    for starts in (ruled, apart):
        if sum(starts) > 1 and (starts is ruled or not all(starts)):
            return starts
    opens = [
        len(line.cells()) > 1 or (is_apart and line.text[0].isupper())
        for line, is_apart in zip(lines[1:], apart, strict=True)
    ]
    return [line.edge("x0") < second_column and does for line, does in zip(lines[1:], opens, strict=True)]


def unruled_table(lines: Sequence[Line], rules: Sequence[float]) -> str:
    columns = _columns(lines)
    rows: list[list[str]] = []
    for line, starts in zip(
        lines, [True, *_row_starts(lines, rules, columns[min(1, len(columns) - 1)][0])], strict=True
    ):
        rows += [[""] * len(columns)] * starts
        for cell in line.cells():
            rows[-1][sum(left <= cell.edge("x0") for left, _ in columns) - 1] += " " + cell.text
    return table_text(rows)
