"""Candidates straight from PyTorch, for a model that cannot be exported and as the runtime's reference."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from transformers.modeling_outputs import BaseModelOutput

from plainmed.model.gensim import Gensim
from plainmed.runtime.generator import MAX_INPUT_TOKENS, Request


@dataclass(frozen=True)
class TorchGenerator:
    model: Gensim
    batch_size: int = 16

    @torch.no_grad()
    def _batch(self, requests: Sequence[Request]) -> list[str | None]:
        model, attempt = self.model, requests[0].attempt
        ids, mask, personas = model.inputs([(request.prompt.text, request.personas) for request in requests])
        with torch.random.fork_rng(), model.speaking_as(personas):
            torch.manual_seed(attempt)
            outputs = model.backbone.generate(
                encoder_outputs=BaseModelOutput(model.encode(ids, mask)),
                attention_mask=mask,
                max_new_tokens=2 * ids.shape[1] + 40,
                num_beams=1,
                no_repeat_ngram_size=0,
                forced_eos_token_id=None,
                **({"do_sample": True, "top_k": 4} if attempt else {"do_sample": False}),
            )
        texts = model.tokenizer.batch_decode(outputs, skip_special_tokens=True)
        ended = (outputs[:, 1:] == model.tokenizer.eos_token_id).any(1).tolist()
        return [r.prompt.restore(text) if whole else None for r, text, whole in zip(requests, texts, ended, strict=True)]

    def generate(self, requests: Sequence[Request]) -> list[str | None]:
        tokenizer, texts = self.model.tokenizer, dict[Request, str | None]()
        ids = {request: tokenizer.encode(request.prompt.text) for request in requests}
        usable = [r for r, row in ids.items() if len(row) <= MAX_INPUT_TOKENS and tokenizer.unk_token_id not in row]
        for attempt in sorted({request.attempt for request in usable}):
            waiting = sorted((r for r in usable if r.attempt == attempt), key=lambda request: len(ids[request]))
            for start in range(0, len(waiting), self.batch_size):
                batch = waiting[start : start + self.batch_size]
                texts |= dict(zip(batch, self._batch(batch), strict=True))
        return [texts.get(request) for request in requests]
