import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainmed.facts.dosing import rewrite_dosing
from plainmed.facts.passages import find_differences
from plainmed.text.glossary import Glossary


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("take one tab po q6h prn pain", "Take 1 tablet by mouth every 6 hours as needed for pain."),
        ("Naproxen 500 mg BID", "Naproxen 500 mg, 2 times a day."),
        ("Diltiazem ER 180 mg PO daily", "Diltiazem ER 180 mg by mouth every day."),
        ("take 1-2 tablet tid mdd 6", "Take 1 to 2 tablets, 3 times a day. The maximum each day is 6."),
        ("1 tablet orally twice a day 90 days", "1 tablet by mouth 2 times a day (90 days)."),
        (
            "Take 40 mg daily x3 days, then 20 mg daily x2 days",
            "Take 40 mg every day for 3 days. Then 20 mg every day for 2 days.",
        ),
    ],
)
def test_written_from_the_parse(line, text):
    assert rewrite_dosing(line) == text


@pytest.mark.parametrize(
    "line",
    [
        "Bisoprolol 2.5 mg OD",
        "do not take 1 tab daily",
        "1 tab qam 2 tabs qpm",
        "aspirin 81 mg daily losartan",
        "1 tab daily for pain unless dizzy",
        "Warfarin",
    ],
)
def test_a_line_that_is_not_parsed_whole_is_left(line):
    assert rewrite_dosing(line) is None


@given(
    st.sampled_from(["", "take "]),
    st.sampled_from(["1 tab", "2 caps", "lisinopril 2.5 mg", "1-2 puffs", "15 mL"]),
    st.permutations(["po", "q4-6h", "prn", "x 10 days", "with food"]),
)
def test_slots_in_any_order_keep_their_facts(verb, dose, rest):
    line = f"{verb}{dose} {' '.join(rest)}"
    assert find_differences(line, rewrite_dosing(line), Glossary()).findings == []
