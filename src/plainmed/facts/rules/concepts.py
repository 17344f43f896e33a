"""Nothing that the source names is dropped, and nothing is added that it, its context or the glossary lacks."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import groupby, pairwise

from plainmed.facts.claims import Claims
from plainmed.facts.comparison import Comparison
from plainmed.facts.cues import DATA, Mention
from plainmed.facts.findings import Change, Finding
from plainmed.text.entries import Use
from plainmed.text.vocabulary import read_lines, split_list, word_set
from plainmed.text.words import UNKNOWN_WORD, PhraseIndex, keys, stem, zipf

_PEOPLE = {"he": "he him his himself mr", "she": "she her hers herself mrs", "you": "you your yours yourself"}
_NOUNS = {
    "he": "male man gentleman husband son father brother",
    "she": "female woman lady ms wife daughter mother sister",
}
_FULL_NAME = re.compile(r"\b[A-Z][a-z]+ [A-Z][a-z]+ (?:is|has|was|presents|returns|reports|[a-z]+ed)\b")
_FILLERS = frozenset(map(stem, read_lines(DATA / "fillers.txt")))


@cache
def _synonyms() -> PhraseIndex[int]:
    index: PhraseIndex[int] = PhraseIndex()
    for number, line in enumerate(read_lines(DATA / "synonyms.txt")):
        for phrase in split_list(line):
            index.add([stem(key) for key in keys(phrase)], number)
    return index


def _senses(stems: list[str]) -> list[set[str | int]]:
    """For each word, its stem and the synonym sets that it is part of."""
    senses: list[set[str | int]] = [{word} for word in stems]
    for start in range(len(stems)):
        for end, groups in _synonyms().at(stems, start):
            for index in range(start, end):
                senses[index].update(groups)
    return senses


def _unmatched(claims: Claims, others: Iterable[Claims]) -> list[int]:
    others = list(others)
    available = {sense for other in others for senses in _senses(other.stems) for sense in senses}
    stated = {(mention.kind, mention.value) for other in others for mention in other.mentions if mention.firm}
    rewording = {i for m in claims.mentions if (m.kind, m.value) in stated for i in range(m.start, m.end)}
    senses = _senses(claims.stems)
    return [
        index
        for index in claims.concepts
        if not senses[index] & available and index not in rewording and claims.stems[index] not in _FILLERS
    ]


def _runs(claims: Claims, indexes: list[int]) -> list[Mention]:
    """Neighbouring words as one mention."""
    runs = [[index for _, index in run] for _, run in groupby(enumerate(indexes), lambda pair: pair[1] - pair[0])]
    return list({claims.span(m): m for m in (Mention("", "", run[0], run[-1] + 1) for run in runs)}.values())


def _is_conveyed(term: int, source: Claims, missing: list[int], rewrite: Claims) -> bool:
    """Whether the rewrite has most of a replaced term's meaning, or the term's own words."""
    meaning = [index for index in source.concepts if source.words[index].term == term]
    own = [stem(key) for key in keys(source.wording.terms[term].text) if key not in word_set("function-words.txt")]
    return 3 * sum(index in missing for index in meaning) <= len(meaning) or set(own) <= set(rewrite.stems)


def compare_concepts(comparison: Comparison) -> list[Finding]:
    source, rewrite = comparison.source, comparison.rewrite
    headings = [] if comparison.rewrite_context is comparison.context else [comparison.rewrite_context]
    missing = _unmatched(source, [rewrite, *headings])
    missing = [
        i
        for i in missing
        if not (source.words[i].is_meaning and _is_conveyed(source.words[i].term, source, missing, rewrite))
    ]
    kept = {stem(key) for term in rewrite.wording.terms for key in keys(term.text)}
    missing = [index for index in missing if source.stems[index] not in kept]
    new = _unmatched(rewrite, [source, comparison.given])
    findings = []
    for mention in _runs(source, missing):
        words = source.words[mention.start : mention.end]
        terms = [source.wording.terms[word.term] for word in words if word.term >= 0]
        if ambiguous := [term for term in terms if term.use == Use.AMBIGUOUS]:
            message = f'"{ambiguous[0].text}" has more than one meaning. The rewrite does not keep it as written.'
            findings.append(comparison.finding("shorthand", Change.DROPPED, message, mention, None))
        elif terms:
            message = (
                f'The source says {source.quote(mention)}, which means "{terms[0].meaning}". The rewrite does not.'
            )
            findings.append(comparison.finding("meaning", Change.DROPPED, message, mention, None))
        else:
            is_name = any(zipf(word.key) < UNKNOWN_WORD or not word.key.isalpha() for word in words)
            findings += comparison.differences("name" if is_name else "omission", [mention], [])
    findings += comparison.differences("addition", [], _runs(rewrite, new))
    for span, term in rewrite.wording.misplaced:
        message = f'The rewrite gives "{term.text}" the meaning of another term.'
        findings.append(Finding("meaning", Change.MOVED, message, source.span(), span))
    return findings


def compare_codes(comparison: Comparison) -> list[Finding]:
    """A code names a scale, which its meaning does not: an A1c of 8 is not a blood sugar of 8."""
    source, kept = comparison.source, keys(comparison.rewrite.wording.text)
    lost = {
        number
        for number, term in enumerate(source.wording.terms)
        if term.use in (Use.EXPLAIN, Use.NAME)
        and any(re.match(r"[a-z]+\d", key) and key not in kept for key in keys(term.text))
    }
    places = [index for index, word in enumerate(source.words) if word.term in lost]
    return comparison.differences("name", _runs(source, places), [])


def compare_leftovers(comparison: Comparison) -> list[Finding]:
    """A word of a term, left before the term's meaning, narrows it: a lower extremity is not a "lower leg"."""
    source, rewrite = comparison.source, comparison.rewrite
    pairs = {pair: index for index, pair in enumerate(pairwise(rewrite.stems))}
    for number, term in enumerate(source.wording.terms):
        places = [index for index, word in enumerate(source.words) if word.term == number and word.is_meaning]
        first, *others = map(stem, keys(term.text))
        is_own = first not in source.stems and first not in word_set("function-words.txt")
        is_left = places and others and term.use == Use.SWAP and is_own
        if is_left and (at := pairs.get((first, source.stems[places[0]]))) is not None:
            ours, theirs = Mention("", "", places[0], places[-1] + 1), Mention("", "", at, at + 2)
            message = f'{source.quote(ours)} means "{term.meaning}". The rewrite says {rewrite.quote(theirs)}.'
            return [comparison.finding("meaning", Change.CHANGED, message, ours, theirs)]
    return []


def _people(claims: Claims) -> dict[str, Mention]:
    return {
        person: Mention("person", person, index, index + 1)
        for index, word in reversed(list(enumerate(claims.words)))
        for person, forms in _PEOPLE.items()
        if word.key in forms.split() and (not word.is_meaning or word.key in keys(claims.wording.terms[word.term].text))
    }


def compare_people(comparison: Comparison) -> list[Finding]:
    """He, she and you stay. An instruction may gain a "you"."""
    ours, theirs = _people(comparison.source), _people(comparison.rewrite)
    names = {word.key for word in comparison.source.words}
    implied = {person for person, nouns in _NOUNS.items() if names & set(nouns.split())}
    implied |= set() if ours or "patient" in names else {"you"}
    added = [mention for person, mention in theirs.items() if person not in ours and person not in implied]
    dropped = [mention for person, mention in ours.items() if person not in theirs]
    findings = comparison.differences("person", dropped if added else [], added)
    # A name leaves he or she open, but one of them is needed to split its sentence.
    is_named = (
        not ours and len(added) == 1 and added[0].value != "you" and _FULL_NAME.search(comparison.source.wording.text)
    )
    return [replace(finding, change=Change.DOUBTFUL) for finding in findings] if is_named else findings
