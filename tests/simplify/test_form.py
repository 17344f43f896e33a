import pytest

from plainmed.simplify.form import usable_variants, with_right_articles
from plainmed.simplify.jobs import Job
from plainmed.text.glossary import Glossary


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A earlier fall is an risk.", "An earlier fall is a risk."),
        ("An 12 mm sore and a 8 mm one.", "A 12 mm sore and an 8 mm one."),
        ("Wait a hour. It is an urine test.", "Wait an hour. It is a urine test."),
        ("Vitamin A intake, an MRI, a eGFR, plan a or b.", "Vitamin A intake, an MRI, a eGFR, plan a or b."),
    ],
)
def test_articles_fit_the_next_word(text, expected):
    assert with_right_articles(text) == expected


def test_an_invented_word_is_turned_down_and_a_rare_one_of_the_source_is_not():
    job = Job("The geneticist suspects zorbitis.", (), Glossary())
    assert usable_variants(job, "The gene doctor suspects zorbitis.")
    assert not usable_variants(job, "The geneasist suspects zorbitis.")


def test_a_copied_capital_and_a_lost_full_stop_are_mended():
    job = Job("Creatinine 1.4.", (), Glossary())
    assert usable_variants(job, "Your Creatinine is 1.4") == ["Your creatinine is 1.4."]
