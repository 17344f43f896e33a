"""The training loop: seeded, with progress and loss curves, and resumable after a kill."""

import hashlib
import json
import random
import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

import torch
from accelerate import Accelerator
from accelerate.utils import set_seed
from peft.helpers import disable_input_dtype_casting
from torch import Tensor, nn
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from plainmed.errors import InputError
from plainmed.model.storage import trained_tensors
from plainmed.training.curves import plot_history
from plainmed.training.recipe import AnyRecipe, Schedule

T = TypeVar("T")
Losses = dict[str, Tensor]  # "loss" is trained on; all are plotted
_BATCHES_SORTED_TOGETHER = 200
_VALIDATIONS = 6


class Run(NamedTuple):
    schedule: Schedule
    accelerator: Accelerator
    output: Path
    fingerprint: str  # ties a checkpoint to its recipe and data


def start_run(recipe: AnyRecipe, data: object) -> Run:
    """Seeds everything, so call it before building the model."""
    set_seed(recipe.schedule.seed)
    fingerprint = hashlib.sha256(repr((recipe, data)).encode()).hexdigest()
    return Run(recipe.schedule, Accelerator(mixed_precision=recipe.schedule.precision), recipe.output, fingerprint)


def batch_by_length(items: Sequence[T], length: Callable[[T], Any], size: int, rng: random.Random) -> list[list[T]]:
    """Shuffled batches whose items are about as long as each other."""
    shuffled = rng.sample(list(items), len(items))
    batches = []
    for start in range(0, len(shuffled), size * _BATCHES_SORTED_TOGETHER):
        pool = sorted(shuffled[start : start + size * _BATCHES_SORTED_TOGETHER], key=length)
        batches += [pool[index : index + size] for index in range(0, len(pool), size)]
    return rng.sample(batches, len(batches))


def _optimizer(model: nn.Module, schedule: Schedule, resting: Collection[str]) -> torch.optim.Optimizer:
    groups: dict[float, list[Tensor]] = {}
    for name, tensor in model.named_parameters():
        if tensor.requires_grad and name not in resting:
            is_adapter = "lora_" in name or "persona" in name
            groups.setdefault(schedule.learning_rate if is_adapter else schedule.dense_learning_rate, []).append(tensor)
    return torch.optim.AdamW([{"params": params, "lr": rate} for rate, params in groups.items()], fused=True)


def fit(
    model: nn.Module,
    losses: Callable[[T], Losses],
    batches: Sequence[T],
    validation: Sequence[T],
    run: Run,
    resting: Collection[str] = (),
    watched: str = "loss",
) -> None:
    """Trains on the batches in order, leaving the resting parameters as they are. Validation reports `watched`."""
    schedule, accelerator, output, fingerprint = run
    if not batches:
        raise InputError("The recipe's data holds nothing to train on.")
    if schedule.precision == "bf16":  # or autocast converts every frozen matrix again at every step
        for module in model.modules():
            if isinstance(module, nn.Linear) and not module.weight.requires_grad:
                module.weight = nn.Parameter(module.weight.bfloat16(), requires_grad=False)
    model.to(accelerator.device)
    optimizer = accelerator.prepare(_optimizer(model, schedule, resting))
    scheduler = get_linear_schedule_with_warmup(optimizer, min(40, len(batches) // 10), len(batches))
    output.mkdir(parents=True, exist_ok=True)
    checkpoint = output / "checkpoint.pt"
    history: list[dict[str, float]] = []
    if checkpoint.exists():
        state: dict[str, Any] = torch.load(checkpoint, map_location=accelerator.device)
        if state["fingerprint"] != fingerprint:
            raise InputError(f"{checkpoint} belongs to another recipe or other data. Choose another output folder.")
        model.load_state_dict(state["model"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        scheduler.load_state_dict(state["scheduler"])
        history = state["history"]

    def compute(batch: T) -> Losses:
        with accelerator.autocast(), disable_input_dtype_casting(model):
            return losses(batch)

    def validate() -> float:
        model.eval()
        with torch.no_grad():
            mean = fmean(compute(batch)[watched].item() for batch in validation)
        model.train(schedule.dropout)
        return mean

    model.train(schedule.dropout)
    total = len(batches)
    progress = tqdm(range(len(history) + 1, total + 1), initial=len(history), total=total, unit="step", file=sys.stderr)
    for step in progress:
        torch.manual_seed(schedule.seed + step)  # so a resumed run drops the same units
        parts = compute(batches[step - 1])
        accelerator.backward(parts["loss"])
        accelerator.clip_grad_norm_([tensor for group in optimizer.param_groups for tensor in group["params"]], 1.0)
        optimizer.step()
        scheduler.step()
        model.zero_grad()
        history.append({"step": step} | {name: value.item() for name, value in parts.items()})
        progress.set_postfix(loss=f"{history[-1]['loss']:.3f}", refresh=False)
        if validation and (total - step) % max(1, total // _VALIDATIONS) == 0 and step > total // (2 * _VALIDATIONS):
            history[-1]["validation"] = validate()
        if step % schedule.checkpoint_steps == 0 or step == total:
            state = {"fingerprint": fingerprint, "history": history, "model": trained_tensors(model)}
            state |= {"optimizer": optimizer.state_dict(), "scheduler": scheduler.state_dict()}
            torch.save(state, partial := checkpoint.with_suffix(".partial"))
            partial.replace(checkpoint)
            (output / "losses.json").write_text(json.dumps(history))
            plot_history(history, output / "losses.png")
    model.eval()
