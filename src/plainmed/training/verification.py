"""Trains the verifier on what the rules leave undecided."""

import json
import random
from collections.abc import Sequence
from dataclasses import asdict

from torch.nn.functional import binary_cross_entropy_with_logits

from plainmed.corpus.splits import is_held_out
from plainmed.facts.verdict import Calibration, Strictness
from plainmed.model import storage
from plainmed.model.verifier import FactVerifier
from plainmed.runtime.folder import ModelFolder
from plainmed.runtime.verifier import OnnxVerifier
from plainmed.training.calibration import calibrate, fit_rule_weights
from plainmed.training.export import export_verifier
from plainmed.training.labels import Labelled, gather_labels, gather_unseen
from plainmed.training.loop import Losses, batch_by_length, fit, start_run
from plainmed.training.recipe import VerifierRecipe


def _easy_errors(rows: Sequence[Labelled], recipe: VerifierRecipe) -> set[tuple[str, str]]:
    if recipe.start_from is None or recipe.data.easy_share == 1:
        return set()
    verifier = OnnxVerifier(ModelFolder(recipe.start_from))
    errors = [row for row in rows if not row.faithful]
    return {
        row.texts
        for row, score in zip(errors, verifier.scores([row.texts for row in errors]), strict=True)
        if score is None or verifier.calibration.risk(score, row.findings) >= recipe.data.easy_risk
    }


def thinned(rows: Sequence[Labelled], recipe: VerifierRecipe, rng: random.Random) -> list[Labelled]:
    """Keeps only a share of the candidates that teach least: the good ones, and the errors that are already caught."""
    easy = _easy_errors([row for row in rows if row.sets == Strictness.GATE], recipe)

    def is_kept(row: Labelled) -> bool:
        if row.sets != Strictness.GATE or not (row.faithful or row.texts in easy):
            return True
        return rng.random() < (recipe.data.good_share if row.faithful else recipe.data.easy_share)

    return list(filter(is_kept, rows))


def train_verifier(recipe: VerifierRecipe) -> None:
    rng, folder = random.Random(recipe.schedule.seed), ModelFolder(recipe.output)
    rows = gather_labels(recipe.data, rng, recipe.schedule.workers)
    held_out = [row for row in rows if is_held_out(row.source, recipe.data.held_out)]
    training = [
        r for r in rows if not is_held_out(r.source, recipe.data.held_out) and not r.is_decided(Strictness.CHECK)
    ]
    training = thinned(training, recipe, rng)
    calibration = Calibration(fit_rule_weights(training), {})
    run = start_run(recipe, [row.texts for row in rows])
    model = FactVerifier(recipe.verifier)
    if recipe.start_from:
        storage.load_adapters(model, ModelFolder(recipe.start_from))

    def losses(batch: Sequence[Labelled]) -> Losses:
        scores = model.read([row.texts for row in batch])
        rules = scores.new_tensor([calibration.risk(0.0, row.findings) for row in batch])
        return {
            "loss": binary_cross_entropy_with_logits(
                scores + rules, scores.new_tensor([not row.faithful for row in batch])
            )
        }

    def batched(items: Sequence[Labelled]) -> list[list[Labelled]]:
        return batch_by_length(items, lambda row: sum(map(len, row.texts)), recipe.schedule.batch_size, rng)

    batches = [batch for _ in range(recipe.schedule.epochs) for batch in batched(training)]
    validation = batched([row for row in held_out if not row.is_decided(Strictness.CHECK)][::3])
    fit(model, losses, batches, validation, run)
    storage.save(model, folder)
    folder.calibration.write_text(json.dumps(asdict(calibration)))
    export_verifier(folder)  # the int8 model is the one that will judge, so it sets the thresholds
    calibrate(folder, OnnxVerifier(folder), held_out + gather_unseen(recipe.data, recipe.schedule.workers), recipe.data)
