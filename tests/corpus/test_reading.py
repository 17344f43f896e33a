import csv
import gzip
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainmed import InputError
from plainmed.corpus.reading import Columns, read_corpus

PAIRS = [("He has edema.", "He has swelling."), ("Café au lait spots.", "Brown spots.")]


def pairs(path, columns=None):
    return [(sample.source, sample.plain) for sample in read_corpus([path], columns)]


@pytest.mark.parametrize(
    ("name", "head", "row", "encoding"),
    [
        ("a.csv", "Expert,Simple,source\n", "{},{},CDC\n", "utf-8"),
        ("a.csv", "Our corpus\r\n\r\nID;ORIGINAL;Reference\r\n", "1;{};{}\r\n;;\r\n", "cp1252"),
        ("a.tsv", "simple_text\tcomplex_text\n", "{1}\t{0}\n", "utf-16"),
        ("a.txt.gz", "", "{}\t{}\n", "utf-8"),
        ("a.jsonl", "", '{{"source": "{}", "plain": "{}"}}\n\n', "utf-8-sig"),
        ("test.txt", "", '{{"text": "{}", "label": 0}}\n{{"text": "{}", "label": 1}}\n', "utf-8"),
    ],
)
def test_formats(tmp_path, name, head, row, encoding):
    data = (head + "".join(row.format(*pair) for pair in PAIRS)).encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    assert pairs(tmp_path / name) == PAIRS


def test_a_workbook_with_a_title_and_its_own_names(tmp_path):
    book = openpyxl.Workbook()
    for row in [("Our corpus",), (), ("Before", "After"), *PAIRS]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert pairs(tmp_path / "a.xlsx", Columns("before", "after")) == PAIRS
    with pytest.raises(InputError, match="--source-column"):
        pairs(tmp_path / "a.xlsx")


def test_msds_training_file_is_not_parallel(tmp_path):
    (tmp_path / "train.txt").write_text("".join(json.dumps({"text": t, "label": n}) + "\n" for n, t in enumerate("ab")))
    assert pairs(tmp_path) == [("a", ""), ("", "b")]


def test_line_aligned_files(tmp_path):
    for side, name in enumerate(("test.source", "test.target")):
        (tmp_path / name).write_text("\n".join(pair[side] for pair in PAIRS), "utf-8")
    assert pairs(tmp_path) == PAIRS
    (tmp_path / "test.target").write_text("One line.")
    with pytest.raises(InputError, match="line 2"):
        pairs(tmp_path)


@given(
    st.lists(st.tuples(*[st.text('ab ,;"\n\té').map("x{}y".format)] * 2), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_whatever_a_spreadsheet_saves_is_read_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=separator).writerows([("source", "plain"), *rows])
    assert pairs(path) == rows
