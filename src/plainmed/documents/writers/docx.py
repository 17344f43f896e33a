"""Writes a Word file with real headings, lists and table headers, in large print."""

import io
from collections.abc import Sequence
from typing import Any

import docx
from docx.enum.section import WD_ORIENT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from plainmed.documents.elements import Element

_SIZES = {"Normal": 16, "Footer": 14, "Heading 1": 26, "Heading 2": 21} | {f"Heading {n}": 18 for n in range(3, 7)}
_BULLETS = ("List Bullet", "List Bullet 2", "List Bullet 3")


def _set_up(document: Any, title: str, wide: bool) -> None:
    properties = document.core_properties
    properties.title, properties.author, properties.comments, properties.language = title, "", "", "en-US"
    for name, size in _SIZES.items():
        font = document.styles[name].font
        document.styles[name].element.get_or_add_rPr()._remove_rFonts()  # a theme font would win over ours
        font.name, font.size, font.italic = "Arial", Pt(size), False
        font.color.rgb = RGBColor.from_string("14405C" if name == "Heading 2" else "111111")
    document.styles["Normal"].paragraph_format.line_spacing = 1.5
    section = document.sections[0]
    section.left_margin = section.right_margin = Cm(2.5)
    if wide:
        section.orientation, section.page_width, section.page_height = (
            WD_ORIENT.LANDSCAPE,
            section.page_height,
            section.page_width,
        )
    footer = section.footer.paragraphs[0]
    footer.add_run("Page ")
    footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))


def _add_table(document: Any, rows: Sequence[Sequence[str]]) -> None:
    table = document.add_table(0, len(rows[0]), "Table Grid")
    for number, texts in enumerate(rows):
        row = table.add_row()
        row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
        if number == 0:
            row._tr.trPr.append(OxmlElement("w:tblHeader"))
        for cell, text in zip(row.cells, texts, strict=True):
            cell.paragraphs[0].add_run(text).bold = number == 0
    document.add_paragraph()


def write_docx(elements: Sequence[Element], *, wide: bool = False) -> bytes:
    document = docx.Document()
    _set_up(document, elements[0].text, wide)
    for element in elements:
        if element.kind == "heading":
            document.add_heading(element.text, element.level)
        elif element.kind == "table":
            _add_table(document, element.rows)
        elif element.marker:  # Word would renumber it, and other lines may refer to its number
            document.add_paragraph(f"{element.marker} {element.text}", "List").paragraph_format.left_indent = Cm(
                0.7 * (element.level + 1)
            )
        elif element.kind == "item":
            document.add_paragraph(element.text, _BULLETS[min(element.level, 2)])
        else:
            paragraph = document.add_paragraph()
            paragraph.add_run(element.text).bold = element.kind == "note"
            paragraph.paragraph_format.keep_with_next = element.text.endswith(":")
    document.save(output := io.BytesIO())
    return output.getvalue()
