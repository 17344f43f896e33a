"""Loads PLABA (Attal et al. 2023) and MedQuAD (Ben Abacha and Demner-Fushman 2019)."""

import json
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from plainmed.errors import InputError

SENIOR_ARTICLES = ("7_SeniorHealth_QA", "9_CDC_QA")


def read_plaba(folder: Path, split: str) -> Iterator[tuple[str, list[str]]]:
    """Each sentence of a split, with those of its adaptations that did not drop it."""
    try:
        data, splits = (json.loads((folder / name).read_bytes()) for name in ("data.json", "split.json"))
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} must hold PLABA's data.json and split.json.") from error
    for question in splits[split]:
        for article in data[question].values():
            if isinstance(article, dict):
                for number, sentence in article["abstract"].items():
                    versions = [version.get(number, "").strip() for version in article["adaptations"].values()]
                    if any(versions):
                        yield sentence.strip(), [version for version in versions if version]


def read_senior_articles(folder: Path) -> Iterator[str]:
    """The answers in MedQuAD's NIH SeniorHealth and CDC collections."""
    paths = sorted(path for name in SENIOR_ARTICLES for path in (folder / name).glob("*.xml"))
    if not paths:
        raise InputError(f"{folder} must hold MedQuAD's {' and '.join(SENIOR_ARTICLES)}.")
    for path in paths:
        yield from (" ".join(answer.text.split()) for answer in ElementTree.parse(path).iter("Answer") if answer.text)
