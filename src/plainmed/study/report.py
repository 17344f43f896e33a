"""A study's results. Over-simplified outputs are counted, and stay in the means."""

from collections import defaultdict
from collections.abc import Hashable
from statistics import fmean
from typing import Any

from plainmed.study.agreement import agreement
from plainmed.study.store import ROLES, Study
from plainmed.study.tasks import SCALES


def _means(rows: list[dict[str, Any]]) -> dict[str, Any]:
    answers = [row["understood"] for row in rows if row["understood"] is not None]
    return {scale: fmean(row["rating"][scale] for row in rows) for scale in SCALES} | {
        "ratings": len(rows),
        "questions": len(answers),
        "comprehension": fmean(answers) if answers else None,
        "oversimplified": len({row["item"] for row in rows if row["rating"]["oversimplified"]}),
    }


def _agreement(rows: list[dict[str, Any]], scale: str) -> dict[str, Any]:
    units: dict[int, dict[Hashable, float]] = defaultdict(dict)
    for row in rows:
        units[row["item"]][row["rater"]] = row["rating"][scale]
    return agreement(list(units.values()))


def study_report(study: Study) -> dict[str, Any]:
    rows = study.ratings("NOT is_example")
    groups = {role: found for role in ROLES if (found := [row for row in rows if row["role"] == role])}
    groups |= {"all": rows} if len(groups) > 1 else {}
    systems = {
        system: {
            role: _means(found)
            for role, part in groups.items()
            if (found := [row for row in part if row["system"] == system])
        }
        for system in sorted({row["system"] for row in rows})
    }
    (progress,) = study.rows("SELECT count(rating) AS done, count(*) AS total FROM tasks")
    return progress | {
        "systems": systems,
        "agreement": {role: {s: _agreement(part, s) for s in SCALES} for role, part in groups.items()},
    }
