"""GENSIM's Table 6, and the learning curve: variants of a bart-base model, each trained at one budget."""

import tomllib

from common import ROOT, options, show_table
from scoring import HEADER, chart, row_of, score, with_interval
from systems import remembered, test_sets, torch_generator, unchecked

from plainmed.facts.verdict import Judge, Passage, Strictness
from plainmed.simplify.simplifier import shipped_verifier
from plainmed.text.glossary import Glossary
from plainmed.training.recipe import Recipe, ReinforcementRecipe
from plainmed.training.reinforcement import train_reinforcement
from plainmed.training.supervised import train_supervised

TESTS = ("SimpleDC", "senior")
RUNS = ROOT / "runs/ablations"
# Each row's changes to the supervised recipe and to the reinforcement recipe. None is no reinforcement.
VARIANTS = {
    "full": ({}, {}),
    "domain encoder only": ({"model": {"streams": "domain"}}, {}),
    "preference encoder only": ({"model": {"streams": "preference"}}, {}),
    "no persona decoder": ({"model": {"persona_tokens": False, "persona_vectors": False}}, {}),
    "no persona vectors": ({"model": {"persona_vectors": False}}, {}),
    "no coherence loss": ({"coherence": {"weight": 0}}, {}),
    "no reinforcement": ({}, None),
    "no discriminator": ({}, {"weights": {"preference": 0}}),
    "SARI and FKGL rewards only": ({}, {"weights": {"preference": 0, "faithfulness": 0}}),
    "Zipf reward for the discriminator": ({}, {"weights": {"preference": 0, "familiarity": 0.3}}),
    "cosine reward for the check": ({}, {"cosine_model": "sentence-transformers/all-MiniLM-L6-v2"}),
}
SIZES = (1500, 3000, 6000, 12000, 24000)
CURVE = {f"{n} pairs": ({"data": {"pairs": ["data/pairs/*.jsonl"], "simpledc": None, "limit": n}}, None) for n in SIZES}


def merged(table, changes):
    nested = {key: merged(table.get(key, {}), value) for key, value in changes.items() if isinstance(value, dict)}
    return table | changes | nested


def trained(kind, train, file, changes):
    recipe = kind.model_validate(merged(tomllib.loads((ROOT / "recipes" / file).read_text()), changes))
    if not (recipe.output / "adapters.safetensors").exists():
        train(recipe)
    return recipe.output


def outputs(name, sets):
    supervised, reinforcement = (VARIANTS | CURVE)[name]

    def compute():
        start = RUNS / (name if supervised else "full") / "supervised"  # the reward's variants share one start
        folder = trained(Recipe, train_supervised, "ablation.toml", supervised | {"output": start})
        if reinforcement is not None:
            changes = {"start_from": start, "output": RUNS / name / "reinforced", "reinforcement": reinforcement}
            folder = trained(ReinforcementRecipe, train_reinforcement, "ablation-reinforcement.toml", changes)
        generator = torch_generator(folder)
        return {key: unchecked(generator, sets[key]) for key in TESTS}

    return remembered(RUNS / f"{name}.json", compute)


def passing(rows, texts):
    """The share that differ from their source and pass."""
    passages = [Passage(source, text) for (source, _), text in zip(rows, texts, strict=True) if text != source]
    return f"{Judge(Glossary(), shipped_verifier()).judge(passages, Strictness.GATE).count([]) / len(rows):.0%}"


def senior_cells(scores, texts, sets):
    return with_interval(scores), f"{scores['baseline']['p']['sari']:.2f}", passing(sets["senior"], texts["senior"])


def main():
    parser = options(__doc__)
    parser.add_argument("--only", nargs="+", choices=[*VARIANTS, *CURVE], help="train these, and print nothing")
    arguments = parser.parse_args()
    sets = test_sets(arguments.corpora)
    found = {name: outputs(name, sets) for name in arguments.only or [*VARIANTS, *CURVE]}
    if arguments.only:
        return
    panels = {
        test: {name: score(sets[test], found[name][test], found["full"][test]) for name in VARIANTS} for test in TESTS
    }
    rows = [
        (*row_of(name, panels["SimpleDC"][name]), *senior_cells(panels["senior"][name], found[name], sets))
        for name in VARIANTS
    ]
    show_table(("variant", *HEADER, "senior SARI", "p against full", "pass the gate"), rows)
    curve = {name: score(sets["senior"], found[name]["senior"]) for name in CURVE}
    show_table(
        ("trained on", "senior SARI", "pass the gate"),
        ((name, with_interval(curve[name]), passing(sets["senior"], found[name]["senior"])) for name in CURVE),
    )
    chart(panels, ROOT / "docs/ablations.png")


if __name__ == "__main__":
    main()
