"""Rewrites the parts of a Word file that mammoth would drop or misread into plain runs of text."""

from collections import Counter
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph

from plainmed.documents.readers.extracted import SYMBOL_FONT

TAB = "\ue001"  # a tab that must outlive the folding of white space
_ON = "[not(@w:val='0' or @w:val='false')]"


def _run(text: str) -> Any:
    run: Any = OxmlElement("w:r")
    run.text = text
    return run


def _list_of(paragraph: Paragraph) -> tuple[str, str] | None:
    """A paragraph's list and its level in it, from its own properties or its style's."""
    for owner in (paragraph._p, *([paragraph.style.element] if paragraph.style else [])):
        if found := owner.xpath("./w:pPr/w:numPr/w:numId/@w:val"):
            return found[0], next(iter(owner.xpath("./w:pPr/w:numPr/w:ilvl/@w:val")), "0")
    return None


def _spell_out_numbers(document: Any) -> None:
    """Mammoth starts again at 1 after a note between steps, and "repeat step 3" would point nowhere."""
    counts = Counter[str]()
    for paragraph in document.paragraphs:
        number, level = _list_of(paragraph) or ("0", "")
        if level != "0" or not number.isdecimal() or number == "0" or paragraph.style.name.startswith("Heading"):
            continue
        numbering = document.part.numbering_part.element
        own = f"./w:num[@w:numId='{number}']"
        first = f"./w:abstractNum[@w:abstractNumId=.{own}/w:abstractNumId/@w:val]/w:lvl[@w:ilvl='0']"
        if numbering.xpath(f"{first}/w:numFmt/@w:val") == ["decimal"]:
            starts = numbering.xpath(f"{own}/w:lvlOverride[@w:ilvl='0']/w:startOverride/@w:val")
            start = int(next(iter(starts or numbering.xpath(f"{first}/w:start/@w:val")), 1))
            paragraph._p.replace(paragraph._p.pPr, _run(f"{start + counts[number]}. "))
            counts[number] += 1


def simplify_markup(document: Any) -> bool:
    """Returns whether any hidden or crossed-out text was removed."""
    body = document.element.body
    hidden = body.xpath(f".//w:r[w:t and (w:rPr/w:vanish{_ON} or w:rPr/w:dstrike{_ON})]")
    for run in hidden:
        run.getparent().remove(run)
    for field in body.xpath(".//w:fldSimple"):
        field.tag = qn("w:smartTag")  # a wrapper that mammoth reads through
    for text in body.xpath(".//w:r[w:rPr/w:rFonts/@w:ascii='Symbol']/w:t"):
        text.text = (text.text or "").translate(SYMBOL_FONT)
    for tab in body.xpath(".//w:r/w:tab"):
        tab.tag, tab.text = qn("w:t"), TAB
    for formula in body.xpath(".//m:oMathPara | .//m:oMath[not(ancestor::m:oMathPara)]"):
        marks = {qn("m:num"): " ", qn("m:den"): "/", qn("m:sup"): "^"}
        text = "".join(
            (part.text or "") if part.tag == qn("m:t") else marks.get(part.tag, "") for part in formula.iter()
        )
        formula.getparent().replace(formula, _run(f"{text} "))
    _spell_out_numbers(document)
    return bool(hidden)
