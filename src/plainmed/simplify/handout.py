"""The two printed layouts: a handout for the reader, and a side-by-side copy for whoever reviews it."""

from collections.abc import Sequence

from plainmed.documents.elements import Element
from plainmed.simplify.layout import Piece, join_elements
from plainmed.simplify.results import SegmentResult, Status
from plainmed.simplify.to_do import to_do_sections
from plainmed.text.entries import Use
from plainmed.text.words import capitalize

_WIDEST_TABLE = 5
_CAUTION = "This was reworded by a computer. If anything is unclear, ask your nurse, doctor or pharmacist."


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
    return join_elements(elements, top, _WIDEST_TABLE)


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
    sections = to_do_sections(pieces)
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
