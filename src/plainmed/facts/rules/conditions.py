"""What is only supposed in the source must not be stated as so in the rewrite."""

import re

from plainmed.facts.claims import Claims
from plainmed.facts.comparison import Comparison
from plainmed.facts.cues import GRAMMAR, Mention
from plainmed.facts.findings import Change, Finding

_OPENERS, _ASIDES = GRAMMAR["supposing"], GRAMMAR["after a condition"]


def _supposed(claims: Claims) -> set[int]:
    """The words of an if-clause, of a list of reasons to call, or before the colon in "Sugar <70: eat"."""
    words, supposed = claims.words, set[int]()
    for start, opener in enumerate(words):
        rest = [index for index in range(start + 1, len(words)) if words[index].sentence == opener.sentence]
        leads = start == 0 or words[start - 1].sentence != opener.sentence
        if opener.key == ":" and any(limit.start < start for limit in claims.firm("limit")):
            supposed.update(index for index in range(start) if words[index].sentence == opener.sentence)
        is_reason = opener.key == "for" and any(w.key in GRAMMAR["calling"] for w in words[max(0, start - 5) : start])
        if (opener.key in _OPENERS and not opener.is_meaning) or is_reason:
            # In front, the clause ends at a comma. Behind, it runs on through a list to the sentence's end.
            ends = {","} if leads else {"but", "then", "because", "so", "which", "as"}
            is_new_clause = [words[i].key == "," and words[min(i + 1, len(words) - 1)].key in _ASIDES for i in rest]
            stops = [i for i, new in zip(rest, is_new_clause, strict=True) if words[i].key in ends or new]
            supposed.update(index for index in rest if not stops or index < stops[0])
    return supposed


def _things(claims: Claims) -> list[int]:
    return [*claims.concepts, *(mention.start for mention in claims.firm("number") + claims.firm("drug"))]


def _hedged_sentences(claims: Claims) -> set[int]:
    marks = _OPENERS | GRAMMAR["calling"] | GRAMMAR["loosely supposing"]
    return {word.sentence for word in claims.words if word.key in marks}


def compare_joint_conditions(comparison: Comparison) -> list[Finding]:
    """ "If A and B" needs both, and "If A. Also if B" only one."""
    source, rewrite = comparison.source, comparison.rewrite
    joints = {source.words[index].key for index in _supposed(source) if not source.words[index].is_meaning}
    is_list = any(word.key in GRAMMAR["calling"] for word in source.words) or "or" in joints
    found = re.search(r"\b(?:Also|Or)\b[^.]* if\b", rewrite.wording.text)
    if not found or is_list or "and" not in joints or sum(word.key == "if" for word in source.words) > 1:
        return []
    message = f'The source needs all of its conditions to hold. The rewrite says "{found[0]}".'
    return [Finding("condition", Change.CHANGED, message, source.span(), found.span())]


def compare_conditions(comparison: Comparison) -> list[Finding]:
    source, rewrite = comparison.source, comparison.rewrite
    supposed = _supposed(source)
    things = _things(source)
    stated = {source.stems[index] for index in things if index not in supposed}
    named = [index for index in supposed.intersection(things) if source.stems[index] not in stated]
    if (found := comparison.first_unhedged(named, range(len(rewrite.words)), _hedged_sentences(rewrite))) is None:
        return []
    message = f"In the source, {source.quote(found[0])} is part of a condition. In the rewrite, it is not."
    return [comparison.finding("condition", Change.MOVED, message, *found)]


def compare_governed(comparison: Comparison) -> list[Finding]:
    """In "If A, do B and C", the opening covers C too. It no longer does once C is a sentence of its own."""
    source, rewrite = comparison.source, comparison.rewrite
    first = [word.key for word in source.words if word.sentence == source.words[0].sentence]
    if "," not in first or first[0] not in GRAMMAR["governing"] or source.words[0].is_meaning:
        return []
    comma, things, links = first.index(","), _things(source), _OPENERS | GRAMMAR["carrying on"]
    opening = {source.stems[index] for index in things if index < comma} | {source.stems[0]}
    governed = [i for i in things if comma < i < len(first) and source.stems[i] not in opening]
    covered = {
        word.sentence
        for word, stem in zip(rewrite.words, rewrite.stems, strict=True)
        if stem in opening or word.key in links
    }
    if (found := comparison.first_unhedged(governed, range(len(rewrite.words)), covered)) is None:
        return []
    lead = source.quote(Mention("", "", 0, comma))
    message = f"In the source, {lead} also covers {source.quote(found[0])}. In the rewrite, it may not."
    return [comparison.finding("condition", Change.DOUBTFUL, message, *found)]
