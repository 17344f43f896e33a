import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainmed.facts.passages import find_differences
from plainmed.text.glossary import Glossary


def kinds(source, rewrite, context=""):
    return {finding.kind for finding in find_differences(source, rewrite, Glossary(), context).findings}


@pytest.mark.parametrize(
    ("source", "rewrite", "kind"),
    [
        ("Take 0.5 mg.", "Take 5 mg.", "number"),
        ("T-score is -1.8.", "T-score is 1.8.", "number"),
        ("Take 25 µg.", "Take 25 mg.", "unit"),
        ("Take 5 mg/kg.", "Take 5 mg.", "unit"),
        ("Take carvedilol.", "Take Carticilol.", "drug"),
        ("Take 40 mg daily x3 days.", "Take 40 mg every 3 days for 3 days.", "frequency"),
        ("Give 4 mg IV.", "Give 4 mg by mouth.", "route"),
        ("Wait at least 30 min.", "Wait 30 minutes.", "limit"),
        ("Call if pulse <50.", "Call if pulse is more than 50.", "limit"),
        ("Do not stop warfarin.", "Stop warfarin.", "negation"),
        ("He has a cough but no fever.", "He has no cough but a fever.", "negation"),
        ("No fever, mild cough.", "No fever or mild cough.", "negation"),
        ("Pain in the left knee.", "Pain in the right knee.", "side"),
        ("Bilateral leg edema.", "Swelling on both sides of the leg.", "side"),
        ("Call if you fall or you have a fever.", "Call if you fall. You have a fever.", "condition"),
        ("HCTZ held during the stay.", "HCTZ was used during the stay.", "action"),
        ("Take 1 tablet as needed.", "Take 1 tablet.", "condition"),
        ("Take an additional 20 mg.", "Take 20 mg.", "amount"),
        ("It may be cancer.", "It is cancer.", "certainty"),
        ("Take aspirin 81 mg and losartan 50 mg.", "Take aspirin 50 mg and losartan 81 mg.", "swapped"),
        ("Stop aspirin and continue losartan.", "Continue aspirin and stop losartan.", "swapped"),
        ("Left knee and right hip pain.", "Right knee and left hip pain.", "swapped"),
        ("Raise it from 20 mg to 40 mg.", "Raise it from 40 mg to 20 mg.", "swapped"),
        ("Report a rash or fever.", "Report a rash.", "omission"),
        ("Rest today.", "Rest today and drink water.", "addition"),
        ("He has hypotension.", "He has high blood pressure.", "level"),
        ("Naproxen 500 mg BID", "Take naproxen 500 mg 2 times a day.", "instruction"),
        ("Hx of MS.", "History of multiple sclerosis.", "shorthand"),
        ("Swallow nifedipine ER whole.", "Swallow nifedipine whole.", "meaning"),
        ("She fell.", "He fell.", "person"),
        ("It seems to be grief and not depression.", "It seems to be grief. It is not depression.", "certainty"),
        ("Remove the stent or it can crust over.", "Remove the stent. It can crust over.", "condition"),
        ("Drive if rested and alert.", "Drive if rested. Also do this if alert.", "condition"),
        ("If it bleeds, lie flat and stop aspirin.", "If it bleeds, lie flat. Stop aspirin.", "condition"),
        ("Until it heals, rest and stay dry.", "Rest until it heals. Stay dry.", "condition"),
        ("eGFR 58 (L).", "Your eGFR is 58.", "shorthand"),
        ("Lower extremity strength is normal.", "Lower leg strength is normal.", "meaning"),
        ("We will substitute eplerenone.", "We will replace eplerenone.", "action"),
        ("Your A1c is 8.", "Your average blood sugar is 8.", "name"),
        ("Take 1 tablet if dizzy.", "Take 1 tablet if dizzy. Remember: take 1 tablet.", "condition"),
    ],
)
def test_a_changed_fact_is_found(source, rewrite, kind):
    assert kind in kinds(source, rewrite)


@pytest.mark.parametrize(
    ("source", "rewrite"),
    [
        ("Take 1-2 tabs PO BID prn.", "Take one to two tablets by mouth twice a day if needed."),
        ("Bilateral leg edema.", "Swelling in both legs."),
        ("Take ½ tab.", "Take half a tablet."),
        ("It may be a sprain and should be rested.", "It may be a sprain. It should be rested."),
        ("If it bleeds, lie flat and call us.", "If it bleeds, lie flat. Then call us."),
        ("Zepbound paused for vomiting.", "Zepbound was paused because of vomiting."),
        ("Return for a fever.", "Come back for a fever."),
        ("BP 140/90.", "Blood pressure is 140 over 90."),
        ("Return on 03/04/2025.", "Return on March 4, 2025."),
        ("Take at most 4 tablets.", "Do not take more than 4 tablets."),
        ("Hold metoprolol if SBP <100.", "Do not take metoprolol if your top blood pressure number is less than 100."),
        ("He denies fever, chills or cough.", "He reports no fever, chills or cough."),
        ("Take losartan 50 mg and aspirin 81 mg.", "Take 50 mg of losartan. Take 81 mg of aspirin."),
        (
            "You have hypertension.",
            "You have hypertension. This means high blood pressure. We know this can be hard to hear.",
        ),
    ],
)
def test_a_fair_rewording_passes(source, rewrite):
    assert kinds(source, rewrite) == set()


@pytest.mark.parametrize("heading", ["STOP TAKING", "Allergies", "Medications given in hospital", "Do not take"])
def test_a_listed_medicine_never_becomes_an_order(heading):
    assert "heading" in kinds("Naproxen 500 mg", "Take naproxen 500 mg.", heading)


def test_a_heading_can_give_the_order():
    assert kinds("Naproxen 500 mg", "Take naproxen 500 mg.", "START TAKING") == set()


def test_a_warning_sign_never_becomes_a_finding():
    assert "heading" in kinds("Chest pain at rest", "You have chest pain at rest.", "Call 911 for:")
    assert "heading" in kinds("Sight getting worse", "Your sight is getting worse.", "Ring us if you notice")


MARKS = ", . ; ( ) - <"
WORDS = f"take no not 5 1/2 mg tabs q6h aspirin left edema if and every times a day over of may max {MARKS}".split()
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=14).map(" ".join)


@given(sentences, sentences)
def test_any_two_texts_give_findings_inside_them(source, rewrite):
    for finding in find_differences(source, rewrite, Glossary()).findings:
        assert 0 <= finding.source_span[0] <= finding.source_span[1] <= len(source)
        assert 0 <= finding.rewrite_span[0] <= finding.rewrite_span[1] <= len(rewrite)


@given(st.decimals("0.01", 9999, places=2), st.decimals("0.01", 9999, places=2))
def test_doses_match_only_when_equal(first, second):
    assert ("number" in kinds(f"Take {first} mg.", f"Take {second.normalize():f} mg.")) == (first != second)


def test_a_general_statement_never_becomes_a_fact_about_the_reader():
    source = "Swelling of one calf usually needs a check."
    assert "generality" in kinds(source, "You have swelling of one calf. It usually needs a check.")
    assert "generality" not in kinds(source, "You may have swelling of one calf. It usually needs a check.")
    assert "generality" not in kinds("Swelling of one calf.", "There is swelling of one calf.")
