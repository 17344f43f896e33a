"""What a line stands under, and orders: where the source gives none, the rewrite gives none."""

import re

from plainmed.facts.claims import Claims
from plainmed.facts.comparison import Comparison
from plainmed.facts.cues import DATA, GRAMMAR, Mention
from plainmed.facts.findings import Change, Finding
from plainmed.text.units import unit_kind
from plainmed.text.vocabulary import read_lines

_NOT_TO_TAKE = frozenset(read_lines(DATA / "not-to-take.txt"))
_NOT_ASSERTED = frozenset(read_lines(DATA / "not-asserted.txt"))
_ASSERTING = re.compile(
    r"(?:^|\. )(?:there|you|he|she|the patient|your(?: \w+){1,3}?) (?:have|has|had|is|are|was|were)\b", re.I
)
_TO_TAKE = ("take", "start", "restart", "continue", "raise", "lower")


def _is_order(claims: Claims, action: Mention) -> bool:
    word, before = claims.words[action.start], claims.words[action.start - 1]
    says_take = action.value == "take" and word.key in GRAMMAR["order"]
    says_go_on = action.firm and action.value in ("start", "continue") and not word.key.endswith(("ed", "ing", "s"))
    leads = action.start == 0 or before.sentence != word.sentence or before.key in GRAMMAR["before an order"]
    return (says_take or says_go_on) and leads and not word.is_meaning


def _orders(claims: Claims) -> list[Mention]:
    has_dose = claims.firm("drug") or any(unit_kind(m.unit) in ("dose", "form") for m in claims.firm("number"))
    return [action for action in claims.of("action") if has_dose and _is_order(claims, action)]


def _forbids(claims: Claims) -> bool:
    """Whether a heading or line lists medicines that are not to be taken."""
    stops = [mention for mention in claims.of("action") if mention.value == "stop"]
    says_stop = any(stop.firm or claims.words[stop.start].key in GRAMMAR["order"] for stop in stops)
    return says_stop or any(word.key in _NOT_TO_TAKE for word in claims.words)


def _invites(claims: Claims) -> bool:
    """Whether it speaks of taking at all. A verb deep in a glossary meaning does not count."""
    for action in claims.of("action"):
        word = claims.words[action.start]
        is_deep = word.is_meaning and action.start > 0 and claims.words[action.start - 1].term == word.term
        is_taking = action.value in _TO_TAKE and (action.firm or action.value == "take")
        if is_taking and not is_deep and word.key not in ("have", "dose"):
            return True
    return False


def _states_a_listed_thing(comparison: Comparison) -> bool:
    """As when "Chest pain", under "Call 911 for", becomes "You have chest pain"."""
    source, rewrite = comparison.source, comparison.rewrite
    marks = {word.key[:5] for word in comparison.context.words if word.key in _NOT_ASSERTED}
    is_fragment = not any(word.key in GRAMMAR["statement"] for word in source.words)
    asserts = _ASSERTING.search(rewrite.wording.text) and not _ASSERTING.search(source.wording.text)
    repeats_heading = rewrite.firm("condition") or any(word.key[:5] in marks for word in rewrite.words)
    return bool(marks and is_fragment and asserts and not repeats_heading)


def _is_forbidden(line: Claims, heading: Claims) -> bool:
    return _forbids(heading) or _forbids(line) or bool(line.firm("negation"))


def _against_heading(comparison: Comparison, orders: list[Mention]) -> str | None:
    source, rewrite = comparison.source, comparison.rewrite
    ours, theirs = comparison.context, comparison.rewrite_context
    listed = f'The source lists this under "{ours.wording.text}".'
    if _states_a_listed_thing(comparison):
        return f"{listed} The rewrite states it as a fact."
    if _forbids(ours) and not _invites(source):
        if orders:
            return f"{listed} The rewrite says {rewrite.quote(orders[0])}."
        if source.firm("drug") and not _is_forbidden(rewrite, theirs):
            return f"{listed} The rewrite does not."
    if source.firm("drug") and _forbids(theirs) and not _is_forbidden(source, ours):
        return f'The rewrite lists this under "{theirs.wording.text}". The source does not.'
    return None


def compare_orders(comparison: Comparison) -> list[Finding]:
    source, orders = comparison.source, _orders(comparison.rewrite)
    if message := _against_heading(comparison, orders):
        return [comparison.finding("heading", Change.CHANGED, message, None, next(iter(orders), None))]
    if orders and not (_invites(source) or _orders(source) or _invites(comparison.context)):
        message = f"The rewrite says {comparison.rewrite.quote(orders[0])}. The source gives no such order."
        return [comparison.finding("instruction", Change.ADDED, message, None, orders[0])]
    return []
