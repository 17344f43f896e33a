"""What every writer prints: headings, paragraphs, list items and tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Element:
    kind: Literal["heading", "paragraph", "note", "item", "table"]
    text: str = ""
    level: int = 0  # of a heading, from 1; of an item, its depth from 0
    marker: str = ""  # of a numbered item
    rows: tuple[tuple[str, ...], ...] = ()  # the first is the header


@dataclass
class ListNode:
    item: Element
    children: list["ListNode"]


def with_lists(elements: Sequence[Element]) -> Iterator[Element | list[ListNode]]:
    """The elements, with each run of items as a tree."""
    roots: list[ListNode] = []
    for element in elements:
        if roots and (
            element.kind != "item" or (element.level == 0 and bool(element.marker) != bool(roots[0].item.marker))
        ):
            yield roots
            roots = []
        if element.kind != "item":
            yield element
            continue
        siblings = roots
        while siblings and siblings[-1].item.level < element.level:
            siblings = siblings[-1].children
        siblings.append(ListNode(element, []))
    if roots:
        yield roots
