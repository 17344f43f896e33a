"""Checks a whole rewrite, by any writer, against its source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from plainmed.facts.alignment import Group, align
from plainmed.facts.findings import Change, CheckResult, Finding
from plainmed.facts.verdict import Judge, Passage, Strictness
from plainmed.text.document import Role, Segment, parse_document
from plainmed.text.reading import blank_out, require_text
from plainmed.text.words import Span

_ONE_PASSAGE = 260  # characters of one line, which need no aligning
_LONGEST_PASSAGE = 4000


@dataclass(frozen=True)
class _Excerpt:
    """Some segments of a text, read as one passage."""

    text: str
    places: tuple[int, ...]  # for each character, where it stands in the whole
    context: str

    def locate(self, span: Span) -> Span:
        start, end = (min(position, len(self.places) - 1) for position in (span[0], max(span[0], span[1] - 1)))
        return self.places[start], self.places[end] + 1


def _excerpt(whole: str, segments: Sequence[Segment]) -> _Excerpt:
    text, places = "", []
    for index, segment in enumerate(segments):
        start, end = segment.span
        words = whole[start:end].replace("\n", " ").replace("\r", " ")
        joint = "" if index == len(segments) - 1 else " " if words[-1] in ".?!:" else ". "
        text += words + joint
        places += [*range(start, end), *[end - 1] * len(joint)]
    return _Excerpt(text, tuple(places), " ".join(segments[0].context))


def _units(text: str) -> list[Segment]:
    """Segments, with each label joined to its value and each table row whole."""
    units: list[Segment] = []
    for segment in parse_document(text).segments:
        last = units[-1] if units else None
        in_row = last and last.role == segment.role == Role.CELL and "\n" not in text[last.span[1] : segment.span[0]]
        if last and (last.role == Role.LABEL or in_row) and segment.span[1] - last.span[0] < _LONGEST_PASSAGE:
            span = (last.span[0], segment.span[1])
            context = (
                last.context[:-1] if last.role == Role.CELL and last.text == text[slice(*last.span)] else last.context
            )
            units[-1] = replace(last, text=f"{last.text} {segment.text}", span=span, role=segment.role, context=context)
        else:
            units.append(segment)
    return units


def _dropped(segment: Segment, place: Span) -> Finding:
    message = f'The source says "{segment.text}" Nothing in the rewrite matches it.'
    return Finding("omission", Change.DROPPED, message, segment.span, place)


def check_document(source: str, rewrite: str, judge: Judge, context: str = "") -> CheckResult:
    require_text(source, "The source")
    require_text(rewrite, "The rewrite")
    if source.split() == rewrite.split():
        return CheckResult(True, ())
    source, rewrite = blank_out(source), blank_out(rewrite)
    sources, rewrites = _units(source), _units(rewrite)
    if not sources or not rewrites:
        message = "One of the texts holds no words."
        return CheckResult(False, (Finding("omission", Change.CHANGED, message, (0, len(source)), (0, len(rewrite))),))
    if len(source) <= _ONE_PASSAGE and "\n" not in source.strip():
        groups = [Group(list(range(len(sources))), list(range(len(rewrites))))]
    else:
        groups = align(sources, rewrites, judge.glossary)
    findings, pairs, place = [], [], (0, 0)
    for group in groups:
        ours, theirs = [sources[i] for i in group.sources], [rewrites[i] for i in group.rewrites]
        while theirs[1:] and sum(len(segment.text) for segment in theirs) > _LONGEST_PASSAGE:
            extra = theirs[len(theirs) // 2 :]
            span, theirs = (extra[0].span[0], extra[-1].span[1]), theirs[: len(theirs) // 2]
            findings.append(
                Finding("addition", Change.ADDED, "Nothing in the source matches this passage.", ours[0].span, span)
            )
        if theirs:
            pairs.append((_excerpt(source, ours), _excerpt(rewrite, theirs)))
            place = (theirs[-1].span[1], theirs[-1].span[1])
        elif ours[0].role not in (Role.HEADING, Role.LEAD_IN):  # what a heading says is checked with its lines
            findings.append(_dropped(ours[0], place))
    passages = [
        Passage(a.text, b.text, f"{context} {a.context}".strip(), f"{context} {b.context}".strip()) for a, b in pairs
    ]
    for (ours_text, theirs_text), found in zip(pairs, judge.judge(passages, Strictness.CHECK), strict=True):
        findings += [
            replace(f, source_span=ours_text.locate(f.source_span), rewrite_span=theirs_text.locate(f.rewrite_span))
            for f in found
        ]
    return CheckResult(not findings, tuple(sorted(findings, key=lambda finding: finding.source_span)))
