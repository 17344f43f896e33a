"""Finds the sections of a document that say what to do, by its own headings."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from plainmed.simplify.layout import Piece
from plainmed.text.document import Role
from plainmed.text.vocabulary import read_table, split_list
from plainmed.text.words import keys

_GROUPS = read_table(Path(__file__).parent / "data" / "to-do.psv")
_STATUSES = frozenset({"new", "start", "stop", "hold", "change", "changed"})
_CONDITIONAL = re.compile(r"\b(?:if|when|before|after|while|during|unless|until|only|for|days?|weeks?|morning)\b", re.I)


def _group(heading: Piece, body: Sequence[Piece]) -> int | None:
    words = f" ^ {' '.join(key for key in keys(heading.source) if key.isalnum())} $ "

    def has(cell: str) -> bool:
        return any(f" {phrase} " in words for phrase in split_list(cell))

    cells = {cell.source.lower() for row in body if row.element.kind == "table" for cell in row.segments}
    found = (number for number, row in enumerate(_GROUPS) if has(row["words"]) and not has(row["unless"]))
    return next(found, 0 if cells & _STATUSES else None)


def _is_under(piece: Piece, heading: Piece) -> bool:
    return heading.segments[0].source[-200:] in piece.segments[0].context


def _end(pieces: Sequence[Piece], start: int) -> int:
    return next(
        (index for index in range(start + 1, len(pieces)) if not _is_under(pieces[index], pieces[start])), len(pieces)
    )


def _opening(pieces: Sequence[Piece], start: int) -> list[Piece]:
    """A heading, and what stands between it and the next."""
    end = next((i for i in range(start + 1, len(pieces)) if pieces[i].element.kind == "heading"), len(pieces))
    return list(pieces[start:end])


def _above(pieces: Sequence[Piece], start: int, parents: Sequence[int]) -> Iterator[Piece]:
    """The headings that may limit a section, with their own opening words. A document's title limits nothing."""
    for parent in parents:
        heading, opening = pieces[parent], _opening(pieces, parent)
        is_title = parent == 0 and _end(pieces, 0) == len(pieces)
        # Under a heading in capitals, a later "Call 911 for:" is a new section, not a part of it.
        is_neighbour = pieces[start].segments[0].role == Role.LEAD_IN and len(opening) > 1
        if _CONDITIONAL.search(heading.source) or not (is_title or is_neighbour):
            yield from opening


def to_do_sections(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Each one whole, in the order of the groups in the data file."""
    sections, parents, taken = [], list[int](), 0
    for start, piece in enumerate(pieces):
        if piece.element.kind != "heading" or start < taken:
            continue
        parents = [parent for parent in parents if _is_under(piece, pieces[parent])]
        group = _group(piece, _opening(pieces, start))
        if group is not None and (end := _end(pieces, start)) > start + 1:
            sections.append((group, [*_above(pieces, start, parents), *pieces[start:end]]))
            taken = end
        parents.append(start)
    return [section for _, section in sorted(sections, key=lambda found: found[0])]
