import pytest

from plainmed.text.clauses import split_clauses
from plainmed.text.sentences import split_sentences


def test_a_clause_with_its_own_subject_and_verb_is_a_sentence():
    assert split_clauses("The dose was cut, and the left leg is better.") == [
        "The dose was cut.",
        "The left leg is better.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "I doubt that it is broken, and the joint is loose.",
        "Call if it bleeds, and the pad is soaked.",
        "Bleeding, swelling, and the need for surgery were explained.",
        "Bring your pills, and the list that was sent.",
    ],
)
def test_a_clause_under_a_doubt_or_condition_and_a_list_stay_whole(text):
    assert split_clauses(text) == [text]


@pytest.mark.parametrize(("text", "count"), [("Down 6.2 L. Switched to pills.", 2), ("Grew L. Monocytogenes.", 1)])
def test_a_unit_can_end_a_sentence_and_an_initial_cannot(text, count):
    assert len(split_sentences(text)) == count


def test_a_query_mark_before_a_diagnosis_ends_no_sentence():
    assert len(split_sentences("TSH is low; ? amiodarone-related. Is it new? Ask her.")) == 3
