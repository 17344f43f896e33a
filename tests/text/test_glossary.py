import pytest

from plainmed import InputError
from plainmed.text.entries import Entry, Use, ambiguous_entries, builtin_entries, read_user_entries
from plainmed.text.glossary import Glossary
from plainmed.text.words import keys, stem


def found(text, *own):
    return {term.text: (term.use, term.meaning) for term in Glossary(own).find(text)}


def test_case_and_plural():
    own = Entry("florble", Use.SWAP, "sore", "sores")
    assert found("FLORBLE and florbles", own) == {"FLORBLE": (Use.SWAP, "sore"), "florbles": (Use.SWAP, "sores")}


def test_a_plural_without_its_own_meaning_is_not_swapped():
    assert found("florbles", Entry("florble", Use.SWAP, "sore"))["florbles"][0] == Use.EXPLAIN


def test_senses_follow_their_cues():
    own = (Entry("florble", Use.SWAP, "neck", when=("spine",)), Entry("florble", Use.SWAP, "womb", when=("smear",)))
    assert found("a florble spine", *own)["florble"][1] == "neck"
    assert "florble" not in found("a florble", *own)
    assert "florble" not in found("florble spine smear", *own)


def test_ambiguous_shorthand_overrides_a_users_glossary():
    assert found("Hx of MS", Entry("MS", Use.SWAP, "morphine"))["MS"][0] == Use.AMBIGUOUS


def test_the_sentence_can_settle_shorthand():
    assert found("SBP less than 100")["SBP"] == (Use.SWAP, "top blood pressure number")


def test_units_and_names_are_not_looked_up():
    own = (Entry("mg", Use.SWAP, "magnesium"), Entry("florble", Use.SWAP, "sore"))
    assert found("Dr. Florble gave 5 mg", *own) == {}


def test_every_builtin_entry_is_whole_and_single():
    entries = builtin_entries()
    assert all(entry.term.strip() == entry.term and entry.meaning for entry in entries)
    assert len({(entry.term, entry.when) for entry in entries}) == len(entries)


def test_no_cue_is_met_by_its_own_term():
    def stems(text):
        return f" {' '.join(map(stem, keys(text)))} "

    entries = builtin_entries() + ambiguous_entries()
    assert [entry.term for entry in entries for cue in entry.when if stems(cue.lstrip("!")) in stems(entry.term)] == []


@pytest.mark.parametrize(
    "data",
    [
        "term,meaning\nflorble,a café sore\n".encode(),
        "My list\r\n\r\nTerm;Meaning\r\n;\r\n florble ; a café sore\r\n".encode("cp1252"),
        "MEANING\tWORD\na café sore\tflorble".encode("utf-16"),
    ],
)
def test_a_users_file_as_people_save_it(tmp_path, data):
    (path := tmp_path / "terms.csv").write_bytes(data)
    assert read_user_entries(path) == [Entry("florble", Use.EXPLAIN, "a café sore")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n", "header"),
        ("term,meaning\na,b,c", "line 2"),
        ("term,meaning\na,", "both"),
        ("term,meaning\na,b\na,c", "line 3"),
    ],
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (path := tmp_path / "terms.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_user_entries(path)


@pytest.mark.parametrize("text", ["It was de-escalated.", "It is anti-emetic.", "He had near-hemoptysis."])
def test_a_prefix_that_changes_a_term_keeps_its_meaning_away(text):
    stem = text.split("-")[1].rstrip(".")
    assert stem not in [term.text for term in Glossary().find(text)]


@pytest.mark.parametrize(
    ("text", "is_medicine"), [("APAP 650 mg", True), ("APAP 6 to 14 cm H2O", False), ("Uses APAP nightly", False)]
)
def test_a_medicines_abbreviation_may_be_ambiguous_too(text, is_medicine):
    assert (Glossary().find(text)[0].meaning == "acetaminophen") == is_medicine


def test_one_eye_is_not_written_out_while_the_other_is_in_doubt():
    def uses(text):
        return [term.use for term in Glossary().find(text) if term.text in ("OD", "OS")]

    assert uses("Continue latanoprost OS.") == ["swap"]
    assert uses("Shield OD at night; continue latanoprost OS.") == ["ambiguous", "ambiguous"]
