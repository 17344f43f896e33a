"""Writes Markdown, in which the user's text stays text."""

import re
from collections.abc import Iterator, Sequence

from plainmed.documents.elements import Element, ListNode, with_lists


def _escaped(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<|~]|&(?=\w+;|#)|^[#>+=-]", r"\\\g<0>", text)
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)


def _items(nodes: Sequence[ListNode], indent: str = "") -> Iterator[str]:
    for node in nodes:
        marker = node.item.marker if re.fullmatch(r"\d+[.)]", node.item.marker) else f"- {node.item.marker}".strip()
        yield f"{indent}{marker} {_escaped(node.item.text)}"
        yield from _items(node.children, indent + " " * (len(marker.split()[0]) + 1))


def _block(part: Element | list[ListNode]) -> str:
    if isinstance(part, list):
        return "\n".join(_items(part))
    if part.kind == "table":
        header, *rows = (f"| {' | '.join(map(_escaped, row))} |" for row in part.rows)
        return "\n".join([header, "|---" * len(part.rows[0]) + "|", *rows])
    return f"{'#' * part.level} {_escaped(part.text)}" if part.kind == "heading" else _escaped(part.text)


def write_markdown(elements: Sequence[Element]) -> str:
    return "\n\n".join(map(_block, with_lists(elements))) + "\n"
