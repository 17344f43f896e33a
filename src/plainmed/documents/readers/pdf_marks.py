"""Corrects a PDF page's characters for what is only drawn: raised and lowered type, symbols, lines through text."""

from itertools import pairwise
from typing import Any

from plainmed.documents.readers.extracted import SYMBOL_FONT

Item = dict[str, Any]
_THIN = 2.0


def is_level(item: Item) -> bool:
    """False for a watermark's slanted letters."""
    across, up, *_ = item.get("matrix", (1, 0))
    return bool(abs(up) < 0.1 * abs(across) or abs(across) < 0.1 * abs(up))


def mend_characters(characters: list[Item]) -> None:
    for character in characters:
        if character["fontname"].endswith("Symbol"):
            character["text"] = character["text"].translate(SYMBOL_FONT)
    for index, (before, character) in enumerate(pairwise(characters), 1):
        follows = -1 < character["x0"] - before["x1"] < 0.4 * before["size"]
        offset = character["bottom"] - before["bottom"]
        if not follows or not 0.5 < abs(offset) < 0.8 * before["size"]:
            continue
        # 10^9 must not become 109, nor 1 1/2 become 11/2.
        if offset < 0 and before["text"][-1:].isdigit() and character["text"].isdigit() and not before.get("raised"):
            is_fraction = any(item["text"] in "/⁄" for item in characters[index + 1 : index + 2])
            character["text"] = (" " if is_fraction else "^") + character["text"]
        character.update(raised=offset < 0, **{key: before[key] for key in ("top", "bottom", "doctop", "size")})


def horizontal_rules(page: Any) -> list[Item]:
    return [item for item in (*page.lines, *page.rects) if item["height"] < _THIN < item["width"]]


def is_struck(item: Item, rules: list[Item]) -> bool:
    middle, quarter = (item["x0"] + item["x1"]) / 2, (item["bottom"] - item["top"]) / 4
    return any(
        r["x0"] < middle < r["x1"] and item["top"] + quarter < r["top"] < item["bottom"] - quarter for r in rules
    )


def has_tick_boxes(page: Any) -> bool:
    return sum(6 < item["width"] < 18 and abs(item["width"] - item["height"]) < 1 for item in page.rects) > 1
