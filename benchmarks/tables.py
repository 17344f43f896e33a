"""GENSIM's Tables 4 and 5. Train recipes/plain-backbone.toml and recipes/benchmark-*.toml first."""

import random
import re
import zlib
from functools import partial
from itertools import chain

import torch
from common import ROOT, Silent, options, show_table
from consensus import by_consensus
from scoring import HEADER, chart, row_of, score
from systems import BATCH, DEVICE, remembered, test_sets, torch_generator, unchecked
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from plainmed import Simplifier
from plainmed.corpus.public import read_plaba
from plainmed.corpus.reading import read_simpledc
from plainmed.corpus.splits import fingerprint
from plainmed.runtime.folder import GENERATOR
from plainmed.runtime.generator import OnnxGenerator
from plainmed.training.pairs import read_pairs

RUNS = ROOT / "runs"
SAMPLE, FIELD_SAMPLE = 100, 50
PROMPTED = "google/flan-t5-base"
ASK = "Rewrite this medical sentence in simple words: "
PERSONA = "You are a kind nurse. Your patient is 78 and has no medical training. "
BENCHMARK_RUNS = {"SimpleDC": "benchmark-simpledc", "PLABA": "benchmark-plaba"}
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


SYSTEMS = {
    "copy": lambda rows: [source for source, _ in rows],
    "rules alone": lambda rows: delivered(Simplifier(model=Silent()), rows),
    "prompted backbone": lambda rows: prompted(ASK, rows),
    "prompted, with a persona": lambda rows: prompted(PERSONA + ASK, rows),
    "fine-tuned backbone": lambda rows: unchecked(torch_generator(RUNS / "plain-backbone"), rows, hints=False),
    "GENSIM, unchecked": lambda rows: unchecked(OnnxGenerator(GENERATOR), rows),
    "GENSIM, checked": lambda rows: delivered(Simplifier(), rows),
}


def unseen(sets, corpora):
    """Each set without any source that is in a training set."""
    public = [*read_plaba(corpora / "plaba", "train"), *read_simpledc(corpora / "simpledc", "train")]
    ours = [pair.source for pair in read_pairs([str(ROOT / "data/pairs/*.jsonl")])]
    seen = set(map(fingerprint, ours + [source for source, _ in public]))
    clean = {test: [row for row in rows if fingerprint(row[0]) not in seen] for test, rows in sets.items()}
    show_table(
        ("test set", "sources", "also in a training set"),
        ((t, len(sets[t]), len(sets[t]) - len(clean[t])) for t in sets),
    )
    return clean


def output_of(name, rows):
    """Kept under a checksum of the rows, since the sample changes with the training data."""
    return remembered(
        RUNS / "tables" / str(zlib.crc32(repr(rows).encode())) / f"{name}.json", partial(SYSTEMS[name], rows)
    )


def benchmark_rows(sets):
    """On the whole test sets. These recipes leave the test sources out of their training data."""
    for test, run in BENCHMARK_RUNS.items():
        rows = sets[test]
        texts = remembered(
            RUNS / run / "test.json", lambda run=run, rows=rows: unchecked(torch_generator(RUNS / run), rows)
        )
        systems = {"copy": SYSTEMS["copy"](rows), f"`{run}`": texts}
        if test == "PLABA":  # on SimpleDC's validation split it does worse than the greedy text
            systems["by consensus"] = remembered(RUNS / run / "consensus.json", partial(by_consensus, RUNS / run, rows))
        for name, outputs in systems.items():
            yield row_of(f"{test}, {name}", score(rows, outputs), rows, outputs)


def field_rows(everything):
    for field, (pattern, reported) in FIELDS.items():
        found = [row for row in everything if re.search(pattern, row[0], re.I)]
        rows = random.Random(0).sample(found, min(len(found), FIELD_SAMPLE))
        for name in ("copy", "GENSIM, unchecked", "GENSIM, checked"):
            texts = output_of(name, rows)
            row = row_of(f"{field} ({len(rows)}): {name}", score(rows, texts), rows, texts)
            yield *row, reported if "unchecked" in name else ""


def main():
    corpora = options(__doc__).parse_args().corpora
    sets, panels = test_sets(corpora), {}
    clean = unseen(sets, corpora)
    for test in clean:
        rows = random.Random(0).sample(clean[test], SAMPLE)
        outputs = {name: output_of(name, rows) for name in SYSTEMS}
        panels[test] = {name: score(rows, texts) for name, texts in outputs.items()}
        show_table((test, *HEADER), (row_of(name, panels[test][name], rows, texts) for name, texts in outputs.items()))
    chart(panels, ROOT / "docs/systems.png")
    show_table(("as reported", "SARI", "FKGL", "BERTScore", "BLEU"), ((n, *row) for n, row in REPORTED.items()))
    show_table(("trained for the benchmark", *HEADER), benchmark_rows(sets))
    show_table(("field", *HEADER, "SARI as reported"), field_rows(list(chain(*clean.values()))))


if __name__ == "__main__":
    main()
