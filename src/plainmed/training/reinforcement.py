"""The simplification controller: REINFORCE with a baseline (Eq. 4) and a KL penalty to the supervised model (Eq. 5)."""

import random
import zlib
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.func import functional_call

from plainmed.corpus.splits import is_held_out
from plainmed.facts.verdict import Passage
from plainmed.model import storage
from plainmed.model.generation import decode
from plainmed.runtime.folder import ModelFolder
from plainmed.simplify.jobs import Job
from plainmed.text.glossary import Glossary
from plainmed.training.loop import Losses, batch_by_length, fit, start_run
from plainmed.training.pairs import read_records
from plainmed.training.recipe import ReinforcementRecipe
from plainmed.training.reward import Attempt, Reward

Task = tuple[Job, str | None]  # with its reference, if it has one
_IGNORED = -100


def policy_loss(logits: Tensor, supervised: Tensor, labels: Tensor, rewards: Tensor, beta: float) -> Losses:
    """`rewards` has a row for each source. A sample's baseline is the mean reward of the others in its row."""
    advantages = (rewards - (rewards.sum(1, keepdim=True) - rewards) / (rewards.shape[1] - 1)).flatten()
    ours, theirs, written = logits.float().log_softmax(-1), supervised.float().log_softmax(-1), labels != _IGNORED
    likelihood = (ours.gather(-1, labels.clamp(min=0)[..., None])[..., 0] * written).sum(1)
    divergence = ((ours.exp() * (ours - theirs)).sum(-1) * written).sum(1).mean()
    return {"loss": -(advantages * likelihood).mean() + beta * divergence, "KL": divergence}


def train_reinforcement(recipe: ReinforcementRecipe) -> None:
    settings, rng, glossary = recipe.reinforcement, random.Random(recipe.schedule.seed), Glossary()
    records = list(read_records(recipe.data.sources, ("source",)))
    records = rng.sample(records, min(len(records), recipe.data.limit))
    tasks = [(Job(r["source"], (r.get("context", ""),), glossary), r.get("plain")) for r in records]
    run = start_run(recipe, records)
    model, reward = storage.load(ModelFolder(recipe.start_from)), Reward(settings)
    supervised = {
        name: tensor.clone().to(run.accelerator.device) for name, tensor in storage.trained_tensors(model).items()
    }

    def losses(batch: Sequence[Task]) -> Losses:
        repeated = [task for task in batch for _ in range(settings.samples)]
        inputs = model.inputs([(job.prompt.text, job.personas) for job, _ in repeated])
        seed = zlib.crc32(f"{recipe.schedule.seed} {batch[0][0].source}".encode())  # so a resumed run draws the same
        rows, texts = decode(model, inputs, seed, top_k=0)
        attempts = [
            Attempt(Passage(job.source, job.prompt.restore(text or "") or "", job.context), reference)
            for (job, reference), text in zip(repeated, texts, strict=True)
        ]
        with torch.autocast(run.accelerator.device.type, enabled=False):
            parts = reward(attempts)
        labels = model.padded(rows, _IGNORED)
        with torch.no_grad():
            before = functional_call(model, supervised, (*inputs, labels)).logits
        rewards = parts["reward"].view(len(batch), -1).to(labels.device)
        found = policy_loss(model(*inputs, labels).logits, before, labels, rewards, settings.beta)
        return found | {name: part.mean() for name, part in parts.items()}

    def batched(held_out: bool) -> list[list[Task]]:
        chosen = [
            task
            for task in tasks
            if task[0].needs_model and is_held_out(task[0].source, recipe.data.held_out) == held_out
        ]
        return batch_by_length(chosen, lambda task: len(task[0].prompt.text), recipe.schedule.batch_size, rng)

    batches = [batch for _ in range(recipe.schedule.epochs) for batch in batched(False)]
    fit(model, losses, batches, batched(True), run, watched="reward")
    storage.save(model, ModelFolder(recipe.output))
