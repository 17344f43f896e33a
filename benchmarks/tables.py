"""GENSIM's Tables 4 and 5. Train recipes/plain-backbone.toml and recipes/benchmark-*.toml first."""

import re
from itertools import compress

import torch
from common import ROOT, Silent, options, show_table
from scoring import HEADER, chart, row_of, score
from systems import BATCH, DEVICE, remembered, test_sets, torch_generator, unchecked
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from plainmed import Simplifier
from plainmed.corpus.splits import fingerprint
from plainmed.runtime.folder import GENERATOR
from plainmed.runtime.generator import OnnxGenerator
from plainmed.training.pairs import read_pairs
from plainmed.training.recipe import PublicData
from plainmed.training.sources import public_pairs

RUNS = ROOT / "runs"
PROMPTED = "google/flan-t5-base"
ASK = "Rewrite this medical sentence in simple words: "
PERSONA = "You are a kind nurse. Your patient is 78 and has no medical training. "
BENCHMARK_RUNS = {"SimpleDC": "benchmark-simpledc", "PLABA": "benchmark-plaba-2"}
REPORTED = {
    "GENSIM": (47.1, 4.8, "0.892", 63.2),
    "GPT-3.5, prompted": (39.2, 6.5, "0.869", 57.0),
    "GPT-3.5 with a persona": (42.4, 6.0, "0.880", 59.7),
    "rule-based": (24.2, 5.3, "0.761", 45.1),
}
# The paper does not say how it sorted sentences. Here words in the source do, and a sentence may be in several fields.
FIELDS = {
    "oncology": (r"cancer|tumou?r|carcinoma|chemo|malignan|metasta|oncolog|lymphoma|leukemia", 47.6),
    "cardiology": (r"heart|cardi|coronary|hypertensi|blood pressure|atrial|ventric|cholesterol|statin", 46.9),
    "immunology": (r"immun|antibod|vaccin|allerg|antigen|inflammat|cytokine", 45.8),
    "geriatrics": (r"older|elderly|aging|ageing|dementia|alzheimer|\bfalls?\b|osteopor|frail|parkinson", 47.3),
}


@torch.no_grad()
def prompted(prompt, rows):
    tokenizer = AutoTokenizer.from_pretrained(PROMPTED)
    model, found = AutoModelForSeq2SeqLM.from_pretrained(PROMPTED, dtype=torch.bfloat16).to(DEVICE), {}
    sources = sorted({source for source, _ in rows}, key=len)
    for start in range(0, len(sources), BATCH):
        batch = sources[start : start + BATCH]
        inputs = tokenizer([prompt + source for source in batch], padding=True, return_tensors="pt").to(DEVICE)
        tokens = model.generate(**inputs, max_new_tokens=inputs.input_ids.shape[1] + 20)
        found |= zip(batch, tokenizer.batch_decode(tokens, skip_special_tokens=True), strict=True)
    return [found[source] for source, _ in rows]


def delivered(simplifier, rows):
    return [result.text for result in simplifier.simplify_many([source for source, _ in rows])]


def systems(test):
    found = {
        "copy": lambda rows: [source for source, _ in rows],
        "rules alone": lambda rows: delivered(Simplifier(model=Silent()), rows),
        "prompted backbone": lambda rows: prompted(ASK, rows),
        "prompted, with a persona": lambda rows: prompted(PERSONA + ASK, rows),
        "fine-tuned backbone": lambda rows: unchecked(torch_generator(RUNS / "plain-backbone"), rows, hints=False),
        "GENSIM, unchecked": lambda rows: unchecked(OnnxGenerator(GENERATOR), rows),
        "GENSIM, checked": lambda rows: delivered(Simplifier(), rows),
    }
    if test in BENCHMARK_RUNS:
        found["GENSIM for this benchmark"] = lambda rows: unchecked(torch_generator(RUNS / BENCHMARK_RUNS[test]), rows)
    return found


def output(test, name, rows):
    return remembered(RUNS / "tables" / test / f"{name}.json", lambda: systems(test)[name](rows))


def without_leaks(sets, corpora):
    """Leaves out each test source that a recipe could have trained on."""
    public = public_pairs(PublicData(plaba=corpora / "plaba", simpledc=corpora / "simpledc", longest=10_000))
    seen = {fingerprint(pair.source) for pair in [*read_pairs([str(ROOT / "data/pairs/*.jsonl")]), *public]}
    return {test: [fingerprint(source) not in seen for source, _ in rows] for test, rows in sets.items()}


def field_rows(rows, outputs):
    for field, (pattern, reported) in FIELDS.items():
        chosen = [index for index, (source, _) in enumerate(rows) if re.search(pattern, source, re.I)]
        for name, texts in outputs.items():
            scores = score([rows[i] for i in chosen], [texts[i] for i in chosen])
            yield *row_of(f"{field} ({len(chosen)}), {name}", scores), reported if "unchecked" in name else ""


def main():
    corpora = options(__doc__).parse_args().corpora
    sets, panels, pooled = test_sets(corpora), {}, {}
    clean = without_leaks(sets, corpora)
    kept = {test: list(compress(rows, clean[test])) for test, rows in sets.items()}
    for test, rows in sets.items():
        outputs = {name: list(compress(output(test, name, rows), clean[test])) for name in systems(test)}
        panels[test] = {name: score(kept[test], texts) for name, texts in outputs.items()}
        title = f"{test} ({len(kept[test])} of {len(rows)})"
        show_table((title, *HEADER), (row_of(name, scores) for name, scores in panels[test].items()))
        for name in ("copy", "GENSIM, unchecked", "GENSIM, checked") * (test != "SimpleDC"):
            pooled.setdefault(name.removeprefix("GENSIM, "), []).extend(outputs[name])
    show_table(("as reported", "SARI", "FKGL", "BERTScore", "BLEU"), ((n, *row) for n, row in REPORTED.items()))
    show_table(("PLABA and senior", *HEADER, "SARI as reported"), field_rows(kept["PLABA"] + kept["senior"], pooled))
    chart(panels, ROOT / "docs/systems.png")


if __name__ == "__main__":
    main()
