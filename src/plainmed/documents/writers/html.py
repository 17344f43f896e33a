"""Writes one self-contained page, in large print."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from plainmed.documents.elements import Element, ListNode, with_lists


def _list(nodes: Sequence[ListNode]) -> str:
    """A numbered list keeps the source's own numbers, since other lines may refer to them."""
    first = nodes[0].item.marker.strip("().")
    tag = "ol" if first.isdecimal() else "ul"
    items = []
    for node in nodes:
        number = node.item.marker.strip("().")
        counted = tag == "ol" and number.isdecimal()
        text = escape(node.item.text if counted else f"{node.item.marker} {node.item.text}".strip())
        items.append(f"<li{f' value={number}' * counted}>{text}{_list(node.children) if node.children else ''}</li>")
    return f"<{tag}{f' start={first}' * (tag == 'ol')}>{''.join(items)}</{tag}>"


def _block(part: Element | list[ListNode]) -> str:
    if isinstance(part, list):
        return _list(part)
    if part.kind == "table":
        header = "".join(f'<th scope="col">{escape(cell)}</th>' if cell else "<td></td>" for cell in part.rows[0])
        rows = "\n".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in part.rows[1:])
        return f"<table><thead><tr>{header}</tr></thead><tbody>\n{rows}</tbody></table>"
    if part.kind == "heading":
        return f"<h{part.level}>{escape(part.text)}</h{part.level}>"
    return f"<p{' class=note' * (part.kind == 'note')}>{escape(part.text)}</p>"


def write_html(elements: Sequence[Element], *, wide: bool = False) -> str:
    style = (Path(__file__).parent / "handout.css").read_text("utf-8") + "@page { size: landscape; }" * wide
    body = "\n".join(map(_block, with_lists(elements)))
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(elements[0].text)}</title><style>\n{style}</style></head>\n"
        f"<body><main{' class=wide' * wide}>\n{body}\n</main></body></html>\n"
    )
