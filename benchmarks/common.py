"""What the benchmarks share."""

import argparse
import csv
import json
import math
from pathlib import Path

ROOT = Path(__file__).parent.parent


class Silent:
    """No model, which leaves the rule-based baseline."""

    def generate(self, requests):
        return [None] * len(requests)


def options(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--corpora", type=Path, default=ROOT / "corpora", help="a folder of the public corpora")
    return parser


def read_jsonl(path):
    return [json.loads(line) for line in (ROOT / path).read_text("utf-8").splitlines()]


def read_notes(corpora, split):
    with (corpora / "aci_bench" / f"{split}.csv").open(encoding="utf-8", newline="") as rows:
        return [row["note"] for row in csv.DictReader(rows)]


def wilson(count, total):
    """A share with its 95% interval."""
    share, spread = count / total, 1.96**2 / total
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = ((share + spread / 2 + sign * half) / (1 + spread) for sign in (-1, 1))
    return f"{share:.1%} ({max(low, 0):.1%} to {high:.1%})"


def show_table(header, rows):
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(f'{cell:.1f}' if isinstance(cell, float) else str(cell) for cell in row)} |", flush=True)
