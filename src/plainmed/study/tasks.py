"""What a rater is asked next, and how answers are saved."""

import json
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plainmed.errors import InputError
from plainmed.study.store import Study
from plainmed.text.glossary import Glossary
from plainmed.text.vocabulary import read_table, split_list
from plainmed.text.words import keys, stem

_SCALES = read_table(Path(__file__).parent / "data" / "scales.psv")
SCALES = tuple(dict.fromkeys(row["name"] for row in _SCALES))
DOES_NOT_SAY = "The text does not say"
_LONGEST_ANSWER = 5000
_INSTRUCTIONS = {
    "elaborated": "This rewrite is longer than the original. Look at what it adds.",
    "shortened": "This rewrite is shorter than the original. Look at what it leaves out.",
    "similar": "This rewrite is about as long as the original. Look at the words it changes.",
}
Page = dict[str, Any]


def statements(label: str) -> dict[str, str]:
    return {row["name"]: row["statement"] for row in _SCALES if row["label"] in ("", label)}


def suggest_concepts(source: str, marked: Sequence[str]) -> list[str]:
    """The concepts in a source that experts have marked elsewhere, most often marked first."""
    stems = f" {' '.join(map(stem, keys(source)))} "
    ranked = Counter(concept.lower() for concept in marked).most_common()
    return [concept for concept, _ in ranked if f" {' '.join(map(stem, keys(concept)))} " in stems]


@dataclass(frozen=True)
class Rater:
    study: Study
    id: int
    role: str

    def _tasks(self, condition: str, *values: object) -> list[dict[str, Any]]:
        joined = "tasks JOIN items ON items.id = item LEFT JOIN questions USING (source)"
        # An item's own number would tell something of its system, so pages know it by its position alone.
        columns = "item, position, source, text, label, is_example, understood, question, answers"
        order = "position" if self.role == "expert" else "understood IS NULL, question IS NULL, position"
        condition = f"rater = ? AND rating IS NULL AND {condition}"
        query = f"SELECT {columns} FROM {joined} WHERE {condition} ORDER BY {order} LIMIT 1"
        return self.study.rows(query, self.id, *values)

    def _must_answer_first(self, task: dict[str, Any]) -> bool:
        """A question is fair only for a reader who has not yet seen the original."""
        if self.role == "expert" or not task["question"] or task["understood"] is not None:
            return False
        return not self.study.ratings("rater = ? AND source = ?", self.id, task["source"])

    def next_page(self) -> Page:
        (progress,) = self.study.rows(
            "SELECT count(rating) AS done, count(*) AS total FROM tasks WHERE rater = ?", self.id
        )
        page = {"role": self.role, **progress}
        if tasks := self._tasks("1"):
            return page | (self._question(tasks[0]) if self._must_answer_first(tasks[0]) else self._rating(tasks[0]))
        query = "SELECT offers.id, source, offers.text FROM offers JOIN items ON items.id = item WHERE approved IS NULL"
        offers = self.study.rows(f"{query} LIMIT 1") if self.role == "expert" else []
        return page | ({"step": "approval", **offers[0]} if offers else {"step": "done"})

    def _question(self, task: dict[str, Any]) -> Page:
        choices = random.Random(f"{self.id} {task['item']}").sample(task["answers"], len(task["answers"]))
        return {"step": "question", "choices": [*choices, DOES_NOT_SAY]} | {
            name: task[name] for name in ("position", "text", "question")
        }

    def _rating(self, task: dict[str, Any]) -> Page:
        page = {name: task[name] for name in ("position", "source", "text", "is_example")}
        page |= {"step": "rating", "instruction": _INSTRUCTIONS[task["label"]], "statements": statements(task["label"])}
        if self.role == "expert":
            marks = self.study.ratings("role = 'expert' AND source != ?", task["source"])
            suggested = suggest_concepts(
                task["source"], [concept for row in marks for concept in row["rating"]["concepts"]]
            )
            return page | {"suggested": suggested, "needs_question": not task["question"] and not task["is_example"]}
        return page | {"terms": Glossary().find(task["source"]), "examples": self.study.ratings("is_example")}

    def save(self, form: Mapping[str, str]) -> None:
        """A form that is sent twice changes nothing the second time."""
        if any(len(value) > _LONGEST_ANSWER for value in form.values()):
            raise InputError(f"An answer has at most {_LONGEST_ANSWER:,} characters.")
        step = form.get("step")
        if step == "approval" and self.role == "expert":
            with self.study.connected() as db:
                db.execute(
                    "UPDATE offers SET approved = ? WHERE id = ? AND approved IS NULL",
                    (form.get("approved") == "yes", form.get("id")),
                )
        for task in self._tasks("position = ?", form.get("position")):
            if step == "rating":
                self._save_rating(task, form)
            elif step == "question" and self._must_answer_first(task):
                if form.get("choice") not in (*task["answers"], DOES_NOT_SAY):
                    raise InputError("Please choose one answer.")
                with self.study.connected() as db:
                    is_right = form["choice"] == task["answers"][0]
                    db.execute(
                        "UPDATE tasks SET understood = ? WHERE rater = ? AND item = ? AND understood IS NULL",
                        (is_right, self.id, task["item"]),
                    )

    def _save_rating(self, task: dict[str, Any], form: Mapping[str, str]) -> None:
        texts = {
            name: " ".join(form.get(name, "").split())
            for name in ("reason", "rewrite", "concepts", "question", "right", "wrong1", "wrong2")
        }
        if any(form.get(name) not in ("1", "2", "3", "4", "5") for name in SCALES):
            raise InputError("Please rate every statement.")
        rating: dict[str, Any] = {name: int(form[name]) for name in SCALES} | {
            "oversimplified": "oversimplified" in form
        }
        rewrite = texts["rewrite"] if texts["rewrite"] != " ".join(task["text"].split()) else ""
        answers = list(dict.fromkeys(filter(None, (texts["right"], texts["wrong1"], texts["wrong2"]))))
        if self.role == "expert":
            if not texts["reason"]:
                raise InputError("Please give a reason for your rating.")
            if (texts["question"] or answers) and not (texts["question"] and texts["right"] and answers[1:]):
                raise InputError("A question needs its right answer and at least one wrong one.")
            rating |= {"reason": texts["reason"], "correction": rewrite, "concepts": split_list(texts["concepts"])}
        with self.study.connected() as db:
            saved = db.execute(
                "UPDATE tasks SET rating = ? WHERE rater = ? AND item = ? AND rating IS NULL",
                (json.dumps(rating), self.id, task["item"]),
            )
            if saved.rowcount and self.role == "expert" and texts["question"]:
                db.execute(
                    "INSERT OR IGNORE INTO questions VALUES (?, ?, ?)",
                    (task["source"], texts["question"], json.dumps(answers)),
                )
            elif saved.rowcount and self.role != "expert" and rewrite:
                db.execute("INSERT INTO offers (rater, item, text) VALUES (?, ?, ?)", (self.id, task["item"], rewrite))


def find_rater(study: Study, token: str) -> Rater | None:
    return next(
        (
            Rater(study, row["id"], row["role"])
            for row in study.rows("SELECT id, role FROM raters WHERE token = ?", token)
        ),
        None,
    )
