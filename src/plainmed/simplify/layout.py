"""Regroups a result's segments into the blocks that they came from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from plainmed.documents.elements import Element
from plainmed.simplify.results import SegmentResult
from plainmed.text.document import Document, Role
from plainmed.text.edits import edited
from plainmed.text.lines import Block, Kind, split_blocks


@dataclass(frozen=True)
class Piece:
    element: Element  # a table has one row here
    source: str
    segments: tuple[SegmentResult, ...]


def _cells(line: str) -> tuple[str, ...]:
    line = line.strip(" ").removeprefix("|").removesuffix("|")
    return tuple(cell.strip() for cell in re.split(r"[|\t]", line))


def _element(block: Block, text: str, marker: str, segments: Sequence[SegmentResult]) -> Element:
    if block.kind == Kind.ROW:
        return Element("table", rows=(_cells(text),))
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
    for block in split_blocks(whole):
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
            yield Piece(_element(block, edited(source, edits), marker, segments), " ".join(source.split()), segments)


def _in_sequence(elements: Sequence[Element], top: int) -> Iterator[Element]:
    """Heading levels that start at `top` and skip none, as screen readers need."""
    open_levels: list[int] = []
    for element in elements:
        if element.kind == "heading":
            open_levels = [level for level in open_levels if level < element.level] + [element.level]
            element = replace(element, level=min(6, top + len(open_levels) - 1))
        yield element


def join_elements(elements: Sequence[Element], top: int) -> list[Element]:
    """Joins rows into tables, and numbers the headings from `top`."""
    joined: list[Element] = []
    for kind, run in groupby(_in_sequence(elements, top), lambda element: element.kind):
        if kind != "table":
            joined += run
            continue
        rows = [element.rows[0] for element in run]
        width = max(map(len, rows))
        joined.append(Element("table", rows=tuple(row + ("",) * (width - len(row)) for row in rows)))
    return joined
