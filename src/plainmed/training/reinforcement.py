"""The simplification controller: REINFORCE with a baseline (Eq. 4) and a KL penalty to the supervised model (Eq. 5)."""

import random
from collections.abc import Sequence
from itertools import accumulate, pairwise

import torch
from torch import Tensor
from torch.func import functional_call

from plainmed.corpus.splits import is_held_out
from plainmed.model import storage
from plainmed.model.backbones import merged_adapters
from plainmed.model.generation import decode
from plainmed.model.gensim import Gensim
from plainmed.runtime.folder import ModelFolder
from plainmed.runtime.persona import Persona
from plainmed.training.attempts import Task, task_of
from plainmed.training.loop import Losses, Run, batch_by_length, fit, start_run
from plainmed.training.pairs import read_pairs
from plainmed.training.recipe import ReinforcementRecipe
from plainmed.training.reward import Reward
from plainmed.training.sources import public_pairs
from plainmed.training.workers import spread

_IGNORED = -100


def policy_loss(logits: Tensor, supervised: Tensor, labels: Tensor, rewards: Tensor, beta: float) -> Losses:
    """`rewards` has a row for each source. A sample's baseline is the mean reward of the others in its row."""
    advantages = (rewards - (rewards.sum(1, keepdim=True) - rewards) / (rewards.shape[1] - 1)).flatten()
    ours, theirs, written = logits.float().log_softmax(-1), supervised.float().log_softmax(-1), labels != _IGNORED
    likelihood = (ours.gather(-1, labels.clamp(min=0)[..., None])[..., 0] * written).sum(1)
    divergence = ((ours.exp() * (ours - theirs)).sum(-1) * written).sum(1).mean()
    return {"loss": -(advantages * likelihood).mean() + beta * divergence, "KL": divergence}


def _gather_tasks(recipe: ReinforcementRecipe, rng: random.Random) -> list[Task]:
    pairs = read_pairs(recipe.data.sources, ("source",)) + public_pairs(recipe.data)
    pairs = rng.sample(pairs, min(len(pairs), recipe.data.limit))
    tries = [(pair, rng.random() < recipe.reinforcement.literal_share) for pair in pairs]
    return [task for task in spread(task_of, tries, recipe.schedule.workers) if task]


class PolicyLoss:
    """Takes the numbers of the batches still to come. The first few are sampled together, and wait their turn."""

    def __init__(self, model: Gensim, batches: list[list[Task]], recipe: ReinforcementRecipe, run: Run) -> None:
        self.model, self.batches, self.settings, self.run = model, batches, recipe.reinforcement, run
        self.reward = Reward(self.settings, run.accelerator.device, recipe.schedule.workers)
        tensors = storage.trained_tensors(model)
        self.supervised = {name: tensor.clone().to(run.accelerator.device) for name, tensor in tensors.items()}
        self.sampled: dict[int, tuple[list[list[int]], Losses]] = {}

    def _inputs(self, tasks: Sequence[Task]) -> tuple[Tensor, Tensor, Tensor]:
        return self.model.inputs([(task.prompt.text, frozenset({Persona.PLAIN})) for task in tasks])

    def _sample(self, numbers: range) -> None:
        tasks, settings = [task for number in numbers for task in self.batches[number]], self.settings
        inputs, seed = self._inputs(tasks), self.run.schedule.seed + numbers[0]
        with merged_adapters(self.model):
            rows, texts = decode(
                self.model, inputs, seed, settings.longest, settings.samples, top_k=0, temperature=settings.temperature
            )
        repeated = (task for task in tasks for _ in range(settings.samples))
        attempts = [task.attempt(text) for task, text in zip(repeated, texts, strict=True)]
        with torch.autocast(self.run.accelerator.device.type, enabled=False):
            parts = self.reward(attempts)
        ends = accumulate((len(self.batches[number]) * settings.samples for number in numbers), initial=0)
        for number, (start, end) in zip(numbers, pairwise(ends), strict=True):
            self.sampled[number] = rows[start:end], {name: part[start:end] for name, part in parts.items()}

    def __call__(self, upcoming: range) -> Losses:
        if (number := upcoming[0]) not in self.sampled:
            self._sample(upcoming[: self.settings.rollout])
        rows, parts = self.sampled.pop(number)
        inputs, labels = self._inputs(self.batches[number]), self.model.padded(rows, _IGNORED)
        with torch.no_grad():
            before = functional_call(self.model, self.supervised, (*inputs, labels)).logits
        rewards = parts["reward"].view(-1, self.settings.samples).to(labels.device)
        now, before = (logits / self.settings.temperature for logits in (self.model(*inputs, labels).logits, before))
        found = policy_loss(now, before, labels, rewards, self.settings.beta)
        return found | {name: part.mean() for name, part in parts.items()}


def train_reinforcement(recipe: ReinforcementRecipe) -> None:
    rng = random.Random(recipe.schedule.seed)
    tasks = _gather_tasks(recipe, rng)

    def batched(held_out: bool) -> list[list[Task]]:
        chosen = [task for task in tasks if is_held_out(task.pair.source, recipe.data.held_out) == held_out]
        return batch_by_length(chosen, lambda task: len(task.prompt.text), recipe.schedule.batch_size, rng)

    def turns(start: int, end: int) -> list[range]:
        return [range(number, end) for number in range(start, end)]

    training, validation = [batch for _ in range(recipe.schedule.epochs) for batch in batched(False)], batched(True)
    run = start_run(recipe, tasks)
    model = storage.load(ModelFolder(recipe.start_from))
    losses = PolicyLoss(model, training + validation, recipe, run)
    fit(model, losses, turns(0, len(training)), turns(len(training), len(losses.batches)), run, watched="reward")
    storage.save(model, ModelFolder(recipe.output))
