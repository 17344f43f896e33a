"""Gives each medical concept one name, from our glossary or from the user's own UMLS."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from plainmed.errors import InputError
from plainmed.text.edits import edited
from plainmed.text.entries import Entry, Use, builtin_entries
from plainmed.text.glossary import Glossary
from plainmed.text.tables import stream_lines
from plainmed.text.words import capitalize, keys, zipf

_EVERYDAY = 3.6
_MRCONSO_FIELDS = 18


def glossary_names() -> dict[str, str]:
    """Terms with the very same exact phrase as their meaning (HTN, hypertension) take the commonest full one."""
    alike = defaultdict(list)
    for entry in builtin_entries():
        is_technical = not entry.term.islower() or zipf(entry.term) < _EVERYDAY
        if entry.use == Use.SWAP and not entry.when and is_technical and (" " in entry.meaning or entry.plural):
            alike[entry.meaning].append(entry.term)
    preferred = {meaning: max(terms, key=lambda term: (term.islower(), zipf(term))) for meaning, terms in alike.items()}
    return {
        term: preferred[meaning] for meaning, terms in alike.items() for term in terms if term != preferred[meaning]
    }


def umls_names(path: Path, vocabulary: Collection[str]) -> dict[str, str]:
    """From MRCONSO.RRF, for English strings in the corpus's words that name one concept alone."""
    concepts: dict[str, set[str]] = defaultdict(set)
    preferred: dict[str, str] = {}
    for wants_names in (False, True):  # two passes keep only what the corpus needs in memory
        needed = {concept for found in concepts.values() for concept in found}
        for number, line in enumerate(stream_lines(path), 1):
            fields = line.split("|")
            if len(fields) < _MRCONSO_FIELDS:
                raise InputError(f"{path}, line {number}: MRCONSO.RRF has {_MRCONSO_FIELDS} fields, parted by |.")
            concept, language, status, _, kind, _, is_preferred = fields[:7]
            if language != "ENG" or fields[16] != "N":
                continue
            if wants_names and concept in needed and (status, kind, is_preferred) == ("P", "PF", "Y"):
                preferred.setdefault(
                    concept, fields[14].lower() if fields[14][1:].islower() or fields[14].istitle() else fields[14]
                )
            elif not wants_names and len(fields[14]) > 3 and all(key in vocabulary for key in keys(fields[14])):
                concepts[fields[14].lower()].add(concept)
    names = {term: preferred.get(min(found), term) for term, found in concepts.items() if len(found) == 1}
    return {
        term: name for term, name in names.items() if name.lower() != term and (" " in term or zipf(term) < _EVERYDAY)
    }


class Normalizer:
    """It looks terms up as a glossary does, so ambiguous shorthand, units and people's names are left alone."""

    def __init__(self, names: dict[str, str]) -> None:
        self._names, self._glossary = names, Glossary([Entry(term, Use.SWAP, name) for term, name in names.items()])

    def __call__(self, text: str) -> str:
        terms = [t for t in self._glossary.find(text) if t.use == Use.SWAP and self._names.get(t.headword) == t.meaning]
        return edited(text, [(t.span, capitalize(t.meaning) if t.span[0] == 0 else t.meaning) for t in terms])
