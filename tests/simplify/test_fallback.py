import pytest


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("He struck his occiput.", "He struck the back of his head."),
        ("It was instilled into the bladder.", "It was put into the bladder."),
        ("This does not exclude it.", "This does not rule it out."),
        ("She has twice-daily visits.", "She has twice-daily visits."),
        ("She endorses fatigue.", "She reports tiredness."),
    ],
)
def test_a_swap_keeps_the_grammar(by_rule, source, text):
    assert by_rule.simplify(source).text == text


def test_a_hard_name_behind_shorthand_is_explained_once(by_rule):
    text = by_rule.simplify("Fast AF on arrival. The atrial fibrillation then slowed.").text
    assert text.startswith('Fast atrial fibrillation on arrival. "Atrial fibrillation" means')
    assert text.count("means") == 1


def test_a_hard_phrase_that_cannot_be_swapped_is_explained(by_rule):
    text = by_rule.simplify("It may cause a rash and respiratory depression.").text
    assert '"Respiratory depression" means' in text


def test_another_form_of_a_hinted_word_gets_no_definition(by_rule):
    assert "means" not in by_rule.simplify("Bright light worsens it.").text
