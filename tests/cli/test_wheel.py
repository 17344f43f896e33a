import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert sum(item.file_size for item in wheel.infolist() if "/weights/" in item.filename) <= 60_000_000
        wheel.extractall(tmp_path / "site")
    script = "import plainmed; print(plainmed.__file__, plainmed.Simplifier().simplify('He has had dyspnea.').text)"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout.startswith(str(tmp_path)) and "breath" in done.stdout, done.stderr
