"""Turns a study into references for `evaluate`, preferences for `train`, and a table of its ratings."""

import csv
import io
import json
from collections import defaultdict
from itertools import permutations
from pathlib import Path
from statistics import fmean
from typing import Any

from plainmed.documents.formats import replacing
from plainmed.study.store import Study
from plainmed.study.tasks import SCALES
from plainmed.text.tables import as_cell

_GOOD = 4
_CLEARLY_BETTER = 0.5


def _references(study: Study, rows: list[dict[str, Any]]) -> dict[str, list[str]]:
    """Experts' corrections, offers that an expert approved, and rewrites that every expert found faithful."""
    experts = [row for row in rows if row["role"] == "expert"]
    doubted = {
        row["item"] for row in experts if row["rating"]["faithfulness"] < _GOOD or row["rating"]["oversimplified"]
    }
    found = [
        (row["source"], row["rating"]["correction"] or ("" if row["item"] in doubted else row["text"]))
        for row in experts
    ]
    offers = study.rows("SELECT source, offers.text FROM offers JOIN items ON items.id = item WHERE approved")
    references = defaultdict(list)
    for source, text in dict.fromkeys([*found, *((offer["source"], offer["text"]) for offer in offers)]):
        if text:
            references[source].append(text)
    return references


def _preferences(rows: list[dict[str, Any]]) -> list[dict[str, str]]:
    """Of two rewrites of one source, the one rated simpler and more suitable; and a correction over its original."""
    scores: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        scores[row["source"]][row["text"]] += [row["rating"]["simplicity"], row["rating"]["suitability"]]
    pairs = [
        (source, better, worse)
        for source, texts in scores.items()
        for better, worse in permutations(texts, 2)
        if fmean(texts[better]) - fmean(texts[worse]) >= _CLEARLY_BETTER
    ]
    pairs += [
        (row["source"], row["rating"]["correction"], row["text"]) for row in rows if row["rating"].get("correction")
    ]
    return [{"source": source, "better": better, "worse": worse} for source, better, worse in dict.fromkeys(pairs)]


def _table(rows: list[dict[str, Any]]) -> str:
    columns = ("item", "rater", "role", "system", "label", "is_example", "source", "text", "understood")
    answers = (*SCALES, "oversimplified", "reason", "correction")
    writer = csv.writer(stream := io.StringIO())
    writer.writerow([*columns, *answers, "concepts"])
    for row in rows:
        cells = [*map(row.get, columns), *map(row["rating"].get, answers), ", ".join(row["rating"].get("concepts", []))]
        writer.writerow([as_cell("" if cell is None else str(cell)) for cell in cells])
    return "\ufeff" + stream.getvalue()


def export_study(study: Study, folder: Path) -> dict[str, int]:
    rows = study.ratings()
    references, preferences = _references(study, rows), _preferences(rows)

    def lines(texts: list[str]) -> str:
        return "".join(" ".join(text.split()) + "\n" for text in texts)

    files = {"ratings.csv": _table(rows), "source.txt": lines(list(references))}
    files["preferences.jsonl"] = "".join(json.dumps(pair, ensure_ascii=False) + "\n" for pair in preferences)
    # A source with fewer references repeats them, so that every file has every line.
    for number in range(max(map(len, references.values()), default=0)):
        files[f"reference.{number}.txt"] = lines([texts[number % len(texts)] for texts in references.values()])
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        with replacing(folder / name) as partial:
            partial.write_bytes(text.encode())
    return {"ratings": len(rows), "sources with references": len(references), "preferences": len(preferences)}
