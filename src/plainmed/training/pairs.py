"""Training pairs on disk."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from glob import glob
from pathlib import Path
from typing import Any

from plainmed.errors import InputError
from plainmed.runtime.persona import Persona


@dataclass(frozen=True)
class Pair:
    source: str
    context: str
    terms: tuple[tuple[str, str], ...]
    rewrites: dict[Persona, str]
    literal: bool = False  # it teaches the pipeline's last try


def read_records(patterns: Iterable[str], required: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    """The objects in the JSON Lines files that match."""
    for pattern in patterns:
        paths = sorted(glob(pattern))  # noqa: PTH207 (a pattern may be absolute)
        if not paths:
            raise InputError(f"No file matches {pattern}.")
        for path in paths:
            for number, line in enumerate(Path(path).read_bytes().splitlines(), 1):
                if not line.strip():
                    continue
                try:
                    record = json.loads(line)
                except ValueError as error:
                    raise InputError(f"{path}, line {number}: not JSON in UTF-8.") from error
                if not isinstance(record, dict) or not all(field in record for field in required):
                    raise InputError(f"{path}, line {number}: an object needs {' and '.join(required)}.")
                yield record


def read_pairs(patterns: Iterable[str], required: tuple[str, ...] = ("source", "plain")) -> list[Pair]:
    return [
        Pair(
            record["source"],
            record.get("context", ""),
            tuple((term, meaning) for term, meaning in record.get("terms", [])),
            {persona: record[persona] for persona in Persona if persona in record},
            record.get("literal", False),
        )
        for record in read_records(patterns, required)
    ]
