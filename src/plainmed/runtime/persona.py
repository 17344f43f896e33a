"""The paper's four persona tokens."""

from collections.abc import Iterable
from enum import StrEnum

from plainmed.errors import InputError


class Persona(StrEnum):
    PLAIN = "plain"  # [SENT_SIMPLE], always on
    EXPLAIN = "explain"  # [EXPLAIN]
    EMPATHIC = "empathic"  # [EMPATHIC_TONE]
    REPHRASE = "rephrase"  # [REPHRASE]


def parse_personas(names: Iterable[str]) -> frozenset[Persona]:
    chosen = [names] if isinstance(names, str) else list(names)
    if unknown := [name for name in chosen if name not in list(Persona)]:
        raise InputError(f"A persona is one of {', '.join(Persona)}, not {unknown[0]!r}.")
    return frozenset({Persona.PLAIN, *map(Persona, chosen)})


def persona_ids(personas: Iterable[Persona], vocabulary_size: int) -> list[int]:
    """Persona tokens are numbered past the backbone's vocabulary, so no text can spell one."""
    return [vocabulary_size + index for index, persona in enumerate(Persona) if persona in personas]
