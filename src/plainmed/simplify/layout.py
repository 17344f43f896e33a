"""Regroups a result's segments into the blocks that they came from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from plainmed.documents.elements import Element
from plainmed.simplify.results import SegmentResult
from plainmed.text.document import Document, Role
from plainmed.text.edits import edited
from plainmed.text.lines import Block, Kind, split_blocks


@dataclass(frozen=True)
class Piece:
    element: Element  # a table has one row here, whose level is 1 if it is the first
    source: str
    segments: tuple[SegmentResult, ...]


def _cells(line: str) -> tuple[str, ...]:
    line = line.strip(" ").removeprefix("|").removesuffix("|")
    return tuple(cell.strip() for cell in re.split(r"[|\t]", line))


def _element(block: Block, text: str, marker: str, segments: Sequence[SegmentResult], opens_table: bool) -> Element:
    if block.kind == Kind.ROW:
        return Element("table", level=opens_table, rows=(_cells(text),))
    text = " ".join(text.split())
    if block.kind == Kind.HEADING:
        return Element("heading", text.strip("*"), max(1, block.indent))
    if block.kind == Kind.ITEM:
        number, box = re.search(r"\(?\w+[.)]", marker), re.search(r"\[.\] |[□☐]", marker)
        return Element("item", (box[0].strip() + " " if box else "") + text, block.indent, number[0] if number else "")
    is_title = len(segments) == 1 and segments[0].role == Role.LEAD_IN and len(text.split()) <= 8
    return Element("heading", text, 6) if is_title else Element("paragraph", text)


def find_pieces(document: Document, results: Sequence[SegmentResult]) -> Iterator[Piece]:
    pairs, position, whole = list(zip(document.segments, results, strict=True)), 0, document.text
    blocks = split_blocks(whole)
    for above, block in zip([None, *blocks], blocks, strict=False):
        first = position
        while position < len(pairs) and pairs[position][0].span[0] < block.end:
            position += 1
        if inside := pairs[first:position]:
            source = whole[block.start : block.end]
            edits = []
            for segment, result in inside:
                start, end = segment.span
                edits.append(
                    ((start - block.start, end - block.start), " " * (whole[start - 1 : start] == ".") + result.text)
                )
            marker = whole[whole.rfind("\n", 0, block.start) + 1 : block.start]
            segments = tuple(result for _, result in inside)
            opens_table = above is None or above.kind != Kind.ROW
            element = _element(block, edited(source, edits), marker, segments, opens_table)
            yield Piece(element, " ".join(source.split()), segments)


def _in_sequence(elements: Sequence[Element], top: int) -> Iterator[Element]:
    """Heading levels that start at `top` and skip none, as screen readers need."""
    open_levels: list[int] = []
    for element in elements:
        if element.kind == "heading":
            open_levels = [level for level in open_levels if level < element.level] + [element.level]
            element = replace(element, level=min(6, top + len(open_levels) - 1))
        yield element


def _as_lists(table: Element) -> list[Element]:
    """In large print a wide table does not fit the paper, so each row becomes an item with its cells under it."""
    header, *rows = table.rows
    return [
        Element("item", f"{name}: {cell}" if name else cell, min(column, 1))
        for row in rows
        for column, (name, cell) in enumerate(zip(header, row, strict=True))
        if cell or column == 0
    ]


def join_elements(elements: Sequence[Element], top: int, widest: int = 1000) -> list[Element]:
    """Joins rows into tables of at most `widest` columns, and numbers the headings from `top`."""
    groups: list[list[Element]] = []
    for element in _in_sequence(elements, top):
        if element.kind == "table" and not element.level and groups and groups[-1][0].kind == "table":
            groups[-1].append(element)
        else:
            groups.append([element])
    joined = []
    for group in groups:
        rows = [row for element in group for row in element.rows]
        width = max(map(len, rows), default=0)
        table = Element("table", rows=tuple(row + ("",) * (width - len(row)) for row in rows))
        joined += group if not rows else _as_lists(table) if width > widest and rows[1:] else [table]
    return joined
