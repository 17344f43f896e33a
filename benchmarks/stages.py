"""The generator after each stage of its recipes: the learning curve, and what reinforcement changed."""

from ablations import passing
from common import ROOT, options, show_table
from scoring import score, with_interval
from systems import test_sets, unchecked

from plainmed.runtime.folder import ModelFolder
from plainmed.runtime.generator import OnnxGenerator

STAGES = ("1-warm-up", "7-whole-corpus", "8-longer", "9-round-three", "10-reinforcement", "11-corrections")


def row(stage, rows):
    texts = unchecked(OnnxGenerator(ModelFolder(ROOT / "runs" / stage)), rows)
    scores = score(rows, texts)
    return f"`{stage}`", with_interval(scores), scores["fkgl"], passing(rows, texts)


senior = test_sets(options(__doc__).parse_args().corpora)["senior"]
show_table(("after", "SARI", "grade", "pass the gate"), (row(stage, senior) for stage in STAGES))
