import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainmed import InputError, check

CASES = Path(__file__).parent.parent / "cases"
SOURCE = """START TAKING
- Torsemide 20 mg PO daily

STOP TAKING
- Naproxen 500 mg PO BID

Weigh yourself every morning. Limit salt. Infuse the iron over at least 30 minutes. Call us if you have a fever."""
REWRITE = """Start taking:
- Torsemide 20 mg by mouth every day

Stop taking:
- Naproxen 500 mg by mouth 2 times a day

If you have a fever, call us. Weigh yourself every morning and limit salt. Infuse the iron over at least 30 minutes."""


def test_merges_and_reordering_pass():
    assert check(SOURCE, REWRITE).findings == ()


def test_a_finding_points_into_both_texts():
    rewrite = REWRITE.replace("500 mg", "50 mg")
    (finding,) = check(SOURCE, rewrite).findings
    assert (finding.kind, SOURCE[slice(*finding.source_span)], rewrite[slice(*finding.rewrite_span)]) == (
        "number",
        "500 mg",
        "50 mg",
    )


def test_a_lost_limit_is_put_in_words():
    messages = [finding.message for finding in check(SOURCE, REWRITE.replace("at least ", "")).findings]
    assert 'The source says "at least 30 minutes". The rewrite has no lower limit.' in messages


@pytest.mark.parametrize(
    "rewrite",
    [
        REWRITE.replace("If you have a fever, call us. ", ""),
        REWRITE + " You will be cured within weeks, so do not worry.",
        REWRITE.replace("\n\nStop taking:", ""),
        REWRITE.replace("Start taking", "Stop taking"),
    ],
)
def test_dropped_added_and_refiled_lines_fail(rewrite):
    assert not check(SOURCE, rewrite).faithful


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=60).map("a{}".format))
def test_a_copy_always_passes(text):
    assert check(text, text).faithful


def test_an_empty_rewrite_is_an_error():
    with pytest.raises(InputError, match="rewrite is empty"):
        check(SOURCE, " ")


def test_development_cases():
    cases = [json.loads(line) for line in (CASES / "checks.jsonl").read_text("utf-8").splitlines()]
    wrong = [case for case in cases if check(case["source"], case["rewrite"]).faithful != case["faithful"]]
    assert [case for case in wrong if case["kind"] in ("number", "unit", "drug", "side")] == []
    assert sum(not case["faithful"] for case in wrong) <= 0.05 * 150
    assert sum(case["faithful"] for case in wrong) <= 0.10 * 150


def test_the_worse_side_cannot_change():
    source = "Swelling is worse on the left than the right."
    assert "side" in {
        finding.kind for finding in check(source, "Swelling is worse on the right than the left.").findings
    }
