"""Turns a column of PDF lines into headings, lists, tables and paragraphs, by where they stand."""

import re
from collections.abc import Sequence
from itertools import pairwise

from plainmed.documents.readers.extracted import could_be_heading
from plainmed.documents.readers.pdf_lines import ITEM, Line
from plainmed.documents.readers.pdf_tables import table_end, unruled_table


def _continues(line: Line, above: Line, right: float, left: float) -> bool:
    """A line is a wrap if its first word would not have fitted on the line above."""
    first = line.words[0]
    is_full = above.edge("x1") + first["x1"] - first["x0"] + line.size / 2 > right and right - left > 14 * line.size
    splits_number = (above.text[-1].isdigit() and line.text[0] in "-–") or (
        line.text[0].isdigit() and not ITEM.match(above.text) and above.text[-1].isalpha()
    )
    is_new = (
        (ITEM.match(line.text) and not splits_number)
        or above.text.endswith(":")
        or re.match(r"[A-Z][\w ]{0,25}: ", line.text)
    )
    runs_on = not line.text[0].isupper() or line.edge("x0") > above.edge("x0") + 2 or "." in above.text + line.text
    return bool(is_full and runs_on and not is_new and abs(line.size - above.size) < 0.6)


def _heading_level(line: Line, body_size: float) -> int:
    is_bold = all("bold" in word["fontname"].lower() for word in line.words)
    if ITEM.match(line.text) or not could_be_heading(line.text):
        return 0
    if line.size > 1.12 * body_size:
        return 1 if line.size > 1.5 * body_size else 2
    return 3 if is_bold and ": " not in line.text else 0


def column_text(lines: Sequence[Line], body_size: float, rules: Sequence[float]) -> str:
    left, right = min(line.edge("x0") for line in lines), max(line.edge("x1") for line in lines)
    markers = sorted({round(line.edge("x0") / 6) for line in lines if ITEM.match(line.text)})
    steps = [below.edge("top") - above.edge("top") for above, below in pairwise(lines)]
    leading = min([step for step in steps if step > 0.9 * body_size], default=body_size)
    text, index, above = "", 0, None
    while index < len(lines):
        line, end = lines[index], table_end(lines, index)
        is_close = above is not None and line.edge("top") - above.edge("top") < 1.25 * leading * line.size / body_size
        level = _heading_level(line, body_size)
        if line.table or end > index + 1:
            text, above = f"{text}\n\n{line.table or unruled_table(lines[index:end], rules)}", None
        elif above and is_close and _continues(line, above, right, left) and level == _heading_level(above, body_size):
            text, above = text + ("\n" if re.search("[a-z]-$", above.text) else " ") + line.text, line
        elif level:
            text, above = f"{text}\n\n{'#' * level} {line.text}", line
        elif ITEM.match(line.text):
            indent = "  " * markers.index(round(line.edge("x0") / 6))
            text, above = f"{text}\n{indent}{re.sub(r'^[•▪◦●○■‣·] ', '- ', line.text)}", line
        else:
            text, above = text + ("\n" if is_close else "\n\n") + line.text, line
        index = end
    return text.strip("\n")
