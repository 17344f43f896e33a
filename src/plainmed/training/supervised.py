"""Supervised training of GENSIM: cross-entropy plus the coherence loss (Eq. 9)."""

import random
import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import torch
from rapidfuzz.distance import Indel
from torch import Tensor
from torch.nn.functional import cross_entropy, smooth_l1_loss

from plainmed.corpus.splits import is_held_out
from plainmed.model import storage
from plainmed.model.coherence import NextSentenceJudge, coherence_loss
from plainmed.model.gensim import Gensim, part_of
from plainmed.runtime.folder import ModelFolder
from plainmed.training.examples import Example, make_examples
from plainmed.training.loop import Losses, batch_by_length, fit, start_run
from plainmed.training.pairs import Pair
from plainmed.training.recipe import Recipe
from plainmed.training.sources import gather_pairs
from plainmed.training.workers import spread

_IGNORED = -100
# Of grade, word frequency and depth, to put them on one scale.
_TYPICAL, _SPREAD = torch.tensor([10.0, 4.5, 2.5]), torch.tensor([5.0, 0.7, 1.2])


class _Sentence(NamedTuple):
    text: str
    row: int
    tokens: slice


class SupervisedLoss:
    def __init__(self, model: Gensim, recipe: Recipe, device: torch.device) -> None:
        self.model, self.coherence, self.device = model, recipe.coherence, device
        self.gate_weight, self.edit_weight = recipe.gate_predictors, recipe.edit_weight
        self.judge = NextSentenceJudge(self.coherence.judge, device) if self.coherence.weight else None

    def _edits(self, batch: Sequence[Example], targets: list[list[int]]) -> Tensor:
        """1 for each token that is new, or that follows a deletion."""
        sources = self.model.tokenizer([example.source for example in batch])["input_ids"]
        edits = [{edit.dest_pos for edit in Indel.editops(*pair)} for pair in zip(sources, targets, strict=True)]
        rows = [[place in found for place in range(len(row))] for found, row in zip(edits, targets, strict=True)]
        return self.model.padded(rows, 0).float()

    def __call__(self, batch: Sequence[Example]) -> Losses:
        model = self.model
        targets = model.tokenizer([example.target for example in batch], return_offsets_mapping=True)
        labels = model.padded(targets["input_ids"], _IGNORED)
        logits, states, complexity = model(*model.inputs([(e.prompt, e.personas) for e in batch]), labels)
        entropies = cross_entropy(logits.flatten(0, 1), labels.flatten(), ignore_index=_IGNORED, reduction="none")
        weights = (labels != _IGNORED).float()
        if self.edit_weight != 1:
            weights += (self.edit_weight - 1) * self._edits(batch, targets["input_ids"])
        losses = {"loss": (entropies * weights.flatten()).sum() / weights.sum()}
        if (coherence := self._coherence(batch, targets["offset_mapping"], states.float())) is not None:
            losses |= {"loss": losses["loss"] + self.coherence.weight * coherence, "coherence": coherence}
        if complexity is not None and self.gate_weight:
            measured = (torch.tensor([example.complexity for example in batch]) - _TYPICAL) / _SPREAD
            error = smooth_l1_loss(complexity.float(), measured.to(self.device))
            losses |= {"loss": losses["loss"] + self.gate_weight * error, "gate predictors": error}
        return losses

    def _coherence(
        self, batch: Sequence[Example], offsets: list[list[tuple[int, int]]], states: Tensor
    ) -> Tensor | None:
        if self.judge is None:
            return None
        sentences = []
        for row, example in enumerate(batch):
            for match in re.finditer(r"\S.*?(?:[.?!](?= )|$)", example.target):
                inside = [index for index, (_, end) in enumerate(offsets[row]) if match.start() < end <= match.end()]
                sentences.append(_Sentence(match[0], row, slice(inside[0], inside[-1] + 1)))
        adjacent = [(first, second) for first, second in pairwise(sentences) if first.row == second.row]
        if not adjacent or len(batch) < 2:
            return None
        rng = random.Random(batch[0].target)  # seeded by the batch, so a resumed run draws the same
        firsts, seconds = zip(*rng.sample(adjacent, min(len(adjacent), self.coherence.triples)), strict=True)
        shuffled = [rng.choice([other for other in sentences if other.row != first.row]) for first in firsts]
        weights = self.judge.does_not_follow([s.text for s in firsts], [s.text for s in shuffled])
        means = [torch.stack([states[s.row, s.tokens].mean(0) for s in group]) for group in (firsts, seconds, shuffled)]
        return coherence_loss(means[0], means[1], means[2], weights, self.coherence.margin)


def _batches(pairs: Sequence[Pair], recipe: Recipe, epochs: int, rng: random.Random) -> list[list[Example]]:
    schedule, batches = recipe.schedule, []
    made = spread(partial(make_examples, data=recipe.data, epochs=epochs, seed=schedule.seed), pairs, schedule.workers)
    for epoch in zip(*made, strict=True):
        examples = [example for example in epoch if example]
        batches += batch_by_length(examples, lambda e: (len(e.target) // 16, len(e.prompt)), schedule.batch_size, rng)
    return batches


def train_supervised(recipe: Recipe) -> Gensim:
    rng = random.Random(recipe.schedule.seed)
    pairs = gather_pairs(recipe.data, rng)
    held_out = [pair for pair in pairs if is_held_out(pair.source, recipe.data.held_out)]
    training = [pair for pair in pairs if not is_held_out(pair.source, recipe.data.held_out)]
    validation = _batches(held_out, recipe, 1, rng)
    batches = _batches(training, recipe, recipe.schedule.epochs, rng)
    run = start_run(recipe, pairs)
    model = Gensim(recipe.model)
    if recipe.start_from:
        storage.load_adapters(model, ModelFolder(recipe.start_from))
    losses = SupervisedLoss(model, recipe, run.accelerator.device)
    resting = {name for name in storage.trained_tensors(model) if part_of(name) not in recipe.trains}
    fit(model, losses, batches, validation, run, resting)
    storage.save(model, ModelFolder(recipe.output))
    return model
