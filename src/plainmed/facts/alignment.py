"""Pairs the sentences of a source with those of a rewrite, through splits, merges and reordering."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from plainmed.text.document import Segment
from plainmed.text.entries import Use
from plainmed.text.glossary import Glossary
from plainmed.text.shorthand import write_out
from plainmed.text.vocabulary import word_set
from plainmed.text.words import keys, stem

_NEAREST = 8  # a common word votes only for its nearest sentences, which keeps the time linear
_RELATED = 0.2  # the share of a sentence's weight that another must hold to be its counterpart
_MERGED = 0.45
_STAYING = 0.12  # what it counts to follow on from the sentence before


class Group(NamedTuple):
    sources: list[int]
    rewrites: list[int]


def _stems(segment: Segment, glossary: Glossary) -> set[str]:
    text = write_out(segment.text).text
    meanings = [term.meaning for term in glossary.find(text, " ".join(segment.context)) if term.use != Use.AMBIGUOUS]
    grammar = word_set("function-words.txt")
    return {stem(key) for key in keys(" ".join([text, *meanings])) if key[-1].isalnum() and key not in grammar}


class _Index:
    def __init__(self, sentences: Sequence[set[str]]) -> None:
        self.sentences = sentences
        self.places: dict[str, list[int]] = defaultdict(list)
        for number, stems in enumerate(sentences):
            for word in stems:
                self.places[word].append(number)

    def weight(self, word: str) -> float:
        return math.log(1 + len(self.sentences) / len(self.places[word])) if word in self.places else 0.5

    def overlaps(self, stems: set[str], near: int) -> dict[int, float]:
        """For each sentence that shares words with these, the share of their weight that it holds."""
        total = math.fsum(map(self.weight, stems))
        votes: dict[int, float] = defaultdict(float)
        for word in sorted(stems):
            places = self.places.get(word, [])
            middle = bisect_left(places, near)
            for number in places[max(0, middle - _NEAREST) : middle + _NEAREST]:
                votes[number] += self.weight(word) / total
        return votes


def _follow(sources: Sequence[Segment], rewrites: Sequence[Segment], ours: _Index, theirs: list[set[str]]) -> list[int]:
    """For each sentence of the rewrite, the source sentence that it comes from."""
    origins, last = [], -1
    for segment, stems in zip(rewrites, theirs, strict=True):
        votes = ours.overlaps(stems, last)
        following = min(last + 1, len(sources) - 1)
        for number, share in list(votes.items()):
            covered = len(stems & ours.sentences[number]) / len(ours.sentences[number])
            same = (sources[number].text == segment.text) + (sources[number].context == segment.context) / 10
            votes[number] = (
                share + covered / 4 + same + _STAYING * (number in (last, following)) - abs(number - following) / 1e6
            )
        best = max(votes, key=votes.__getitem__, default=None)
        if sources[following].text == segment.text:
            last = following
        else:
            last = best if best is not None and votes[best] >= _RELATED + _STAYING else max(last, 0)
        origins.append(last)
    return origins


def align(sources: Sequence[Segment], rewrites: Sequence[Segment], glossary: Glossary) -> list[Group]:
    """Every sentence of both texts is in one group. A dropped sentence's group has no rewrites."""
    ours, theirs = ([_stems(segment, glossary) for segment in segments] for segments in (sources, rewrites))
    origins = _follow(sources, rewrites, _Index(ours), theirs)
    groups = {number: Group([number], []) for number in range(len(sources))}
    for number, origin in enumerate(origins):
        groups[origin].rewrites.append(number)
    index, near, joined = _Index(theirs), 0, Counter[int]()
    for number in range(len(sources)):
        if groups[number].rewrites:
            near = groups[number].rewrites[-1]
            continue
        # Only words that a sentence does not owe to its own origin can show that it took this one in.
        votes = {
            found: share
            for found, share in index.overlaps(ours[number], near).items()
            if (theirs[found] & ours[number]) - ours[origins[found]] and joined[origins[found]] < _NEAREST
        }
        best = max(votes, key=lambda found: (votes[found], -abs(found - near)), default=None)
        if best is not None and votes[best] >= _MERGED:
            groups[origins[best]].sources.append(groups.pop(number).sources[0])
            joined[origins[best]] += 1
    return [Group(sorted(group.sources), group.rewrites) for group in groups.values()]
