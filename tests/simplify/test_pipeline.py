import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plainmed import InputError, Simplifier
from plainmed.facts.verdict import Judge, Passage, Strictness
from plainmed.facts.wording import without_courtesies
from plainmed.simplify.jobs import Job
from plainmed.text.entries import Entry, Use
from plainmed.text.glossary import Glossary

CASES = Path(__file__).parent.parent / "cases"
SOURCE = "The patient has hypertension and takes 2 pills."
FALLBACK = "The patient has high blood pressure and takes 2 pills."
GOOD, BAD = (
    "The patient has high blood pressure. The patient takes 2 pills.",
    "The patient has high blood pressure and takes 3 pills.",
)


def cases(name):
    return [json.loads(line) for line in (CASES / name).read_text("utf-8").splitlines()]


@pytest.mark.parametrize("model", ["simplifier", "by_rule"])
@pytest.mark.parametrize(
    "case", cases("awkward.jsonl") + cases("documents.jsonl"), ids=lambda case: case.get("fault") or case["name"]
)
def test_cases(case, model, request):
    text = request.getfixturevalue(model).simplify(case["input"]).text
    assert [pattern for pattern in case["must"] if not re.search(pattern, text, re.I)] == [], text
    assert [pattern for pattern in case["never"] if re.search(pattern, text, re.I)] == [], text


def test_a_passing_greedy_rewrite_ends_the_tries(scripted):
    model = scripted(GOOD)
    (segment,) = Simplifier(model=model).simplify(SOURCE).segments
    assert (segment.text, segment.status, len(model.requests)) == (GOOD, "rewritten", 1)


def test_a_last_try_sees_the_fallbacks_wording_and_can_pass(scripted):
    model = scripted(BAD, GOOD)
    assert Simplifier(model=model).simplify(SOURCE).text == GOOD
    assert model.requests[-1].prompt.text == f"literal: {FALLBACK}"


def test_each_try_gets_fewer_meanings_and_none_for_a_name_or_a_familiar_word():
    own = [
        Entry("zorbin", Use.NAME, "a blood fat"),
        Entry("tired", Use.FAMILIAR, "worn out"),
        Entry("florbs", Use.HINT, "rises"),
        Entry("quell", Use.EXPLAIN, "a long rest in a quiet room"),
    ]
    job = Job("When tired, zorbin florbs until quell.", (), Glossary(own))
    hints = [re.findall(r"\[(.*?)]", prompt.text) for prompt in (job.prompt, job.literal_prompt, job.bare_prompt)]
    assert hints == [["rises", "a long rest in a quiet room"], ["rises"], []]


def test_any_finding_ends_a_literal_try():
    passage = Passage(SOURCE, "The patient has high blood pressure. The patient takes 2 blue pills.")
    refused = [Judge(Glossary()).examine(passage._replace(literal=flag), Strictness.GATE).is_refused for flag in (0, 1)]
    assert refused == [False, True]


def test_a_last_try_that_only_repeats_the_fallback_is_not_called_a_rewrite(scripted):
    assert Simplifier(model=scripted(BAD, FALLBACK)).simplify(SOURCE).segments[0].status == "explained"


def test_failed_text_is_never_delivered_and_tries_are_capped(scripted):
    model = scripted(BAD, BAD, GOOD)
    result = Simplifier(model=model).simplify(SOURCE)
    assert result.text == FALLBACK
    assert (result.segments[0].status, result.segments[0].rejected) == ("explained", ("number",))
    assert "3 pills" not in repr(result)


def test_plain_text_headings_and_dosing_lines_skip_the_model(scripted):
    model = scripted(BAD)
    result = Simplifier(model=model).simplify("YOUR PLAN\nWalk every day if you can.\n- Aspirin 81 mg PO daily")
    assert [segment.status for segment in result.segments] == ["unchanged", "unchanged", "rewritten"]
    assert model.requests == []


def test_the_model_sees_context_and_meanings_but_no_names_or_long_numbers(scripted):
    model = scripted()
    Simplifier(model=model).simplify("PLAN\nGive carvedilol 6.25 mg for hypertension on Monday.")
    assert (
        model.requests[0].prompt.text == "plan | Give Drug1 Num1 mg for hypertension [high blood pressure] on Monday."
    )


@pytest.mark.parametrize(
    "text",
    [
        "Stop lisinopril 10 mg; metformin 500 mg; Lasix 20 mg.",
        "No fever; chills; cough.",
        "On sick days stop metformin; take half your insulin.",
        "Hold the EpiPen against the thigh for 3 seconds.",
        "Dear Tia, your nurse is Melena Jones.",
        "Take 5-ASA 800 mg.",
        "See https://example.org/hypertension/renal today.",
        "High blood pressure, also called hypertension, is common.",
    ],
)
def test_words_that_only_look_simplifiable_are_left(by_rule, text):
    assert by_rule.simplify(text).text == text


