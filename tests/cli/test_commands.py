import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples/discharge.txt"


def test_simplify_gives_text_and_keeps_it_off_standard_error(cli):
    status, out, err = cli("simplify", EXAMPLE)
    assert status == 0 and "Furosemide 40 mg by mouth every morning for 14 days." in out
    assert "rewritten" in err and "patient" not in err and "Furosemide" not in err


def test_simplify_as_json(cli):
    segments = json.loads(cli("simplify", EXAMPLE, "--format", "json")[1])["segments"]
    assert {"source", "text", "status", "terms", "findings"} <= segments[0].keys()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_line_ends(cli, tmp_path, encoding):
    (path := tmp_path / "note.txt").write_bytes("PLAN\r\nTake ½ tab (25 µg) daily\r\n".encode(encoding))
    assert cli("simplify", path)[1] == "PLAN\nTake 1/2 tablet (25 micrograms) every day.\n"


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"", "empty"), (bytes(range(256)), "binary"), (b"a " * 600_000, "limit"), (None, "Cannot read")],
    ids=["empty", "binary", "large", "missing"],
)
def test_bad_input_gets_one_line(cli, tmp_path, data, message):
    if data is not None:
        (tmp_path / "note.txt").write_bytes(data)
    status, out, err = cli("simplify", tmp_path / "note.txt")
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err


def test_the_input_is_never_overwritten(cli, tmp_path):
    (path := tmp_path / "note.txt").write_text("1 tab PO daily")
    (tmp_path / "link.txt").symlink_to(path)
    assert cli("simplify", path, "-o", tmp_path / "link.txt")[0] == 2
    assert path.read_text() == "1 tab PO daily"


def test_first_use_without_a_network(tmp_path):
    environment = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run(
        [sys.executable, "-m", "plainmed", "simplify", EXAMPLE], env=environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and "network" in done.stderr


def test_later_use_needs_neither_network_nor_pytorch(simplifier):
    simplifier.simplify(EXAMPLE.read_text())
    script = f"""
import sys
def refuse(event, _):
    assert event not in ("socket.connect", "socket.getaddrinfo"), event
sys.addaudithook(refuse)
from plainmed.cli.main import main
assert main(["simplify", {str(EXAMPLE)!r}]) == 0 and "torch" not in sys.modules"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(("rewrite", "status"), [("Take 5 mg by mouth.", 0), ("Take 50 mg by mouth.", 1)])
def test_check_exit_status(cli, tmp_path, rewrite, status):
    (tmp_path / "a.txt").write_text("Take 5 mg PO.")
    (tmp_path / "b.txt").write_text(rewrite)
    found, out, _ = cli("check", tmp_path / "a.txt", tmp_path / "b.txt", "--format", "json")
    assert (found, json.loads(out)["faithful"]) == (status, not status)


def test_grade(cli):
    assert "dyspnea: shortness of breath" in cli("grade", EXAMPLE)[1]


def test_evaluate(cli, tmp_path):
    (source := tmp_path / "source.txt").write_text("He ambulates with a cane now.\n")
    (plain := tmp_path / "plain.txt").write_text("He walks with a cane now.\n")
    arguments = ("evaluate", "--source", source, "--output", plain, "--reference", plain)
    assert json.loads(cli(*arguments, "--format", "json")[1])["sari"] == 100
    assert "copy" in cli(*arguments)[1]
