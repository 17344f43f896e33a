import pytest

from plainmed import grade
from plainmed.text.glossary import Glossary
from plainmed.text.language import mark_foreign
from plainmed.text.readability import count, syllables


@pytest.mark.parametrize(
    ("word", "number"),
    [
        ("take", 1),
        ("table", 2),
        ("stopped", 1),
        ("needed", 2),
        ("doses", 2),
        ("times", 1),
        ("pneumonia", 4),
        ("infection", 3),
        ("500", 1),
    ],
)
def test_syllables(word, number):
    assert syllables(word) == number


def test_grade_is_equation_11():
    assert count("The cat sat. It had a fever.").grade == pytest.approx(0.39 * 7 / 2 + 11.8 * 8 / 7 - 15.59)


def test_report_names_hard_words_and_long_sentences():
    report = grade("Hypertension is common. Take it PO. " + "We go on " * 8 + "now.")
    assert {word.word: word.meaning for word in report.hard_words} == {
        "Hypertension": "high blood pressure",
        "PO": "by mouth",
    }
    assert [sentence.words for sentence in report.long_sentences] == [25]


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("Prenez un comprimé deux fois par jour.", True),
        ("Nehmen Sie morgens eine Tablette.", True),
        ("每天服用两次。", True),
        ("Принимайте по 1 таблетке.", True),
        ("Abd soft, NT/ND, no HSM.", False),
        ("Tinea pedis et unguium.", False),
        ("Metformin 500 mg PO BID", False),
    ],
)
def test_language(text, foreign):
    assert mark_foreign([text], Glossary()) == [foreign]
