import pytest

from plainmed.simplify.definitions import with_clear_definitions
from plainmed.text.entries import Entry, Use
from plainmed.text.glossary import Glossary

GLOSSARY = Glossary([Entry("zorbin", Use.EXPLAIN, "a blood fat")])


def cleared(text):
    return with_clear_definitions(text, GLOSSARY.find(text))


@pytest.mark.parametrize(
    ("before", "pointer"),
    [
        ("Zorbin and salt are normal.", "These are blood fats."),
        ("Salt and zorbin.", "These are blood fats."),
        ("Zorbin is high. We will test again.", "This is a blood fat."),
    ],
)
def test_a_definition_that_could_point_elsewhere_names_its_term(before, pointer):
    assert cleared(f"{before} {pointer}") == f'{before} "Zorbin" means a blood fat.'


@pytest.mark.parametrize(
    "text",
    [
        "Zorbin is high. This is a blood fat.",
        "We tested salt and zorbin. This is a blood fat.",
        "Zorbin and salt are high. This is a blood fat problem.",
    ],
)
def test_a_clear_definition_and_any_other_claim_stay(text):
    assert cleared(text) == text
