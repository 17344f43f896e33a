import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainmed.text.document import parse_document
from plainmed.text.reading import clean
from plainmed.text.sentences import LONGEST_SENTENCE


def texts(text):
    return [segment.text for segment in parse_document(clean(text)).segments]


@pytest.mark.parametrize(
    ("text", "segments"),
    [
        ("Give vit. D 800 IU p.o. b.i.d. with food.", ["Give vit. D 800 IU p.o. b.i.d. with food."]),
        ("See Dr. Lee. H. pylori was found.", ["See Dr. Lee.", "H. pylori was found."]),
        ("Do not take p.o. Dilaudid with alcohol.", ["Do not take p.o. Dilaudid with alcohol."]),
        ("Oxycodone 5 mg q4h\nPRN pain", ["Oxycodone 5 mg q4h PRN pain"]),
        ("Stop it.Call us.", ["Stop it.", "Call us."]),
        ("Do not take this\nwith alcohol.", ["Do not take this with alcohol."]),
        ("Take the medi-\ncine at follow-\nup.", ["Take the medicine at followup."]),
        ("aspirin 81 mg daily\nmetformin 500 mg bid", ["aspirin 81 mg daily", "metformin 500 mg bid"]),
        ("Aspirin 81 mg daily\nmetformin 500 mg bid", ["Aspirin 81 mg daily", "metformin 500 mg bid"]),
        ("Meds:\n-2 puffs\n-no aspirin", ["Meds:", "2 puffs", "no aspirin"]),
        ("1.\x1fRest\x1d2.\x1fDrink", ["Rest", "Drink"]),
        ("Arrive at 8:30 today.", ["Arrive at 8:30 today."]),
        ("Unit: 4 West      Stay: 3 days", ["Unit", "4 West", "Stay", "3 days"]),
    ],
)
def test_segments(text, segments):
    assert texts(text) == segments


@pytest.mark.parametrize(
    ("text", "context"),
    [
        ("STOP TAKING\n- Naproxen", ("STOP TAKING",)),
        ("Stop taking\n- Naproxen", ("Stop taking",)),
        ("Ring the ward right away if you notice\n- Pain", ("Ring the ward right away if you notice",)),
        ("Avoid:\n\n- Naproxen", ("Avoid:",)),
        ("Allergies: Naproxen", ("Allergies",)),
        ("# If sick\n## Pause\nNaproxen", ("If sick", "Pause")),
        ("- Stop these\n  - Naproxen", ("Stop these",)),
        ("| Keep | Stop |\n|---|---|\n| Aspirin | Naproxen |", ("Stop",)),
    ],
)
def test_context(text, context):
    assert parse_document(text).segments[-1].context == context


def test_a_run_without_full_stops_is_cut_and_not_truncated():
    pieces = texts("pain, " * 3000)
    assert max(map(len, pieces)) <= LONGEST_SENTENCE + 200
    assert " ".join(pieces).count("pain") == 3000


@given(
    st.lists(
        st.sampled_from(
            ["Take", "STOP THIS", "a", "5", "mg", " ", " ", "\n", "\n\n", ".", ":", "- ", "|", "\t", "# ", "é", "**"]
        )
    ).map("".join)
)
def test_layout_and_segments_make_up_the_whole_text(text):
    document = parse_document(text)
    rebuilt = document.with_texts([text[slice(*segment.span)] for segment in document.segments])
    assert "".join(rebuilt.split()) == "".join(text.split())
    assert sum(segment.text.count("Take") for segment in document.segments) == text.count("Take")
