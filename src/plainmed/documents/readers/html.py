"""Reads HTML, which Markdown and DOCX are turned into first."""

import re
from collections.abc import Iterator

from bs4 import BeautifulSoup, NavigableString, Tag
from markdown_it import MarkdownIt

from plainmed.documents.readers.extracted import LEFT_OUT, Extracted, could_be_heading, picture_notice, table_text
from plainmed.errors import InputError

MAX_DEPTH = 120
_MAX_COLUMNS = 64
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CONTAINERS = "html body div section article main header footer aside nav figure form fieldset details center"
_BLOCKS = (*_HEADINGS, *f"{_CONTAINERS} p ul ol li dl dt dd table pre blockquote figcaption summary address hr".split())
_HIDING = re.compile(r"line-through|display: *none|visibility: *hidden", re.I)
_BREAK = "\ue000"  # a line break that must outlive the folding of white space


def _inline(nodes: list[Tag | NavigableString]) -> str:
    text = "".join(node.get_text() for node in nodes)
    return "\n".join(line for part in text.split(_BREAK) if (line := " ".join(part.split())))


def _span(cell: Tag, name: str) -> int:
    return min(max(_number(cell, name, 1), 1), _MAX_COLUMNS)


def _rows(table: Tag) -> list[list[str]]:
    """A merged cell is repeated in each place, so that a medicine stays beside every one of its doses."""
    rows = [row for row in table.find_all("tr") if row.find_parent("table") is table]
    grid: list[dict[int, str]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        column = 0
        for cell in row.find_all(("td", "th"), recursive=False):
            while column in grid[number]:
                column += 1
            text = re.sub(r"(?<![.:;,])\n+(?![a-z(])", "; ", "\n".join(block.lstrip("# ") for block in _blocks(cell)))
            is_title = len(row.find_all(("td", "th"), recursive=False)) == 1
            for below in grid[number : number + _span(cell, "rowspan")]:
                below.update(dict.fromkeys(range(column, column + (1 if is_title else _span(cell, "colspan"))), text))
    return [[cells.get(column, "") for column in range(max(cells) + 1)] for cells in grid if cells]


def _number(tag: Tag, name: str, default: int) -> int:
    value = str(tag.get(name, ""))
    return int(value) if value.isdecimal() and len(value) < 6 else default


def _list(tag: Tag) -> str:
    number, lines = _number(tag, "start", 1), []
    for item in tag.children:
        if not isinstance(item, Tag):
            lines += [_inline([item])] if type(item) is NavigableString else []
            continue
        first, *rest = "\n".join(_block(item) if item.name in ("ul", "ol") else _blocks(item)).split("\n")
        if item.name == "li" and first and not first.startswith("- "):
            number = _number(item, "value", number)
            mark = chr(96 + number) if tag.get("type") in ("a", "A") and 0 < number <= 26 else number
            lines.append(f"{mark}. {first}" if tag.name == "ol" else f"- {first}")
            number += 1
        else:
            rest = [first, *rest]
        lines += [f"  {line}" for line in rest if line]
    return "\n".join(filter(None, lines))


def _is_data(table: Tag) -> bool:
    """Not a table that only lays the page out."""
    rows = [] if table.find("table") else _rows(table)
    return max(map(len, rows), default=0) > 1 and (len(rows) > 1 or not table.find(_HEADINGS))


def _block(tag: Tag) -> Iterator[str]:
    if tag.name in _HEADINGS:
        yield from (f"{'#' * int(tag.name[1])} {text}" for text in [" ".join(_inline([tag]).split())] if text)
    elif tag.name in ("ul", "ol"):
        yield _list(tag)
    elif tag.name == "pre":
        yield tag.get_text().replace(_BREAK, "\n").strip("\n")
    elif tag.name == "table" and _is_data(tag):
        yield from (_inline([caption]) for caption in tag.find_all("caption"))
        yield table_text(_rows(tag))
    else:
        yield from _blocks(tag)


def _blocks(parent: Tag) -> Iterator[str]:
    run: list[Tag | NavigableString] = []

    def flush() -> Iterator[str]:
        text, parts = _inline(run), [node for node in run if node.get_text().strip()]
        is_bold = all(isinstance(node, Tag) and node.name in ("b", "strong") for node in parts)
        is_title = is_bold and parent.name in ("p", "div") and could_be_heading(text) and ": " not in text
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
    gone = soup(("del", "s", "strike")) + soup(hidden=True) + soup(style=_HIDING)
    notices += [LEFT_OUT] * any([tag.extract().get_text().strip() for tag in gone])  # noqa: C419 (every one must go)
    for tag in soup("select"):
        chosen = tag("option", selected=True) or tag("option")[:1]
        tag.replace_with(f" {', '.join(option.get_text() for option in chosen)} ")
    for tag in soup("br"):
        tag.replace_with(_BREAK)
    for tag in soup("sup"):
        is_fraction = str(tag.next_sibling or "").startswith(("/", "⁄"))  # 10^9 must not become 109, nor 1 1/2 11/2
        tag.insert(0, " " if is_fraction else "^" * tag.get_text().lstrip("-−").isdecimal())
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
    # Tables pass through as lines, since Markdown would drop a cell that has no column.
    protected = re.sub(r"(?m)^(?=>=? ?\d(?!\d?[.)] ))|(?<=\d)(?=[*~]\d)", r"\\", text)
    html = MarkdownIt("js-default", {"breaks": True}).disable("table").render(protected)
    return read_html(html.replace("&lt;br&gt;", "<br>"))
