"""Reads the text layer of a PDF."""

import io
import logging
import re
from collections import Counter
from statistics import median
from typing import Any, NamedTuple

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError

from plainmed.documents.readers.extracted import Extracted, picture_notice, table_text
from plainmed.documents.readers.pdf_layout import Line, column_text, find_lines, split_columns
from plainmed.errors import InputError, TooLargeError

MAX_PAGES = 300
_MARGIN, _OUTERMOST_MARGIN = 0.08, 0.11  # of the page's height
_PAGE_NUMBER = re.compile(r"\bpage \d+(?: ?(?:of|/) ?\d+)?|^\W*\d{1,3}(?: of \d+)?\W*$", re.I)
_SYMBOL_BULLETS = re.compile(r"^(?:\uf0b7|\uf0a7|\(cid:127\))$")


class _Page(NamedTuple):
    lines: list[Line]
    width: float
    height: float
    notices: list[str]

    def running_text(self, line: Line) -> str | None:
        """For a line in the top or bottom margin, its text without the page number."""
        margin = self.height * (_OUTERMOST_MARGIN if line is self.lines[0] or line is self.lines[-1] else _MARGIN)
        in_margin = line.edge("bottom") < margin or line.edge("top") > self.height - margin
        return _PAGE_NUMBER.sub("", line.text).strip() if in_margin and not line.table else None


def _read_page(page: Any) -> _Page:
    tables = [table for table in page.find_tables() if len(table.rows) > 1 and len(table.columns) > 1]
    rest, ruled = page, []
    for table in tables:
        x0, top, x1, bottom = box = table.bbox
        rows = [[cell or "" for cell in row] for row in table.extract(x_tolerance_ratio=0.15)]
        for number, row in enumerate(table.rows[1:], 1):
            if row.cells[0] is None:  # merged with the cell above
                rows[number][0] = rows[number - 1][0]
        place = {"text": "|", "x0": x0, "x1": x1, "top": top, "bottom": bottom, "size": 1, "fontname": ""}
        ruled.append(Line([place], table_text([[re.sub(r"(?<=[a-z])-\n", "-", cell) for cell in row] for row in rows])))
        rest = rest.filter(
            lambda item, box=box: (
                not (
                    box[0] <= (item["x0"] + item["x1"]) / 2 <= box[2]
                    and box[1] <= (item["top"] + item["bottom"]) / 2 <= box[3]
                )
            )
        )
    words = rest.extract_words(x_tolerance_ratio=0.15, return_chars=True)
    for word in words:
        first, *others = word.pop("chars")
        # A raised digit after a number is a power or a footnote: 10^9 must not become 109.
        raised = next(
            (
                i
                for i, c in enumerate(others, 1)
                if c["size"] < 0.8 * first["size"] and c["bottom"] < first["bottom"] - 1
            ),
            None,
        )
        if raised and word["text"][raised : raised + 1].isdigit():
            word["text"] = f"{word['text'][:raised]}^{word['text'][raised:]}"
        word.update(
            size=first["size"],
            fontname=first["fontname"],
            text=_SYMBOL_BULLETS.sub("•", word["text"]).replace("\xad", "-"),
        )
    place_name, notices = f"Page {page.page_number}", []
    if not words and not ruled and (page.images or page.curves):
        notices.append(f"{place_name} is a scan with no text in it. Run text recognition (OCR) on it, or type it in.")
    elif page.images:
        notices.append(picture_notice(len(page.images), place_name))
    if any(re.search(r"\(cid:\d+\)|[\ue000-\uf8ff]", word["text"]) for word in words):
        notices.append(f"{place_name} has characters that its font does not name. Compare it with the original.")
    if any(note["data"].get("V") or note.get("contents") for note in page.annots if not note.get("uri")):
        notices.append(
            f"{place_name} has form fields or notes, which are left out. Print it to a new PDF to include them."
        )
    lines = sorted(find_lines(words) + [line for line in ruled if line.table], key=lambda line: line.edge("top"))
    page.close()
    return _Page(lines, float(page.width), float(page.height), notices)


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


def read_pdf(data: bytes) -> Extracted:
    pages = _read_pages(data)
    sizes = [word["size"] for page in pages for line in page.lines for word in line.words]
    if not sizes:
        raise InputError("This PDF is a scan with no text in it. Run text recognition (OCR) on it, or type it in.")
    body_size = median([size for size in sizes if size > 1] or [10])
    repeats = Counter(text for page in pages for text in {page.running_text(line) for line in page.lines})
    running = [text for text, times in repeats.items() if text and times > max(1, len(pages) / 2)]
    text = ""
    for page in pages:
        lines = [line for line in page.lines if page.running_text(line) not in ("", *running)]
        for column in split_columns(lines, page.width):
            part = column_text(column, body_size)
            # A sentence or a list may run on over the end of a column or page.
            text += ("\n" if re.match(r"[a-z]| *- |\d+[.)] ", part) and not text.endswith("|") else "\n\n") + part
    text = "\n\n".join([*sorted(running), text.strip("\n")])
    return Extracted(text + "\n", tuple(notice for page in pages for notice in page.notices))
