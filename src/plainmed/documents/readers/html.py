"""Reads HTML, which Markdown and DOCX are turned into first."""

import re
from collections.abc import Iterator

from bs4 import BeautifulSoup, NavigableString, Tag
from markdown_it import MarkdownIt

from plainmed.documents.readers.extracted import Extracted, picture_notice, table_text
from plainmed.errors import InputError

MAX_DEPTH = 120
_MAX_COLUMNS = 64
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CONTAINERS = "html body div section article main header footer aside nav figure form fieldset details center"
_BLOCKS = (*_HEADINGS, *f"{_CONTAINERS} p ul ol li dl dt dd table pre blockquote figcaption summary address hr".split())
_BREAK = "\ue000"  # a line break that must outlive the folding of white space


def _inline(nodes: list[Tag | NavigableString]) -> str:
    text = "".join(node.get_text() for node in nodes)
    return "\n".join(line for part in text.split(_BREAK) if (line := " ".join(part.split())))


def _span(cell: Tag, name: str) -> int:
    value = str(cell.get(name, "1"))
    return min(max(int(value), 1), _MAX_COLUMNS) if value.isdecimal() and len(value) < 6 else 1


def _rows(table: Tag) -> list[list[str]]:
    """A cell that spans rows is repeated in each, so that a medicine stays beside every one of its doses."""
    rows = [row for row in table.find_all("tr") if row.find_parent("table") is table]
    grid: list[dict[int, str]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        column = 0
        for cell in row.find_all(("td", "th"), recursive=False):
            while column in grid[number]:
                column += 1
            text = re.sub(r"(?<![.:;,])\n+(?![a-z(])", "; ", "\n".join(_blocks(cell)))
            for below in grid[number : number + _span(cell, "rowspan")]:
                below.update({column + offset: "" if offset else text for offset in range(_span(cell, "colspan"))})
    return [[cells.get(column, "") for column in range(max(cells) + 1)] for cells in grid if cells]


def _list(tag: Tag) -> str:
    start = str(tag.get("start", "1"))
    number, lines = int(start) if start.isdecimal() and len(start) < 6 else 1, []
    for item in tag.find_all(True, recursive=False):
        blocks = [_list(item)] if item.name in ("ul", "ol") else list(_blocks(item))
        first, *rest = "\n".join(blocks).split("\n")
        if item.name == "li" and first:
            lines.append(f"{number}. {first}" if tag.name == "ol" else f"- {first}")
            number += 1
        else:
            rest = [first, *rest]
        lines += [f"  {line}" for line in rest if line]
    return "\n".join(lines)


def _block(tag: Tag) -> Iterator[str]:
    if tag.name in _HEADINGS:
        yield from (f"{'#' * int(tag.name[1])} {text}" for text in [" ".join(_inline([tag]).split())] if text)
    elif tag.name in ("ul", "ol"):
        yield _list(tag)
    elif tag.name == "pre":
        yield tag.get_text().replace(_BREAK, "\n").strip("\n")
    elif (
        tag.name == "table" and not tag.find(("table", *_HEADINGS)) and max(map(len, rows := _rows(tag)), default=0) > 1
    ):
        yield from (_inline([caption]) for caption in tag.find_all("caption"))
        yield table_text(rows)
    else:
        yield from _blocks(tag)


def _blocks(parent: Tag) -> Iterator[str]:
    run: list[Tag | NavigableString] = []

    def flush() -> Iterator[str]:
        text, parts = _inline(run), [node for node in run if node.get_text().strip()]
        is_bold = all(isinstance(node, Tag) and node.name in ("b", "strong") for node in parts)
        is_title = (
            is_bold and parent.name in ("p", "div") and len(text.split()) <= 8 and not re.search(r"[\n.\d]|: ", text)
        )
        run.clear()
        if text:
            yield f"### {text}" if is_title and not parent.find_parent(("td", "th", "li")) else text

    for child in parent.children:
        if isinstance(child, Tag) and (child.name in (*_BLOCKS, "tr", "td", "th") or child.find(_BLOCKS)):
            yield from flush()
            yield from filter(None, _block(child))
        elif isinstance(child, Tag) or type(child) is NavigableString:
            run.append(child)
    yield from flush()


def _require_shallow(soup: BeautifulSoup) -> None:
    level: list[Tag] = [soup]
    for _ in range(MAX_DEPTH):
        level = [child for tag in level for child in tag.children if isinstance(child, Tag)]
    if level:
        raise InputError(f"The document nests deeper than the limit of {MAX_DEPTH} levels.")


def read_html(markup: bytes | str) -> Extracted:
    soup = BeautifulSoup(markup, "lxml")
    _require_shallow(soup)
    for tag in soup(("head", "script", "style", "template")):
        tag.extract()
    notices = []
    if pictures := soup(("img", "svg", "canvas", "object", "embed", "iframe")):
        notices.append(picture_notice(len(pictures)))
    if struck := [tag.extract() for tag in soup(("del", "s", "strike"))]:
        notices.append(f"Crossed-out text in {len(struck)} place(s) is left out. Look at the original if it matters.")
    for tag in soup("br"):
        tag.replace_with(_BREAK)
    for tag in soup("sup"):
        tag.insert(0, "^" if tag.get_text().lstrip("-−").isdecimal() else "")  # 10^9 must not become 109
    for tag in soup("input"):
        is_box = tag.get("type") in ("checkbox", "radio")
        tag.replace_with(
            f"[{'x' if tag.has_attr('checked') else ' '}] "
            if is_box
            else ""
            if tag.get("type") == "hidden"
            else f" {tag.get('value', '')} "
        )
    for tag in soup("a", href=re.compile("^https?://")):
        tag.append("" if tag.get_text().strip() in tag["href"] else f" ({tag['href']})")
    return Extracted("\n\n".join(_blocks(soup)) + "\n", tuple(notices))


def read_markdown(text: str) -> Extracted:
    # Line breaks are kept, since lists of medicines are often typed without markers. "<70" is not a tag.
    html = MarkdownIt("js-default", {"breaks": True}).render(re.sub(r"(?m)^>(?==?\d)", r"\\>", text))
    return read_html(html.replace("&lt;br&gt;", "<br>"))
