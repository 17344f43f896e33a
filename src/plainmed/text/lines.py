"""Groups a text's lines into blocks: headings, paragraphs, list items and table rows."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum

from plainmed.text.medicines import find_medicines
from plainmed.text.words import keys, zipf

LABEL = re.compile(r"(\*{0,2}[^\W\d_][\w'’/&() -]{0,40}?):\*{0,2}(?!\d\d\b|//)[ \t]*")
_MARKER = re.compile(
    r"[ \t]*(?:> (?!\d))*(?:(?P<heading>#{1,6} +)"
    r"|(?P<item>(?:[•▪◦●○■□☐·‣]|\*(?!\*)|[-–—](?![-–—]|\d+\.\d)|[+o] |\(?(?:\d{1,2}|[a-z])[.)](?=\s|[A-Z][a-z]))"
    r"[ \t]*(?:\[[ xX]\] )?))?"
)
_DANGLING = re.compile(
    r"(?:[,(/<>≤≥]|[a-z]-|\b(?:a|an|the|and|or|nor|of|to|for|with|without|at|by|from|if|unless|than|not|is|are|was|were"
    r"|has|have|your|his|her|that|every|until|take|Dr\.|Mrs?\.|Ms\.|NOT|AND|OR|WITH|IF|THE|OF))$"
)
_CONTINUING = re.compile(
    r"(?:and|or|with|without|unless|until|than|but|mg|mcg|mL|ml|times|WITH|OR|UNLESS|UNTIL|[Aa]s needed|AS NEEDED)\b"
    r"|(?i:prn\b(?! med)|only (?:if|when|on)\b|\w+days? only\b|x ?\d+ (?:day|week))"
)
_SENTENCE_END = re.compile(r"[.?!][\"'”)]*(?:\s|$)")
_WRAPPED_WIDTH = 45
_HEADING_WORDS = 8


class Kind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    ITEM = "item"
    ROW = "row"
    BLANK = "blank"


@dataclass(frozen=True)
class Block:
    kind: Kind
    start: int  # after any indent or list marker
    end: int
    indent: int = 0  # of a heading: its level, or 0 if it has no # marks


def _has_medicine(line: str) -> bool:
    return bool(find_medicines(keys(line)))


def _kind(line: str, marker: re.Match[str], body: str) -> Kind:
    if line.count("|") >= 2 or ("\t" in body and not re.match(r"[^\t]*:\t[^\t]*$", body)):
        return Kind.ROW
    if not body or re.fullmatch(r"[-=_*~ ]{3,}", line.strip()):
        return Kind.BLANK
    if marker["item"]:
        return Kind.ITEM
    short = len(body.split()) <= _HEADING_WORDS
    shouted = body.isupper() and re.search("[A-Z]{4}", body) and not re.search(r"[.,]$|: *\S|\d ?(?:MG|ML|TAB)", body)
    bold = re.fullmatch(r"\*\*[^*]+\*\*:?", body)
    return (
        Kind.HEADING
        if marker["heading"] or (short and (shouted or bold) and not _has_medicine(body.strip("*").split(" ")[0]))
        else Kind.PARAGRAPH
    )


def _is_wrapped(block: str, line: str, following: str, indented: bool) -> bool:
    """Whether a line goes on from the block's last one. `following` is the rest of its paragraph, in part."""
    last = block.rsplit("\n", 1)[-1].strip()
    label = LABEL.match(line)
    if last.endswith(":") or (label and label[1][0].isupper()):
        return False
    if _DANGLING.search(last) or (_CONTINUING.match(line) and not last.endswith(".")):
        return True
    is_prose = _SENTENCE_END.search(following) is not None
    if re.search(r"[.?!][\"'”)]*$", last):
        return "\n" in block and len(last) >= _WRAPPED_WIDTH and not _has_medicine(line.split()[0])
    if _has_medicine(line.split()[0]) and _has_medicine(block.split(None, 1)[0]):
        return False
    if line[0].islower():
        return block[0].isupper() or indented or (is_prose and len(last) >= _WRAPPED_WIDTH)
    first = line.split()[0].strip(".,")
    opens_sentence = first.istitle() and zipf(first.lower()) >= 3.5
    return is_prose and len(last) >= _WRAPPED_WIDTH and not opens_sentence


def split_blocks(text: str) -> list[Block]:
    """Hard-wrapped lines are joined into one block."""
    blocks: list[Block] = []
    for match in re.finditer(r"^.*$", text, re.M):
        line = match[0]
        marker = _MARKER.match(line)
        assert marker is not None  # every part of the pattern is optional
        body = line[marker.end() :].strip()
        kind = _kind(line, marker, body)
        indent = (marker["heading"] or "").count("#") if kind == Kind.HEADING else len(line) - len(line.lstrip())
        start, end = match.start() + marker.end(), match.start() + max(marker.end(), len(line.rstrip()))
        if blocks and blocks[-1].kind in (Kind.PARAGRAPH, Kind.ITEM, Kind.HEADING) and not marker["heading"]:
            last = blocks[-1]
            block = text[max(last.start, last.end - 2000) : last.end]
            if last.kind == Kind.HEADING or kind == Kind.HEADING:
                wrapped = kind in (Kind.HEADING, Kind.PARAGRAPH) and _DANGLING.search(block[-12:]) is not None
            else:
                following = re.split(r"\n\s*\n", text[start : start + 200])[0]
                wrapped = kind == Kind.PARAGRAPH and _is_wrapped(block, body, following, indent > last.indent)
            if wrapped:
                blocks[-1] = replace(last, kind=Kind.PARAGRAPH if last.kind == Kind.HEADING else last.kind, end=end)
                continue
        blocks.append(Block(kind, match.start() if kind == Kind.ROW else start, end, indent))
    return blocks
