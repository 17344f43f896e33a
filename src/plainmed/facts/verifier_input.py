"""What the learned verifier reads: both texts, with meanings beside terms and the rules' doubts in braces."""

from collections.abc import Iterable, Sequence

from plainmed.facts.findings import Finding
from plainmed.facts.wording import without_courtesies
from plainmed.text.edits import Edit, edited
from plainmed.text.entries import Use
from plainmed.text.glossary import Glossary
from plainmed.text.shorthand import write_out
from plainmed.text.words import Span


def _marked(text: str, spans: Iterable[Span], notes: Sequence[Edit] = ()) -> str:
    written = write_out(text)
    edits = [(there, written.text[slice(*here)]) for here, there in written.edits]
    inner = {span for span in spans if span[1] - span[0] < len(text.rstrip("."))}
    marks = [edit for start, end in sorted(inner) for edit in (((start, start), "{"), ((end, end), "}"))]
    return edited(text, [*marks, *notes, *edits])


def verifier_input(
    source: str, rewrite: str, context: str, findings: Sequence[Finding], glossary: Glossary
) -> tuple[str, str]:
    written = write_out(source)
    terms = [term for term in glossary.find(written.text, context) if term.use not in (Use.AMBIGUOUS, Use.FAMILIAR)]
    ends = [written.original(term.span)[1] for term in terms]
    notes = [((end, end), f" [{term.meaning}]") for end, term in zip(ends, terms, strict=True)]
    premise = _marked(source, (finding.source_span for finding in findings), notes)
    hypothesis = without_courtesies(_marked(rewrite, (finding.rewrite_span for finding in findings)))
    return (f"{context[-80:].lower()} | {premise}" if context else premise), hypothesis
