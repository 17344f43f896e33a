"""Where a text states the facts that a reader should compare."""

from plainmed.facts.claims import read_claims
from plainmed.facts.wording import read_wording
from plainmed.text.glossary import Glossary
from plainmed.text.words import Span

_KINDS = (
    "number",
    "drug",
    "frequency",
    "time",
    "route",
    "limit",
    "side",
    "negation",
    "action",
    "condition",
    "certainty",
)


def fact_spans(text: str, glossary: Glossary) -> list[Span]:
    claims = read_claims(read_wording(text, "", glossary))
    return sorted({claims.span(mention) for kind in _KINDS for mention in claims.firm(kind)})
