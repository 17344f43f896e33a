"""The two printed layouts: a handout for the reader, and a side-by-side copy for whoever reviews it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from plainmed.documents.elements import Element
from plainmed.simplify.layout import Piece, join_elements
from plainmed.simplify.results import SegmentResult, Status
from plainmed.text.entries import Use
from plainmed.text.vocabulary import read_table, split_list
from plainmed.text.words import capitalize, keys

_TO_DO = read_table(Path(__file__).parent / "data" / "to-do.psv")
_CONDITIONAL = re.compile(r"\b(?:if|when|before|after|while|during|unless|until|days?|weeks?)\b", re.I)
_CAUTION = "This was reworded by a computer. If anything is unclear, ask your nurse, doctor or pharmacist."


def _group(heading: str) -> int | None:
    words = f" {' '.join(keys(heading))} "

    def has(cell: str) -> bool:
        return any(f" {phrase} " in words for phrase in split_list(cell))

    return next((number for number, row in enumerate(_TO_DO) if has(row["words"]) and not has(row["unless"])), None)


def _section_group(piece: Piece, section: Sequence[Piece]) -> int | None:
    if piece.element.kind == "heading" and (group := _group(piece.source)) is not None:
        return group
    cells = [cell for row in section if row.element.kind == "table" for cell in row.segments]
    statuses = {"new", "start", "stop", "hold", "change", "changed"}
    return 0 if any(cell.source.lower() in statuses for cell in cells) else None


def _sections(pieces: Sequence[Piece]) -> Iterator[tuple[int, list[Piece]]]:
    """Each section that says what to do, whole, with any heading above it that sets a condition."""
    starts = [index for index, piece in enumerate(pieces) if piece.element.kind == "heading"]
    taken = 0
    for start, following in zip(starts, [*starts[1:], len(pieces)], strict=True):
        heading = pieces[start]
        group = _section_group(heading, pieces[start:following])
        if group is None or start < taken:
            continue
        # What has its own place in the list ends a section. Other headings under it are part of it.
        ends = (
            i
            for i in starts
            if i > start and (pieces[i].element.level <= heading.element.level or _group(pieces[i].source) is not None)
        )
        taken = next(ends, len(pieces))
        conditions = [text for text in heading.segments[0].context if _CONDITIONAL.search(text)]
        above = [
            piece
            for piece in pieces[:start]
            if piece.element.kind == "heading" and piece.segments[0].source in conditions
        ]
        if taken > start + 1:
            yield group, [*above[len(above) - len(conditions) :], *pieces[start:taken]]


def _questions(segments: Sequence[SegmentResult]) -> list[Element]:
    shorthand = dict.fromkeys(term.text for segment in segments for term in segment.terms if term.use == Use.AMBIGUOUS)
    return [Element("note", f"Ask your nurse what {text} means.") for text in shorthand]


def _body(pieces: Sequence[Piece], top: int) -> list[Element]:
    elements, waiting = [], list[SegmentResult]()
    for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
        elements.append(piece.element)
        waiting += piece.segments
        if following is None or following.element.kind != piece.element.kind or piece.element.kind == "paragraph":
            elements += _questions(waiting)
            waiting = []
    return join_elements(elements, top)


def _word_list(pieces: Sequence[Piece]) -> list[Element]:
    terms = {
        term.headword.lower(): f"{capitalize(term.headword)}: {term.meaning}"
        for piece in pieces
        for segment in piece.segments
        for term in segment.terms
        if term.is_medical
    }
    items = [Element("item", terms[key]) for key in sorted(terms)]
    return [Element("heading", "Medical words", 2), *items] if items else []


def plain_layout(pieces: Sequence[Piece]) -> list[Element]:
    return join_elements([piece.element for piece in pieces], 1)


def handout(pieces: Sequence[Piece]) -> list[Element]:
    elements = [Element("heading", "Your health information", 1), Element("paragraph", _CAUTION)]
    sections = [section for _, section in sorted(_sections(pieces), key=lambda found: found[0])]
    if 0 < sum(map(len, sections)) < len(pieces):
        elements += [
            Element("heading", "What to do", 2),
            Element("paragraph", "These parts come first. Please also read the rest."),
        ]
        elements += [element for section in sections for element in _body(section, 3)]
        elements += [Element("heading", "The whole document", 2), *_body(pieces, 3)]
    else:
        elements += _body(pieces, 2)
    if any(segment.status == Status.EDITED for piece in pieces for segment in piece.segments):
        elements.append(Element("paragraph", "The person who prepared this changed some sentences by hand."))
    return elements + _word_list(pieces)


def _marks(segments: Sequence[SegmentResult]) -> str:
    marks = []
    for segment in segments:
        if segment.status == Status.EDITED:
            marks.append("Edited by hand, against the check's advice." if segment.rejected else "Edited by hand.")
        elif segment.rejected:
            marks.append("Fell back to the original wording.")
        marks += [finding.message for finding in segment.findings]
    return " ".join(dict.fromkeys(marks))


def review(pieces: Sequence[Piece]) -> list[Element]:
    rows = [("Original", "Rewrite", "Needs a look")]
    for piece in pieces:
        element = piece.element
        if element.kind == "paragraph" and not any(segment.role == "label" for segment in piece.segments):
            rows += [(segment.source, segment.text, _marks([segment])) for segment in piece.segments]
        else:
            rewrite = " | ".join(element.rows[0]) if element.rows else f"{element.marker} {element.text}".strip()
            rows.append((f"{element.marker} {piece.source.strip('| ')}".strip(), rewrite, _marks(piece.segments)))
    signature = f"Reviewed by: {'_' * 28}   Date: {'_' * 14}"
    return [Element("heading", "Review copy", 1), Element("table", rows=tuple(rows)), Element("paragraph", signature)]
