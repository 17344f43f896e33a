"""Tone works on a passage: one kind word and one repeated key point in a section."""

from collections.abc import Sequence

from plainmed.facts.claims import claims_of
from plainmed.runtime.persona import Persona
from plainmed.simplify.jobs import Job
from plainmed.text.document import Role

_WEIGHT = {"action": 3, "limit": 2, "condition": 2, "drug": 2, "frequency": 1, "number": 1}


def _importance(job: Job) -> int:
    return sum(_WEIGHT.get(kind, 0) for kind in {m.kind for m in claims_of(job.source).mentions if m.firm})


def assign_personas(section: Sequence[Job], personas: frozenset[Persona]) -> None:
    for job in section:
        job.personas = personas - {Persona.EMPATHIC, Persona.REPHRASE}
    sentences = [job for job in section if job.role in (Role.SENTENCE, Role.ITEM) and len(job.source.split()) > 3]
    if sentences and Persona.EMPATHIC in personas:
        sentences[-1].personas |= {Persona.EMPATHIC}
    if sentences and Persona.REPHRASE in personas:
        max(reversed(sentences), key=_importance).personas |= {Persona.REPHRASE}
