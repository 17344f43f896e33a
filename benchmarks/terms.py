"""How many of the terms that the test sentences' writers called hard are written out or found in the glossary."""

from common import read_jsonl, show_table, wilson

from plainmed.simplify.jobs import Job
from plainmed.text.glossary import Glossary
from plainmed.text.words import keys, zipf

RARE = 3.5  # Zipf


def is_covered(term, source):
    """Ambiguous shorthand is found but gets no meaning, so it does not count."""
    job, term = Job(source, (), Glossary()), term.lower()
    found = [known.text.lower() for known in job.terms if known.use != "ambiguous"]
    return term not in job.written.text.lower() or any(text in term or term in text for text in found)


def row(name):
    terms = [(term, case["source"]) for case in read_jsonl(f"tests/cases/{name}.jsonl") for term, _ in case["terms"]]
    rare = [(term, source) for term, source in terms if min(map(zipf, keys(term))) < RARE]
    return name, *(f"{wilson(sum(is_covered(*t) for t in some), len(some))} of {len(some)}" for some in (terms, rare))


show_table(("sentences", "all hard terms", "those with a rare word"), map(row, ("sentences", "fresh-sentences")))
