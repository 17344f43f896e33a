import json
from pathlib import Path

import pytest
from scipy.stats import ttest_rel

from plainmed.corpus.audit import Models, audit
from plainmed.corpus.measures import readability, transformation
from plainmed.corpus.preparation import repair
from plainmed.corpus.reading import Sample
from plainmed.corpus.synonyms import Normalizer, glossary_names, umls_names
from plainmed.study.store import Study

ROWS = [
    ("Take 5 mg daily.", "Take 50 mg every day."),
    ("Rest is good.", "Rest is good."),
    ("Rest is good.", "Rest is good."),
    ("It causes <b>pyrexia</b>.", "It causes fever."),
    ("The index is used to screen for obesity.", "Obesity is found with an index."),
    ("Nephrolithiasis produces hematuria.", "The football match was cancelled."),
]


def write(path, rows):
    path.write_text("".join(json.dumps({"source": source, "plain": plain}) + "\n" for source, plain in rows))
    return path


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_audit_counts_faults_and_leaks(cli, tmp_path):
    files = (write(tmp_path / "train.jsonl", ROWS), write(tmp_path / "test.jsonl", [("rest is good .", "Rest.")]))
    other = write(tmp_path / "other.jsonl", ROWS[:1])
    status, out, _ = cli(
        "corpus", "audit", *files, "--against", other, "--no-models", "--format", "json", "-o", tmp_path / "a.html"
    )
    report, page = json.loads(out), (tmp_path / "a.html").read_text()
    assert (status, report["pairs"], report["exact_copies"], report["classifiability"]) == (0, 7, 2 / 7, "not measured")
    assert report["leaks"] == {
        "test in train": {"exact": 0, "loose": 1},
        "other.jsonl all in this corpus": {"exact": 1, "loose": 1},
    }
    assert {name: row["count"] for name, row in report["problems"].items()} == {
        "duplicates": 1,
        "copies": 2,
        "subject_changes": 1,
        "not_standing_alone": 1,
    }
    assert "<svg" in page and "&lt;b&gt;pyrexia" in page


def test_audit_with_models(tiny):
    samples = [Sample(*row, "all", str(number)) for number, row in enumerate(ROWS)]
    report = audit(samples, Models(acceptability=str(Path(tiny["bert"], "missing")), embeddings=None), {}, 100, 100)
    assert report["acceptability"]["source"] == "not measured" and "Cannot load" in report["notes"][0]
    assert [row["place"] for row in report["worst"]["misaligned"]] == ["5"]
    assert report["worst"]["fact_check_failures"][0]["note"].startswith('The source says "5 mg"')
    grades = [[readability(row[side])["fkgl"] for row in ROWS] for side in (0, 1)]
    assert report["readability"]["fkgl"]["p"] == pytest.approx(ttest_rel(*grades).pvalue)


@pytest.mark.parametrize(("plain", "low", "high"), [("you feel ill {}", 0.9, 1), ("zzq xqj {}", 0.5, 0.5)])
def test_classifiability_tells_styles_apart_and_copies_not(tiny, plain, low, high):
    samples = [Sample(f"zzq xqj {n}", plain.format(n), "all", "") for n in range(800)]
    report = audit(samples, Models(None, tiny["deberta"], tiny["bert"], facts=False), {}, 800, 1)
    assert low <= report["classifiability"] <= high and 0 <= report["acceptability"]["plain"] <= 1


def test_transformation():
    found = transformation("a b c d", "A b. C e f.")
    assert [found[name] for name in ("words_added", "words_deleted", "words_kept", "compression")] == [
        2 / 5,
        1 / 5,
        3 / 5,
        11 / 7,
    ]


def test_repair():
    assert repair("The lung -LRB- left -RRB- is n't\nclear .") == "The lung (left) isn't clear."
    assert repair("Give 2 .5 mg now.Then rest.") == "Give 2 .5 mg now. Then rest."


def test_synonyms(tmp_path):
    assert Normalizer(glossary_names())("He has HTN and MS.") == "He has hypertension and MS."
    rows = [("C1", "P", "PF", "Y", "Myocardial Infarction"), ("C1", "S", "PF", "Y", "heart attack")]
    rows += [("C2", "S", "PF", "Y", "cold sore"), ("C3", "S", "PF", "Y", "cold sore"), ("C2", "P", "PF", "Y", "Herpes")]
    (path := tmp_path / "MRCONSO.RRF").write_text(
        "".join(f"{c}|ENG|{ts}|L|{stt}|S|{p}|A||||MSH|PT|D|{name}|0|N||\n" for c, ts, stt, p, name in rows)
    )
    assert umls_names(path, {"heart", "attack", "cold", "sore"}) == {"heart attack": "myocardial infarction"}


def test_prepare_splits_without_leaks(cli, tmp_path):
    rows = [(f"Case {n // 2} has HTN .", f"Plain {(n + 1) // 2 if n % 8 < 7 else n + 900}.") for n in range(200)]
    status, out, _ = cli(
        "corpus", "prepare", write(tmp_path / "in.jsonl", rows + rows[:5]), "-o", tmp_path / "out", "--format", "json"
    )
    splits = [read(tmp_path / f"out/{name}.jsonl") for name in ("train", "val", "test")]
    assert (status, json.loads(out)["duplicates"], sum(map(len, splits))) == (0, 5, 200)
    texts = [{row[side] for row in split for side in ("source", "plain")} for split in splits]
    assert sum(map(len, texts)) == len(set.union(*texts)) > len(texts[0])
    assert splits[0][0]["source"].endswith("has hypertension.") and "depth" in splits[0][0]["labels"]["plain"]


def test_align_keeps_sure_pairs_and_sends_doubtful_ones_to_a_study(cli, tmp_path):
    source = "We ran a search. Exercise reduced knee pain in older adults. Adverse events were infrequent and minor."
    plain = "Exercise eased knee pain in older people. Side effects were infrequent and minor. Bananas are yellow."
    arguments = (
        write(tmp_path / "in.jsonl", [(source, plain)]),
        "-o",
        tmp_path / "out.jsonl",
        "--study",
        tmp_path / "study.db",
    )
    assert cli("corpus", "align", *arguments)[0] == 0
    assert [row["plain"] for row in read(tmp_path / "out.jsonl")] == ["Exercise eased knee pain in older people."]
    assert [row["text"] for row in Study(tmp_path / "study.db").rows("SELECT text FROM items")] == [
        "Side effects were infrequent and minor."
    ]
