"""Candidates straight from PyTorch: for training, and for a model that cannot be exported."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput

from plainmed.model.gensim import Gensim
from plainmed.runtime.generator import MAX_INPUT_TOKENS, Request


@torch.no_grad()
def decode(
    model: Gensim,
    inputs: tuple[Tensor, Tensor, Tensor],
    seed: int | None,
    longest: int,
    copies: int = 1,
    **sampling: float,
) -> tuple[list[list[int]], list[str | None]]:
    """`copies` rows of tokens for each input, and each one's text if it came to an end. Greedy without a seed."""
    states, mask, personas = (part.repeat_interleave(copies, 0) for part in (model.encode(*inputs[:2]), *inputs[1:]))
    with torch.random.fork_rng(), model.speaking_as(personas):
        torch.manual_seed(seed or 0)
        outputs = model.backbone.generate(
            encoder_outputs=BaseModelOutput(states),
            attention_mask=mask,
            max_new_tokens=longest,
            num_beams=1,
            no_repeat_ngram_size=0,
            forced_eos_token_id=None,
            **({"do_sample": False} if seed is None else {"do_sample": True, **sampling}),
        )
    end = model.tokenizer.eos_token_id
    rows = [row[: row.index(end) + 1] if end in row else row for row in outputs[:, 1:].tolist()]
    return rows, [model.tokenizer.decode(row, skip_special_tokens=True) if row[-1] == end else None for row in rows]


@dataclass(frozen=True)
class TorchGenerator:
    model: Gensim
    batch_size: int = 16

    def generate(self, requests: Sequence[Request]) -> list[str | None]:
        tokenizer, texts = self.model.tokenizer, dict[Request, str | None]()
        ids = {request: tokenizer.encode(request.prompt.text) for request in requests}
        usable = [r for r, row in ids.items() if len(row) <= MAX_INPUT_TOKENS and tokenizer.unk_token_id not in row]
        for attempt in sorted({request.attempt for request in usable}):
            waiting = sorted((r for r in usable if r.attempt == attempt), key=lambda request: len(ids[request]))
            for start in range(0, len(waiting), self.batch_size):
                batch = waiting[start : start + self.batch_size]
                inputs = self.model.inputs([(request.prompt.text, request.personas) for request in batch])
                found = decode(self.model, inputs, attempt or None, 2 * inputs[0].shape[1] + 40, top_k=4)[1]
                for request, text in zip(batch, found, strict=True):
                    texts[request] = text and request.prompt.restore(text)
        return [texts.get(request) for request in requests]
