"""Orders to take a medicine: where the source gives none, the rewrite gives none."""

import re

from plainmed.facts.claims import Claims
from plainmed.facts.comparison import Comparison
from plainmed.facts.cues import DATA, Mention
from plainmed.facts.findings import Change, Finding
from plainmed.text.units import unit_kind
from plainmed.text.vocabulary import read_lines

_ORDERS = frozenset(["take", "use", "give", "apply", "put", "inject", "instill", "insert", "place", "chew", "swallow", "inhale", "breathe", "spray", "rub"])
_BEFORE_AN_ORDER = frozenset(
    {",", ":", ";", "and", "then", "also", "please", "you", "should", "must", "can", "may", "will"}
)
_NOT_TO_TAKE = frozenset(read_lines(DATA / "not-to-take.txt"))
_NOT_ASSERTED = frozenset(read_lines(DATA / "not-asserted.txt"))
_ASSERTING = re.compile(
    r"(?:^|\. )(?:there (?:is|are|was|were)|(?:you|he|she|the patient) (?:have|has|had|is|are|was))\b", re.I
)
_TO_TAKE = ("take", "start", "restart", "continue", "raise", "lower")


def _orders(claims: Claims) -> list[Mention]:
    words = claims.words
    doses = claims.firm("drug") + [m for m in claims.firm("number") if unit_kind(m.unit) in ("dose", "form")]
    if not doses:
        return []
    return [
        mention
        for mention in claims.of("action")
        if (
            (mention.firm
            and mention.value in ("start", "continue"))
            or (mention.value == "take"
            and words[mention.start].key in _ORDERS)
        )
        and not words[mention.start].is_meaning
        and not words[mention.start].key.endswith(("ed", "ing", "s"))
        and (
            mention.start == 0
            or words[mention.start - 1].sentence != words[mention.start].sentence
            or words[mention.start - 1].key in _BEFORE_AN_ORDER
        )
    ]


def _forbids(claims: Claims) -> bool:
    """Whether a heading or line lists medicines that are not to be taken."""
    return any(word.key in _NOT_TO_TAKE for word in claims.words) or any(
        mention.value == "stop" and (mention.firm or claims.words[mention.start].key in _ORDERS)
        for mention in claims.of("action")
    )


def _invites(claims: Claims) -> bool:
    words = claims.words
    actions = [m for m in claims.of("action") if m.value in _TO_TAKE and words[m.start].key not in ("have", "dose")]
    inside_meaning = [
        m for m in actions if words[m.start].is_meaning and m.start and words[m.start - 1].term == words[m.start].term
    ]
    return any((mention.firm or mention.value == "take") and mention not in inside_meaning for mention in actions)


def compare_orders(comparison: Comparison) -> list[Finding]:
    source, rewrite, context = comparison.source, comparison.rewrite, comparison.context
    heading, orders = f'"{context.wording.text}"', _orders(rewrite)
    asserts = _ASSERTING.search(rewrite.wording.text) and not _ASSERTING.search(source.wording.text)
    is_fragment = not any(
        word.key in ("is", "are", "was", "has", "have", "had", "no", "denies") for word in source.words
    )
    if (
        asserts
        and is_fragment
        and any(word.key in _NOT_ASSERTED for word in context.words)
        and not rewrite.firm("condition")
    ):
        said = {word.key[:5] for word in rewrite.words}
        if not any(word.key[:5] in said for word in context.words if word.key in _NOT_ASSERTED):
            message = f"The source only lists this under {heading}. The rewrite states it as a fact."
            return [comparison.finding("heading", Change.CHANGED, message, None, None)]
    if _forbids(context) and not _invites(source):
        if orders:
            message = f"The source lists this under {heading}. The rewrite says {rewrite.quote(orders[0])}."
            return [comparison.finding("heading", Change.CHANGED, message, None, orders[0])]
        if source.firm("drug") and not (
            _forbids(comparison.rewrite_context) or _forbids(rewrite) or rewrite.firm("negation")
        ):
            message = f"The source lists this under {heading}. The rewrite does not."
            return [comparison.finding("heading", Change.CHANGED, message, None, None)]
    if (
        source.firm("drug")
        and _forbids(comparison.rewrite_context)
        and not (_forbids(context) or _forbids(source) or source.firm("negation"))
    ):
        message = f'The rewrite lists this under "{comparison.rewrite_context.wording.text}". The source does not.'
        return [comparison.finding("heading", Change.CHANGED, message, None, None)]
    if orders and not (_invites(source) or _orders(source) or _invites(context)):
        message = f"The rewrite says {rewrite.quote(orders[0])}. The source gives no such order."
        return [comparison.finding("instruction", Change.ADDED, message, None, orders[0])]
    return []
