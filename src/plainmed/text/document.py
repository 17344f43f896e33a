"""A text as segments that know what they stand under. Whatever lies between segments is layout, and is kept."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from plainmed.text.lines import LABEL, Block, Kind, split_blocks
from plainmed.text.medicines import find_medicines
from plainmed.text.sentences import split_sentences
from plainmed.text.words import Span, zipf

_CELL = re.compile(r"[^|\t]+")
_BROKEN_WORD = re.compile(r"\b([A-Za-z]{2,30})-\n\s*([a-z]{2,30})")
_LABEL_WORDS = 5
_OPENS_LIST = re.compile(r"\b(?:(?:if|when|following|these)\b[^.?!]{0,80}|for|of|include|including)$", re.I)
_TITLE_WORDS = 5
_DEEPEST_LIST = 6


class Role(StrEnum):
    HEADING = "heading"
    LEAD_IN = "lead-in"
    LABEL = "label"
    CELL = "cell"
    ITEM = "item"  # the first sentence of a list item, or a label's value
    SENTENCE = "sentence"


@dataclass(frozen=True)
class Segment:
    text: str
    span: Span
    role: Role
    context: tuple[str, ...]  # heading first, nearest last
    section: int  # how many headings came before


@dataclass(frozen=True)
class Document:
    text: str
    segments: tuple[Segment, ...]

    def with_texts(self, texts: Sequence[str]) -> str:
        """The same layout around new wording, one text a segment."""
        pieces, done = [], 0
        for segment, text in zip(self.segments, texts, strict=True):
            gap = self.text[done : segment.span[0]]
            pieces += [gap or (" " if self.text[done - 1 : done] == "." else ""), text]
            done = segment.span[1]
        return "".join(pieces) + self.text[done:]


def _rejoined(broken: re.Match[str]) -> str:
    """A word split over two lines loses its hyphen, unless it is a compound of two words."""
    head, tail = broken[1].lower(), broken[2]
    is_word = zipf(head + tail) > 2 or find_medicines([head + tail]) or min(zipf(head), zipf(tail)) < 2.5
    return f"{broken[1]}{'' if is_word else '-'}{tail}"


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.section = 0
        self.headings: list[tuple[int, str]] = []
        self.lead_in: tuple[str, ...] = ()
        self.lead_in_used = self.follows_lead_in = False
        self.parents: list[tuple[int, str]] = []
        self.columns: list[str] = []

    def _segment(self, start: int, end: int, role: Role, *nearest: str) -> Segment:
        words = " ".join(_BROKEN_WORD.sub(_rejoined, self.text[start:end]).split())
        context = (*(text for _, text in self.headings), *self.lead_in, *(text for _, text in self.parents), *nearest)
        return Segment(words, (start, end), role, tuple(part[-200:] for part in context if part), self.section)

    def read(self, block: Block, following: Block | None) -> Iterator[Segment]:
        if block.kind != Kind.ROW:
            self.columns = []
        if block.kind == Kind.BLANK:
            if self.lead_in_used and not (following and following.kind in (Kind.ITEM, Kind.BLANK)):
                self.lead_in = ()
            return
        self.follows_lead_in, self.lead_in_used = not self.lead_in_used, True
        inside = [parent for parent in self.parents if block.kind == Kind.ITEM and parent[0] < block.indent]
        self.parents = inside[-_DEEPEST_LIST:]
        if block.kind == Kind.ROW:
            yield from self._row(block)
        elif block.kind == Kind.HEADING:
            self.section += 1
            self.headings, self.lead_in = [above for above in self.headings if 0 < above[0] < block.indent], ()
            yield (heading := self._segment(block.start, block.end, Role.HEADING))
            self.headings.append((block.indent, heading.text))
        else:
            yield from self._prose(block, following)

    def _row(self, block: Block) -> Iterator[Segment]:
        cells = list(_CELL.finditer(self.text, block.start, block.end))
        is_header = not self.columns
        if is_header:
            self.columns = [cell[0].strip() for cell in cells]
        for index, cell in enumerate(cells):
            if any(character.isalnum() for character in cell[0]):
                start, end = cell.end() - len(cell[0].lstrip()), cell.start() + len(cell[0].rstrip())
                column = "" if is_header or index >= len(self.columns) else self.columns[index]
                yield self._segment(start, end, Role.CELL, column)

    def _is_title(self, block: Block, following: Block | None) -> bool:
        """A short line such as "Stop taking", with no mark of its own, that the next lines stand under."""
        line = self.text[block.start : block.end]
        if block.kind == Kind.PARAGRAPH and following and following.kind == Kind.ITEM and _OPENS_LIST.search(line):
            return True
        if block.kind != Kind.PARAGRAPH or following is None or re.search(r"[.,:;?!]|\d(?<!9)(?<!91)(?<!911)", line):
            return False
        alone = block.start == 0 or self.text[max(0, block.start - 2) : block.start] == "\n\n"
        return line[0].isupper() and len(line.split()) <= _TITLE_WORDS and (alone or following.kind == Kind.ITEM)

    def _prose(self, block: Block, following: Block | None) -> Iterator[Segment]:
        spans = split_sentences(self.text[block.start : block.end])
        label, segment = "", None
        for index, (start, end) in enumerate(spans):
            start, end = start + block.start, end + block.start
            role = Role.ITEM if block.kind == Kind.ITEM and index == 0 else Role.SENTENCE
            if index == len(spans) - 1 and (self.text[end - 1] == ":" or self._is_title(block, following)):
                if block.kind != Kind.ITEM and not self.follows_lead_in:
                    self.lead_in = ()
                yield (segment := self._segment(start, end, Role.LEAD_IN))
                self.lead_in, self.lead_in_used = (*self.lead_in[-1:] * self.follows_lead_in, segment.text), False
                return
            found = LABEL.match(self.text, start, end)
            if found and len(found[1].split()) <= _LABEL_WORDS and found.end() < end:
                yield (segment := self._segment(start, found.end(1), Role.LABEL))
                label, start, role = segment.text, found.end(), Role.ITEM
            yield (segment := self._segment(start, end, role, label))
        if block.kind == Kind.ITEM and segment:
            self.parents.append((block.indent, segment.text))


def parse_document(text: str) -> Document:
    reader, blocks = _Reader(text), split_blocks(text)
    segments = [
        segment
        for block, following in zip(blocks, [*blocks[1:], None], strict=True)
        for segment in reader.read(block, following)
    ]
    return Document(text, tuple(segments))
