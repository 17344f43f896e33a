"""GENSIM's Table 6: variants of a bart-base model, each trained at one budget."""

from common import ROOT, options, show_table
from scoring import HEADER, chart, row_of, score, with_interval
from systems import remembered, test_sets, torch_generator, trained, unchecked

from plainmed.facts.verdict import Judge, Passage, Strictness
from plainmed.simplify.simplifier import shipped_verifier
from plainmed.text.glossary import Glossary
from plainmed.training.recipe import Recipe, ReinforcementRecipe
from plainmed.training.reinforcement import train_reinforcement
from plainmed.training.supervised import train_supervised

TESTS = {"SimpleDC": 3, "senior": 2}  # every third and every second sentence
RUNS = ROOT / "runs/ablations"
# Changes to the supervised recipe. Each is compared with the first.
PARTS = {
    "full": {},
    "domain encoder only": {"model": {"streams": "domain"}},
    "preference encoder only": {"model": {"streams": "preference"}},
    "no persona decoder": {"model": {"persona_tokens": False, "persona_vectors": False}},
    "no persona vectors": {"model": {"persona_vectors": False}},
    "no coherence loss": {"coherence": {"weight": 0}},
}
# Changes to the reinforcement recipe, which branches from the full supervised model.
REWARDS = {
    "with reinforcement": {},
    "no discriminator": {"weights": {"preference": 0}},
    "SARI and FKGL rewards only": {"weights": {"preference": 0, "faithfulness": 0}},
    "Zipf reward for the discriminator": {"weights": {"preference": 0, "familiarity": 0.3}},
    "cosine reward for the check": {"cosine_model": "sentence-transformers/all-MiniLM-L6-v2"},
}


def outputs(name, sets):
    def compute():
        start = RUNS / (name if name in PARTS else "full") / "supervised"
        folder = trained(Recipe, train_supervised, "ablation.toml", PARTS.get(name, {}) | {"output": start})
        if name in REWARDS:
            changes = {"start_from": start, "output": RUNS / name / "reinforced", "reinforcement": REWARDS[name]}
            folder = trained(ReinforcementRecipe, train_reinforcement, "ablation-reinforcement.toml", changes)
        generator = torch_generator(folder)
        return {key: unchecked(generator, sets[key]) for key in TESTS}

    return remembered(RUNS / f"{name}.json", compute)


def passing(rows, texts):
    """The share that differ from their source and pass."""
    passages = [Passage(source, text) for (source, _), text in zip(rows, texts, strict=True) if text != source]
    return f"{Judge(Glossary(), shipped_verifier()).judge(passages, Strictness.GATE).count([]) / len(rows):.0%}"


def main():
    whole = test_sets(options(__doc__).parse_args().corpora)
    sets = {test: whole[test][::step] for test, step in TESTS.items()}
    found = {name: outputs(name, sets) for name in PARTS | REWARDS}
    panels = {
        test: {name: score(sets[test], texts[test], found["full"][test]) for name, texts in found.items()}
        for test in TESTS
    }

    def row(name):
        senior, texts = panels["senior"][name], found[name]["senior"]
        cells = with_interval(senior), f"{senior['baseline']['p']['sari']:.2f}", passing(sets["senior"], texts)
        return *row_of(name, panels["SimpleDC"][name], sets["SimpleDC"], found[name]["SimpleDC"]), *cells

    show_table(("on SimpleDC", *HEADER, "senior SARI", "its p against full", "senior, pass the gate"), map(row, found))
    chart(panels, ROOT / "docs/ablations.png")


if __name__ == "__main__":
    main()
