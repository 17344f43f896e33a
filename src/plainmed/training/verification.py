"""Trains the verifier on what the rules leave undecided, and sets its two thresholds on held-out sources."""

import json
import math
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from plainmed.corpus.splits import is_held_out
from plainmed.errors import InputError
from plainmed.facts.findings import Finding
from plainmed.facts.verdict import FINAL, Calibration, Judge, Passage, Strictness
from plainmed.facts.verifier_input import verifier_input
from plainmed.model import storage
from plainmed.model.verifier import FactVerifier
from plainmed.runtime.folder import ModelFolder
from plainmed.runtime.persona import Persona
from plainmed.runtime.verifier import MAX_TOKENS, OnnxVerifier
from plainmed.text.glossary import Glossary
from plainmed.training.corruptions import corrupt
from plainmed.training.export import export_verifier
from plainmed.training.loop import Losses, batch_by_length, fit, start_run
from plainmed.training.pairs import read_pairs, read_records
from plainmed.training.recipe import Labels, VerifierRecipe

_SHRINKAGE = 3e-4
_RULE_SHARE = 0.5  # the verifier sees the rules' marks too, so their own weight is halved


@dataclass(frozen=True)
class Labelled:
    source: str
    faithful: bool
    sets: Strictness | None  # the threshold that it helps to set
    findings: list[Finding]
    texts: tuple[str, str]

    def is_decided(self, strictness: Strictness) -> bool:
        return any(finding.rule in FINAL[strictness] for finding in self.findings)


def gather_labels(data: Labels, rng: random.Random) -> list[Labelled]:
    rows: list[tuple[Passage, bool, Strictness | None]] = [
        (Passage(record["source"], record["rewrite"], record.get("context", "")), record["faithful"], sets)
        for patterns, sets in ((data.rewrites, Strictness.CHECK), (data.candidates, Strictness.GATE))
        for record in read_records(patterns, ("source", "rewrite", "faithful"))
    ]
    pairs = read_pairs(data.pairs)
    for pair in rng.sample(pairs, min(len(pairs), data.pair_limit)):
        rows.append((Passage(pair.source, pair.rewrites[Persona.PLAIN], pair.context), True, None))
        rows.append((Passage(pair.source, corrupt(pair, pairs, rng)[1], pair.context), False, None))
    judge, labelled = Judge(Glossary()), []
    for passage, faithful, sets in rows:
        findings = judge.differences(passage)
        labelled.append(
            Labelled(passage.source, faithful, sets, findings, verifier_input(*passage[:3], findings, judge.glossary))
        )
    return labelled


def fit_rule_weights(rows: Sequence[Labelled]) -> dict[str, float]:
    """Logistic regression on which rules fired. No finding may count in a rewrite's favour."""
    rules = sorted({finding.rule for row in rows for finding in row.findings})
    fired = torch.tensor([[float(rule in {f.rule for f in row.findings}) for rule in rules] for row in rows])
    wrong = torch.tensor([float(not row.faithful) for row in rows])
    weights, bias = torch.zeros(len(rules), requires_grad=True), torch.zeros((), requires_grad=True)
    optimizer = torch.optim.Adam([weights, bias], 0.05)
    for _ in range(400):
        optimizer.zero_grad()
        (
            binary_cross_entropy_with_logits(fired @ weights + bias, wrong) + _SHRINKAGE * weights.square().sum()
        ).backward()
        optimizer.step()
        weights.data.clamp_(min=0)
    return {rule: round(_RULE_SHARE * weight, 3) for rule, weight in zip(rules, weights.tolist(), strict=True)}


def set_thresholds(folder: ModelFolder, rows: Sequence[Labelled], data: Labels) -> None:
    """On the exported int8 model, since that is the one that will judge."""
    verifier = OnnxVerifier(folder)
    wanted = [row for row in rows if row.sets == (Strictness.CHECK if row.faithful else Strictness.GATE)]
    risks: dict[Strictness | None, list[float]] = {strictness: [] for strictness in Strictness}
    for row, score in zip(wanted, verifier.scores([row.texts for row in wanted]), strict=True):
        is_final = score is None or row.is_decided(row.sets or Strictness.GATE)
        risks[row.sets].append(math.inf if is_final else verifier.calibration.risk(score or 0.0, row.findings))
    if not all(risks.values()):
        raise InputError("The held-out sources need good rewrites and bad candidates. Add data or raise held_out.")
    shares = {Strictness.CHECK: 1 - data.false_alarms, Strictness.GATE: data.misses}
    found = {name: float(np.quantile(np.minimum(risks[name], 99), share)) for name, share in shares.items()}
    thresholds = {"check": round(found[Strictness.CHECK], 3), "gate": round(min(found.values()), 3)}
    folder.calibration.write_text(
        json.dumps(asdict(Calibration(verifier.calibration.weights, thresholds)), indent=2) + "\n"
    )


def train_verifier(recipe: VerifierRecipe) -> None:
    rng, folder = random.Random(recipe.schedule.seed), ModelFolder(recipe.output)
    rows = gather_labels(recipe.data, rng)
    held_out = [row for row in rows if is_held_out(row.source, recipe.data.held_out)]
    training = [
        r for r in rows if not is_held_out(r.source, recipe.data.held_out) and not r.is_decided(Strictness.CHECK)
    ]
    calibration = Calibration(fit_rule_weights(training), {})
    run = start_run(recipe, [row.texts for row in rows])
    model = FactVerifier(recipe.verifier)
    if recipe.start_from:
        storage.load_adapters(model, ModelFolder(recipe.start_from))

    def losses(batch: Sequence[Labelled]) -> Losses:
        premises, hypotheses = zip(*(row.texts for row in batch), strict=True)
        inputs = model.tokenizer(
            list(premises), list(hypotheses), padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
        )
        scores = model(inputs.to(run.accelerator.device).input_ids, inputs.attention_mask)
        rules = scores.new_tensor([calibration.risk(0.0, row.findings) for row in batch])
        return {
            "loss": binary_cross_entropy_with_logits(
                scores + rules, scores.new_tensor([not row.faithful for row in batch])
            )
        }

    def batched(items: Sequence[Labelled]) -> list[list[Labelled]]:
        return batch_by_length(
            items, lambda row: len(model.tokenizer.encode(*row.texts)), recipe.schedule.batch_size, rng
        )

    batches = [batch for _ in range(recipe.schedule.epochs) for batch in batched(training)]
    validation = batched([row for row in held_out if not row.is_decided(Strictness.CHECK)][::3])
    fit(model, losses, batches, validation, run)
    storage.save(model, folder)
    folder.calibration.write_text(json.dumps(asdict(calibration)))
    export_verifier(folder)
    set_thresholds(folder, held_out, recipe.data)
