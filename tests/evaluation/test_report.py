import numpy as np
import pytest
import sacrebleu

from plainmed import InputError
from plainmed.evaluation import sari
from plainmed.evaluation.report import evaluate

SOURCE, OUTPUT = "About 95 species are currently accepted .", "About 95 you now get in ."
REFERENCES = [
    "About 95 species are currently known .",
    "About 95 species are now accepted .",
    "95 species are now accepted .",
]


def test_hugging_face_sari_gives_its_documented_example():
    assert np.mean(sari.sentence_scores(SOURCE, OUTPUT, REFERENCES)) == pytest.approx(26.9536, abs=1e-3)


@pytest.mark.parametrize(
    ("output", "parts"),
    [("a b c d x", [100, 100, 100]), ("a b c d e", [0, 100 * (8 / 9 + 6 / 7 + 4 / 5 + 2 / 3) / 4, 0])],
)
def test_pooled_sari(output, parts):
    assert sari.pooled_scores(np.array(sari.pooled_statistics("a b c d e", output, ["a b c d x"]))) == pytest.approx(
        parts
    )


def test_report():
    sources = [f"The patient number {n} ambulates without any assistance." for n in range(30)]
    references = [text.replace("ambulates", "walks") for text in sources[:20]] + sources[20:]
    report = evaluate(sources, references, [references], ["sari", "bleu", "fkgl"], baseline=references)
    assert (report["sari"], report["edited_sentences"]) == (100, 20)
    assert report["copy"]["bleu"] == pytest.approx(sacrebleu.corpus_bleu(sources, [references]).score)
    low, high = report["copy"]["intervals"]["bleu"]
    assert report["copy"]["edited"]["bleu"] < low < report["copy"]["bleu"] < high
    assert report["copy"]["p"]["sari"] < 0.01 and report["baseline"]["p"]["sari"] == 1


def test_bertscore_is_1_for_a_copy_and_lower_for_another_text(tiny):
    from plainmed.evaluation.bertscore import BertScorer

    scorer = BertScorer(tiny["bert"], 1)
    assert scorer.f1("The knee hurts now.", ["No.", "The knee hurts now."]) == pytest.approx(1)
    assert scorer.f1("The knee hurts now.", ["A fever came and went."]) < 0.99


def test_files_of_other_lengths_are_refused():
    with pytest.raises(InputError, match="same number of lines"):
        evaluate(["a", "b"], ["a"], [["a", "b"]])
