import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from plainmed.batch.workers import Worker


def write_jsonl(path, count):
    path.write_text("".join(json.dumps({"id": n, "text": f"take {n + 2} mg po bid"}) + "\n" for n in range(count)))
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def expected(count):
    return [(n, f"Take {n + 2} mg by mouth 2 times a day.") for n in range(count)]


def test_a_bad_row_is_reported_and_the_rest_kept(cli, tmp_path):
    (source := tmp_path / "in.jsonl").write_text(
        '{"text": "1 tab po", "id": 1}\nsecret\n\n{"id": 3}\n{"text": "2 tabs po"}\n'
    )
    status, _, err = cli("batch", source, "-o", tmp_path / "out.jsonl")
    rows = read_jsonl(tmp_path / "out.jsonl")
    assert status == 1 and "line 2" in err and "line 4" in err and "secret" not in err
    assert [row["simplified"] for row in rows] == ["1 tablet by mouth.", None, None, "2 tablets by mouth."]
    assert (rows[0]["id"], rows[1]["unread"], rows[2]["id"]) == (1, "secret", 3)


def test_csv_as_excel_saves_it_and_no_formulas_out(cli, tmp_path):
    (source := tmp_path / "in.csv").write_bytes(
        "Ward 3\r\n\r\nID;Text;Note\r\n007;½ tab po;=1+1\r\n;;\r\n".encode("cp1252")
    )
    assert cli("batch", source, "-o", tmp_path / "out.csv")[0] == 0
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["ID"], row["Note"], row["simplified"]) == ("007", "'=1+1", "1/2 tablet by mouth.")


def test_parquet_keeps_its_types(cli, tmp_path):
    pq.write_table(pa.table({"id": pa.array([5], pa.int8()), "note": ["1 tab po"]}), tmp_path / "in.parquet")
    assert cli("batch", tmp_path / "in.parquet", "-o", tmp_path / "out.parquet", "--column", "note")[0] == 0
    table = pq.read_table(tmp_path / "out.parquet")
    assert (table.schema.field("id").type, table["simplified"].to_pylist()) == (pa.int8(), ["1 tablet by mouth."])


def test_a_folder(cli, tmp_path):
    (tmp_path / "in/ward").mkdir(parents=True)
    (tmp_path / "in/ward/a.txt").write_text("1 tab po")
    (tmp_path / "in/b.html").write_text("<p>2 tabs po</p>")
    assert cli("batch", tmp_path / "in", "-o", tmp_path / "out")[0] == 0
    assert [(tmp_path / "out" / name).read_text().strip() for name in ("ward/a.txt", "b.html.md")] == [
        "1 tablet by mouth.",
        "2 tablets by mouth.",
    ]
    assert cli("batch", tmp_path / "in", "-o", tmp_path / "in/out")[0] == 2


def test_a_killed_batch_resumes_with_no_row_lost_or_doubled(cli, tmp_path, monkeypatch):
    arguments = ["batch", str(write_jsonl(tmp_path / "in.jsonl", 300)), "-o", str(tmp_path / "out.jsonl")]
    script = f"""
import os
from plainmed.batch.workers import Worker
from plainmed.cli.main import main
work, done = Worker.work, []
Worker.work = lambda self, chunk: os._exit(9) if done else (done.append(1), work(self, chunk))[1]
main({arguments!r})"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    sizes, work = [], Worker.work
    monkeypatch.setattr(Worker, "work", lambda self, chunk: (sizes.append(len(chunk[1])), work(self, chunk))[1])
    assert cli(*arguments)[0] == 0 and sizes == [128, 44]
    assert [(row["id"], row["simplified"]) for row in read_jsonl(tmp_path / "out.jsonl")] == expected(300)
    assert {path.name for path in tmp_path.iterdir()} == {"in.jsonl", "out.jsonl"}


def test_on_a_real_local_ray(tmp_path, simplifier):
    pytest.importorskip("ray")
    source, hard = write_jsonl(tmp_path / "in.jsonl", 200), "The patient denies dyspnea on exertion."
    source.write_text(source.read_text() + json.dumps({"id": 200, "text": hard}))
    with tempfile.TemporaryDirectory() as scratch:  # short, since Ray puts sockets there
        command = [sys.executable, "-m", "plainmed", "batch", source, "-o", tmp_path / "out.jsonl", "--ray"]
        done = subprocess.run(command, env=os.environ | {"TMPDIR": scratch}, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert [path for path in Path(scratch).glob("ray*/**/*") if path.is_file()] == []
    rows = [(row["id"], row["simplified"]) for row in read_jsonl(tmp_path / "out.jsonl")]
    assert rows == [*expected(200), (200, simplifier.simplify(hard).text)]
