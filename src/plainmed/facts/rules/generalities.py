"""What holds for people at large is not told to the reader as a fact about them."""

import re

from plainmed.facts.comparison import Comparison
from plainmed.facts.cues import DATA, GRAMMAR
from plainmed.facts.findings import Change, Finding
from plainmed.text.vocabulary import any_of, read_lines

# Not the first word, where "Increase" is an order.
_GENERAL = re.compile(rf"(?<=\w )(?<!to )(?<!the )(?<!no ){any_of(read_lines(DATA / 'general.txt'))}\b")
_PERSON = re.compile(rf"\b(?:{any_of(GRAMMAR['person'])}|there (?:is|are|was|were))\b", re.I)
_ASSERTION = re.compile(r"(?:^|(?<=\. ))(?:You (?:\w+ )??(?:have|had|are|were)|There (?:is|are|was|were))\b")


def compare_generalities(comparison: Comparison) -> list[Finding]:
    source, rewrite = comparison.source, comparison.rewrite
    if not _GENERAL.search(source.wording.text) or _PERSON.search(source.wording.text):
        return []
    return [
        Finding(
            "generality",
            Change.CHANGED,
            f'The source speaks of people in general. The rewrite says "{match[0]}", as of one person.',
            source.span(),
            match.span(),
        )
        for match in _ASSERTION.finditer(rewrite.wording.text)
        if GRAMMAR["hedge"].isdisjoint(match[0].split())
    ][:1]
