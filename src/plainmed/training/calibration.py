"""Weighs the rules and other signs of error beside the verifier, and sets its two thresholds."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from plainmed.errors import InputError
from plainmed.facts.verdict import Calibration, Signs, Strictness, Verifier
from plainmed.runtime.folder import ModelFolder
from plainmed.training.labels import Labelled
from plainmed.training.recipe import Labels

_SHRINKAGE = 3e-4
_LOWEST_SHARE = 0.1  # the quantile taken as the lowest score; it costs about 1 in 500 of the passes
_RULE_SHARE = 0.5  # the verifier sees the rules' marks too, so their own weight is halved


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


def _with_signs(calibration: Calibration, scored: Sequence[tuple[Labelled, float]]) -> Calibration:
    """How much each sign adds to what the verifier and the rules already say."""
    known = [(row, score) for row, score in scored if row.signs is not None and math.isfinite(score)]
    if not known:
        return calibration
    signs = torch.tensor([row.signs for row, _ in known])
    risks = torch.tensor([[calibration.risk(score, row.findings)] for row, score in known])
    means, spreads = signs.mean(0), signs.std(0, correction=0).clamp(min=1e-6)
    of_risk, *of_signs = _regress(torch.cat([risks, (signs - means) / spreads], 1), [row for row, _ in known])
    weights = torch.tensor(of_signs) / spreads / max(of_risk, 0.1)
    for name, weight, mean in zip(Signs._fields, weights.tolist(), means.tolist(), strict=True):
        fitted: dict[str, Any] = {f"{name}_weight": round(weight, 3), f"usual_{name}": round(mean, 3)}
        calibration = replace(calibration, **fitted)
    return calibration


def calibrate(folder: ModelFolder, verifier: Verifier, rows: Sequence[Labelled], data: Labels) -> None:
    wanted = [r for r in rows if r.signs is not None or r.sets == (Strictness.CHECK if r.faithful else Strictness.GATE)]
    scored = [
        (row, math.inf if score is None or row.is_decided(row.sets or Strictness.GATE) else score)
        for row, score in zip(wanted, verifier.scores([row.texts for row in wanted]), strict=True)
    ]
    calibration, found = _with_signs(verifier.calibration, scored), {}
    for strictness, faithful, share in (
        (Strictness.CHECK, True, 1 - data.false_alarms),
        (Strictness.GATE, False, data.misses),
    ):
        chosen = [(row, score) for row, score in scored if (row.sets, row.faithful) == (strictness, faithful)]
        if not chosen:
            raise InputError("The held-out sources need good rewrites and bad candidates. Add data or raise held_out.")
        risks = [min(99, calibration.risk(score, row.findings, row.signs)) for row, score in chosen]
        found[strictness] = round(float(np.quantile(risks, share)), 3)
    fixed = {Strictness.CHECK: data.check_threshold, Strictness.GATE: data.gate_threshold}
    found |= {strictness: threshold for strictness, threshold in fixed.items() if threshold is not None}
    thresholds = {"check": found[Strictness.CHECK], "gate": min(found.values())}
    lowest = round(float(np.quantile([min(99, score) for _, score in scored], _LOWEST_SHARE)), 3)
    calibration = replace(calibration, thresholds=thresholds, lowest_score=lowest)
    folder.calibration.write_text(json.dumps(asdict(calibration), indent=2) + "\n")
