"""Tunes the reward's weights: a short reinforcement run for each setting, scored on the validation sentences."""

from common import ROOT, read_jsonl, show_table
from first_tries import HEADER, cells
from systems import trained

from plainmed.training.recipe import ReinforcementRecipe
from plainmed.training.stages import train

WEIGHTS = ((5, 0.8), (15, 0.8), (15, 3))  # of SARI and readability, where faithfulness has 1


def rows(validation):
    yield "before", *cells(ROOT / "runs/14-reinforcement", validation)
    for sari, readability in WEIGHTS:
        changes = {
            "output": ROOT / f"runs/reward-search/{sari}-{readability}",
            "reinforcement": {"weights": {"sari": sari, "readability": readability}},
        }
        folder = trained(ReinforcementRecipe, train, "15-reinforcement.toml", changes)
        yield f"{sari}, {readability}", *cells(folder, validation)


cases = [(case["source"], [case["plain"]]) for case in read_jsonl("data/validation.jsonl")]
show_table(("weights of SARI, readability", *HEADER), rows(cases))
