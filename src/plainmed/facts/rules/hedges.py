"""What the source only suspects is not stated as so once the sentence is split."""

from plainmed.facts.claims import Claims
from plainmed.facts.comparison import Comparison
from plainmed.facts.cues import GRAMMAR
from plainmed.facts.findings import Change, Finding


def _suspected(claims: Claims) -> set[int]:
    """The words from a hedge to the end of its clause."""
    found = set()
    for hedge in claims.firm("certainty"):
        sentence = claims.words[hedge.start].sentence
        for index, word in enumerate(claims.words[hedge.end :], hedge.end):
            goes_on = word.is_meaning or [w.key for w in claims.words[index : index + 2]] == ["and", "not"]
            if word.sentence != sentence or (word.key in GRAMMAR["hedge end"] and not goes_on):
                break
            found.add(index)
    return found


def compare_hedges(comparison: Comparison) -> list[Finding]:
    source, rewrite = comparison.source, comparison.rewrite
    suspected = _suspected(source).intersection(source.concepts)
    stated = {source.stems[index] for index in source.concepts if index not in suspected}
    hedged = {rewrite.words[mention.start].sentence for mention in rewrite.of("certainty")}
    named = [i for i in suspected if source.stems[i] not in stated and not source.words[i].is_meaning]
    if (found := comparison.first_unhedged(named, rewrite.concepts, hedged)) is None:
        return []
    message = f"The source is not sure of {source.quote(found[0])}. The rewrite states it as a fact."
    return [comparison.finding("certainty", Change.MOVED, message, *found)]
