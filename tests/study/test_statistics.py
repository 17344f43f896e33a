import random
from collections import Counter

import numpy as np
import pytest

from plainmed.study.agreement import agreement, alpha, kappa
from plainmed.study.design import Item, assign
from plainmed.study.tasks import suggest_concepts

# Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability": four observers, twelve units, missing data.
OBSERVERS = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
UNITS = [{n: int(value) for n, value in enumerate(unit) if value != "."} for unit in zip(*OBSERVERS, strict=True)]


@pytest.mark.parametrize(("level", "published"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)])
def test_alpha_matches_the_published_example(level, published):
    assert alpha(UNITS, level)(np.ones(12)) == pytest.approx(published, abs=5e-4)


def test_kappa():
    table = {(1, 1): 20, (1, 0): 5, (0, 1): 10, (0, 0): 15}
    units = [{"a": first, "b": second} for (first, second), times in table.items() for _ in range(times)]
    assert kappa(units)(np.ones(50)) == pytest.approx((0.7 - 0.5) / (1 - 0.5))
    low, high = agreement(units)["kappa"]["interval"]
    assert 0.1 < low < 0.4 < high < 0.7


@pytest.mark.parametrize("units", [[{"a": 1}], [{"a": 3, "b": 3}]])
def test_undefined_agreement(units):
    assert agreement(units)["alpha"] is agreement(units)["kappa"] is None


def test_assignment_is_overlapping_stratified_and_shuffled():
    items = [Item(f"source {n}", f"text {n}", system) for system in "ab" for n in range(20)]
    tasks = assign(items, 4, 2, random.Random(0))
    assert Counter(number for numbers in tasks for number in numbers) == dict.fromkeys(range(40), 2)
    for numbers in tasks:
        assert len({items[number].source for number in numbers}) == 20 and numbers != sorted(numbers)
        assert 8 <= sum(items[number].system == "a" for number in numbers) <= 12


def test_experts_marks_suggest_concepts():
    assert suggest_concepts("Kidney stones cause pain.", ["pain", "kidney stone", "rash", "Kidney stone"]) == [
        "kidney stone",
        "pain",
    ]