def test_a_table_lined_up_with_spaces_keeps_its_empty_cells(by_rule):
    text = "Medicine    Old dose    New dose\nApixaban                5 mg\nWarfarin    5 mg"
    assert by_rule.simplify(text).text.splitlines()[1:] == ["| Apixaban |  | 5 mg |", "| Warfarin | 5 mg |  |"]


def test_a_term_is_explained_once(by_rule):
    assert by_rule.simplify("Troponin was high. Troponin then fell.").text.count("means") == 1


def test_ambiguous_shorthand_and_other_languages_are_pointed_out(by_rule):
    segments = by_rule.simplify("Take the tablet OD with a full glass of water. Tome una tableta por boca.").segments
    assert [[finding.kind for finding in segment.findings] for segment in segments] == [["shorthand"], ["language"]]


def test_an_overlong_sentence_loses_nothing(simplifier):
    text = "He has " + ", ".join(f"edema of {number} mm" for number in range(100, 400)) + "."
    assert re.findall(r"\d+", simplifier.simplify(text).text) == re.findall(r"\d+", text)


def test_each_persona_changes_the_text_in_its_own_way(simplifier):
    text = "You have hypertension. Do not discontinue lisinopril prior to your appointment. Walking helps."
    plain, explain, empathic, rephrase = (
        simplifier.simplify(text, [name]).text for name in ("plain", "explain", "empathic", "rephrase")
    )
    assert "hypertension" in explain.lower() and "hypertension" not in plain.lower()
    assert without_courtesies(empathic) != empathic and without_courtesies(plain) == plain
    assert rephrase.count("Remember:") == 1 and "Remember:" not in plain


def test_other_documents_in_a_batch_change_nothing(simplifier):
    texts = [case["source"] for case in cases("sentences.jsonl")[::9]]
    assert simplifier.simplify_many(texts) == [simplifier.simplify(text) for text in texts]


@pytest.mark.parametrize(
    "text", ["", " \n", "a\0b", "a" * 1_000_001, b"bytes"], ids=["empty", "blank", "binary", "large", "bytes"]
)
def test_bad_input(by_rule, text):
    with pytest.raises(InputError):
        by_rule.simplify(text)


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from(
            [
                "37",
                "dyspnea",
                "HR",
                "mg",
                "q6h",
                "no",
                "warfarin",
                "a",
                "<",
                "(",
                ")",
                "\n",
                "- ",
                "|",
                ":",
                ".",
                ";",
                "µ",
                "STOP",
            ]
        ),
        max_size=16,
    )
)
def test_no_number_or_medicine_is_lost(by_rule, words):
    text = "Note " + " ".join(words)
    output = by_rule.simplify(text).text.lower()
    assert (output.count("37"), output.count("warfarin")) == (text.count("37"), text.count("warfarin"))


def test_a_substitution_keeps_its_direction():
    text = Simplifier().simplify("He has developed tender gynecomastia, and we will substitute eplerenone.").text
    assert "substitute eplerenone" in text and "gynecomastia" not in text


def test_without_the_models_reminder_only_a_whole_statement_is_repeated(by_rule):
    whole = by_rule.simplify("Do not discontinue lisinopril prior to surgery.", ["rephrase"]).text
    assert whole == "Do not stop lisinopril before surgery. Remember: Do not stop lisinopril before surgery."
    assert "Remember" not in by_rule.simplify("Take the blue pill today; it is only for today.", ["rephrase"]).text


def test_a_clause_that_passes_is_kept_when_its_neighbour_fails():
    class ByClause:
        def generate(self, requests):
            return [BAD if "pills" in r.prompt.text else "He now has high blood pressure." for r in requests]

    (segment,) = Simplifier(model=ByClause()).simplify("He now has hypertension; he then utilized 2 pills.").segments
    assert (segment.text, segment.status) == ("He now has high blood pressure. He then used 2 pills.", "rewritten")


def test_a_medicines_abbreviation_is_spelled_out_by_rule_alone(scripted):
    model = scripted()
    text = Simplifier(model=model).simplify("She stopped HCTZ and 5-FU prior to the trip.").text
    assert text == 'She stopped HCTZ and 5-FU before the trip. "HCTZ" means hydrochlorothiazide.'
    assert "hydrochlorothiazide" not in model.requests[0].prompt.text
