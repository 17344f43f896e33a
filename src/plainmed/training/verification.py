"""Trains the verifier on what the rules leave undecided, and sets its two thresholds on held-out sources."""

import json
import math
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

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
    surprise: float | None

    def is_decided(self, strictness: Strictness) -> bool:
        return any(finding.rule in FINAL[strictness] for finding in self.findings)


def gather_labels(data: Labels, rng: random.Random) -> list[Labelled]:
    rows: list[tuple[Passage, bool, Strictness | None]] = [
        (
            Passage(record["source"], record["rewrite"], record.get("context", ""), None, record.get("surprise")),
            record["faithful"],
            sets,
        )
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
        texts = verifier_input(*passage[:3], findings, judge.glossary)
        labelled.append(Labelled(passage.source, faithful, sets, findings, texts, passage.surprise))
    return labelled


def _regress(features: torch.Tensor, rows: Sequence[Labelled]) -> list[float]:
    """Logistic regression in which no feature may count in a rewrite's favour."""
    wrong = torch.tensor([float(not row.faithful) for row in rows])
    weights, bias = torch.zeros(features.shape[1], requires_grad=True), torch.zeros((), requires_grad=True)
    optimizer = torch.optim.Adam([weights, bias], 0.05)
    for _ in range(400):
        optimizer.zero_grad()
        loss = binary_cross_entropy_with_logits(features @ weights + bias, wrong)
        (loss + _SHRINKAGE * weights.square().sum()).backward()
        optimizer.step()
        weights.data.clamp_(min=0)
    return weights.tolist()


def fit_rule_weights(rows: Sequence[Labelled]) -> dict[str, float]:
    rules = sorted({finding.rule for row in rows for finding in row.findings})
    fired = torch.tensor([[float(rule in {f.rule for f in row.findings}) for rule in rules] for row in rows])
    return {rule: round(_RULE_SHARE * weight, 3) for rule, weight in zip(rules, _regress(fired, rows), strict=True)}


def _with_surprise(calibration: Calibration, scored: Sequence[tuple[Labelled, float]]) -> Calibration:
    """How much the generator's own surprise adds to what the verifier and the rules already say."""
    known = [(row, score) for row, score in scored if row.surprise is not None and math.isfinite(score)]
    if not known:
        return calibration
    surprises = torch.tensor([row.surprise for row, _ in known])
    risks, spread = torch.tensor([calibration.risk(score, row.findings) for row, score in known]), surprises.std()
    of_risk, of_surprise = _regress(
        torch.stack([risks, (surprises - surprises.mean()) / spread], 1), [row for row, _ in known]
    )
    weight = of_surprise / float(spread) / max(of_risk, 0.1)
    return replace(calibration, surprise_weight=round(weight, 3), usual_surprise=round(float(surprises.mean()), 3))


def calibrate(folder: ModelFolder, rows: Sequence[Labelled], data: Labels) -> None:
    """On the exported int8 model, since that is the one that will judge."""
    verifier = OnnxVerifier(folder)
    wanted = [
        r for r in rows if r.surprise is not None or r.sets == (Strictness.CHECK if r.faithful else Strictness.GATE)
    ]
    scored = [
        (row, math.inf if score is None or row.is_decided(row.sets or Strictness.GATE) else score)
        for row, score in zip(wanted, verifier.scores([row.texts for row in wanted]), strict=True)
    ]
    calibration, found = _with_surprise(verifier.calibration, scored), {}
    for strictness, faithful, share in (
        (Strictness.CHECK, True, 1 - data.false_alarms),
        (Strictness.GATE, False, data.misses),
    ):
        chosen = [(row, score) for row, score in scored if (row.sets, row.faithful) == (strictness, faithful)]
        if not chosen:
            raise InputError("The held-out sources need good rewrites and bad candidates. Add data or raise held_out.")
        risks = [min(99, calibration.risk(score, row.findings, row.surprise)) for row, score in chosen]
        found[strictness] = round(float(np.quantile(risks, share)), 3)
    if data.check_threshold is not None:
        found[Strictness.CHECK] = data.check_threshold
    thresholds = {"check": found[Strictness.CHECK], "gate": min(found.values())}
    folder.calibration.write_text(json.dumps(asdict(replace(calibration, thresholds=thresholds)), indent=2) + "\n")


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
    calibrate(folder, held_out, recipe.data)
