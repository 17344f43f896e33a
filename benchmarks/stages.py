"""The generator after each stage of its recipes: the learning curve, and what reinforcement changed."""

from common import ROOT, options, show_table
from first_tries import HEADER, cells
from systems import test_sets

STAGES = (
    "1-warm-up",
    "7-whole-corpus",
    "8-longer",
    "9-round-three",
    "10-reinforcement",
    "11-corrections",
    "13-corrections",
    "14-reinforcement",
    "15-reinforcement",
)

parser = options(__doc__)
parser.add_argument("--stages", nargs="+", default=STAGES)
arguments = parser.parse_args()
senior = test_sets(arguments.corpora)["senior"]
rows = ((f"`{stage}`", *cells(ROOT / "runs" / stage, senior)) for stage in arguments.stages)
show_table(("after", *HEADER), rows)
