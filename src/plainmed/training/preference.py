"""Trains the preference discriminator with cross-entropy on contrasting pairs."""

import json
import random
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from plainmed.corpus.splits import is_held_out
from plainmed.model import storage
from plainmed.model.discriminator import Discriminator
from plainmed.runtime.folder import ModelFolder
from plainmed.runtime.persona import Persona
from plainmed.training.loop import Losses, batch_by_length, fit, start_run
from plainmed.training.pairs import read_pairs, read_records
from plainmed.training.recipe import DiscriminatorRecipe


class Contrast(NamedTuple):
    source: str
    better: str
    worse: str


@torch.no_grad()
def _accuracies(model: Discriminator, contrasts: Sequence[Contrast]) -> dict[str, float | None]:
    """A model that had learned only length would fail on one of the two halves."""
    right = [bool(torch.gt(*model([contrast.better, contrast.worse]))) for contrast in contrasts]
    longer = [len(contrast.better) > len(contrast.worse) for contrast in contrasts]
    halves = {"accuracy": (True, False), "where the better is longer": (True,), "where it is not": (False,)}
    chosen = {
        name: [r for r, is_longer in zip(right, longer, strict=True) if is_longer in kinds]
        for name, kinds in halves.items()
    }
    return {"held out": len(right)} | {
        name: sum(found) / len(found) if found else None for name, found in chosen.items()
    }


def train_discriminator(recipe: DiscriminatorRecipe) -> None:
    rng, data = random.Random(recipe.schedule.seed), recipe.data
    records = read_records(data.preferences, ("better", "worse"))
    contrasts = [
        Contrast(record.get("source", record["worse"]), record["better"], record["worse"]) for record in records
    ]
    pairs = [pair for pair in read_pairs(data.pairs) if pair.source != pair.rewrites[Persona.PLAIN]]
    contrasts += [
        Contrast(p.source, p.rewrites[Persona.PLAIN], p.source)
        for p in rng.sample(pairs, min(len(pairs), data.pair_limit))
    ]
    held_out, training = (
        [c for c in contrasts if is_held_out(c.source, data.held_out) == side] for side in (True, False)
    )
    run = start_run(recipe, contrasts)
    model = Discriminator(recipe.discriminator)
    if recipe.start_from:
        storage.load_adapters(model, ModelFolder(recipe.start_from))

    def losses(batch: Sequence[Contrast]) -> Losses:
        logits = model([text for contrast in batch for text in (contrast.better, contrast.worse)])
        return {"loss": binary_cross_entropy_with_logits(logits, logits.new_tensor([1.0, 0.0] * len(batch)))}

    def batched(items: Sequence[Contrast]) -> list[list[Contrast]]:
        return batch_by_length(items, lambda contrast: len(contrast.better), recipe.schedule.batch_size, rng)

    fit(
        model,
        losses,
        [batch for _ in range(recipe.schedule.epochs) for batch in batched(training)],
        batched(held_out),
        run,
    )
    storage.save(model, ModelFolder(recipe.output))
    with run.accelerator.autocast():
        (recipe.output / "accuracy.json").write_text(json.dumps(_accuracies(model, held_out), indent=2))
