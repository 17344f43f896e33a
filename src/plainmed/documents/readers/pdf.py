"""Reads the text layer of a PDF."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator
from statistics import median
from typing import Any, NamedTuple

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError

from plainmed.documents.readers.extracted import LEFT_OUT, Extracted, picture_notice
from plainmed.documents.readers.pdf_columns import split_columns
from plainmed.documents.readers.pdf_layout import column_text
from plainmed.documents.readers.pdf_lines import Line, find_lines
from plainmed.documents.readers.pdf_marks import has_tick_boxes, horizontal_rules, is_level, is_struck, mend_characters
from plainmed.documents.readers.pdf_tables import ruled_table, table_end
from plainmed.errors import InputError, TooLargeError
from plainmed.facts.claims import claims_of

MAX_PAGES = 300
_MARGIN, _OUTERMOST_MARGIN = 0.08, 0.11  # of the page's height
_PAGE_NUMBER = re.compile(r"\bpage \d+(?: ?(?:of|/) ?\d+)?|^\W*\d{1,3}(?: of \d+)?\W*$", re.I)
_STRUCK = "\u200b"
_SYMBOL_BULLETS = re.compile(r"^(?:\uf0b7|\uf0a7|\(cid:127\))$")


class _Page(NamedTuple):
    lines: list[Line]
    rules: list[float]
    sizes: list[float]
    width: float
    height: float
    notices: list[str]

    def running_text(self, line: Line) -> str | None:
        """For a line in the top or bottom margin, its text without the page number."""
        margin = self.height * (_OUTERMOST_MARGIN if line is self.lines[0] or line is self.lines[-1] else _MARGIN)
        in_margin = line.edge("bottom") < margin or line.edge("top") > self.height - margin
        return _PAGE_NUMBER.sub("", line.text).strip() if in_margin and not line.table else None


def _notices(page: Any, lines: list[Line]) -> Iterator[str]:
    name = f"Page {page.page_number}"
    if not lines and (page.images or page.curves):
        yield f"{name} is a scan with no text in it. Run text recognition (OCR) on it, or type it in."
    elif page.images:
        yield picture_notice(len(page.images), name)
    if any(re.search(r"\(cid:\d+\)|[\ue000-\uf8ff]", line.table or line.text) for line in lines):
        yield f"{name} has characters that its font does not name. Compare it with the original."
    if any(note["data"].get("V") or note.get("contents") for note in page.annots if not note.get("uri")):
        yield f"{name} has form fields or notes, which are left out. Print it to a new PDF to include them."
    if has_tick_boxes(page):
        yield f"{name} has drawn tick boxes, which cannot be read. Delete the lines that are not ticked."
    if not all(map(is_level, page.chars)):
        yield f"{name} has slanted text, such as a watermark, which is left out."


def _is_inside(item: dict[str, Any], box: tuple[float, float, float, float]) -> bool:
    x, y = (item["x0"] + item["x1"]) / 2, (item["top"] + item["bottom"]) / 2
    return bool(box[0] <= x <= box[2] and box[1] <= y <= box[3])


def _read_page(page: Any) -> _Page:
    mend_characters(page.chars)
    rules = horizontal_rules(page)
    struck = [character for character in page.chars if is_struck(character, rules)]
    for character in struck:
        character["text"] = _STRUCK  # it keeps its place, or the gap would look like a table's
    live = page.filter(is_level).dedupe_chars()  # some printers make bold by overprinting
    tables = [table for table in live.find_tables() if len(table.columns) > 1]
    rest = live.filter(lambda item: not any(_is_inside(item, table.bbox) for table in tables))
    words = rest.extract_words(x_tolerance_ratio=0.15, return_chars=True)
    for word in words:
        first, text = word.pop("chars")[0], _SYMBOL_BULLETS.sub("•", word["text"]).replace("\xad", "-")
        word.update(size=first["size"], fontname=first["fontname"], text=text)
    places = [
        dict(zip(("x0", "top", "x1", "bottom"), table.bbox, strict=True), text="|", size=1, fontname="")
        for table in tables
    ]
    ruled = [Line([place], text) for place, table in zip(places, tables, strict=True) if (text := ruled_table(table))]
    lines = sorted(find_lines(words) + ruled, key=lambda line: line.edge("top"))
    notices = [*_notices(page, lines), *[LEFT_OUT] * bool(struck)]
    sizes = [character["size"] for character in live.chars[::10]]
    page.close()
    return _Page(lines, [rule["top"] for rule in rules], sizes, float(page.width), float(page.height), notices)


def _read_pages(data: bytes) -> list[_Page]:
    logging.getLogger("pdfminer").setLevel(logging.CRITICAL)  # its messages quote the document
    try:
        with pdfplumber.open(io.BytesIO(data)) as pdf:
            if len(pdf.pages) > MAX_PAGES:
                raise TooLargeError(f"This PDF has {len(pdf.pages)} pages, and the limit is {MAX_PAGES}. Split it.")
            return [_read_page(page) for page in pdf.pages]
    except InputError:
        raise
    except Exception as error:  # pdfminer raises many kinds for a broken file
        if any(isinstance(cause, PDFEncryptionError) for cause in (error, *error.args)):
            raise InputError("This PDF is locked. Open it with its password and save a copy without one.") from error
        raise InputError("This is not a readable PDF. Open it and print it to a new PDF.") from error


def _continued(text: str, part: str) -> str:
    """A sentence, list or table may run on over the end of a column or page."""
    if text.endswith("|") and part.startswith("|"):
        header, _, *rows = part.split("\n")
        table = text.rpartition("\n\n")[2].split("\n")
        if header.count("|") == table[0].count("|"):
            return "\n".join([text, *[header] * (header != table[0]), *rows])
    return text + ("\n" if re.match(r"[a-z]| *- |\d+[.)] ", part) and not text.endswith("|") else "\n\n") + part


def _running_texts(pages: list[_Page]) -> list[str]:
    """What stands in the margin of every page, or of all but one. "Stop taking" is a heading wherever it stands."""
    repeats = Counter(text for page in pages for text in {page.running_text(line) for line in page.lines})
    repeated = [text for text, times in repeats.items() if text and times >= max(2, len(pages) - 1)]
    return sorted(text for text in repeated if not any(claims_of(text).of(kind) for kind in ("action", "drug")))


def read_pdf(data: bytes) -> Extracted:
    pages = _read_pages(data)
    if not any(page.lines for page in pages):
        raise InputError("This PDF is a scan with no text in it. Run text recognition (OCR) on it, or type it in.")
    body_size, running = median(size for page in pages for size in page.sizes), _running_texts(pages)
    text = ""
    for number, page in enumerate(pages, 1):
        lines = [line for line in page.lines if page.running_text(line) not in ("", *running)]
        for column in split_columns(lines, page.width):
            text = _continued(text, column_text(column, body_size, page.rules))
            if any(table_end(column, index) > index + 2 for index in range(len(column))):
                page.notices.append(f"Page {number} has a table without a grid. Compare its rows with the original.")
    notices = dict.fromkeys(notice for page in pages for notice in page.notices)
    return Extracted("\n\n".join([*running, re.sub(f"{_STRUCK}+ ?", "", text).strip("\n")]) + "\n", tuple(notices))
