"""GENSIM as two pure functions, for export: encode once, then decode a few positions at a time.

Both call the model's own layers. Only the cache is replaced, by fixed buffers that the caller owns.
"""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from transformers import EncoderDecoderCache

from plainmed.model.backbones import closing_norm, layers_of
from plainmed.model.gensim import Gensim

_MASKED = -1e9


class _BufferCache:
    def __init__(self, buffers: Sequence[Tensor], positions: Tensor) -> None:
        self.buffers = list(buffers)
        rows, heads = (torch.arange(size) for size in buffers[0].shape[:2])
        self.where = (rows[:, None, None], heads[None, :, None], positions[:, None, :])

    def update(self, keys: Tensor, values: Tensor, layer: int, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        for index, states in enumerate((keys, values), 2 * layer):
            self.buffers[index] = self.buffers[index].index_put(self.where, states)
        return self.buffers[2 * layer], self.buffers[2 * layer + 1]


class _StepCache(EncoderDecoderCache):
    def __init__(self, past: Sequence[Tensor], memory: Sequence[Tensor], positions: Tensor) -> None:
        layers = [
            SimpleNamespace(keys=k.transpose(2, 3), values=v) for k, v in zip(memory[::2], memory[1::2], strict=True)
        ]
        self.self_attention_cache: Any = _BufferCache(past, positions)
        self.cross_attention_cache: Any = SimpleNamespace(layers=layers)
        self.is_updated = dict.fromkeys(range(len(layers)), True)

    def get_seq_length(self, layer_idx: int = 0) -> int:
        return 0


def _is_t5(model: Gensim) -> bool:
    return hasattr(model.backbone.get_decoder(), "block")


class EncodeOnce(nn.Module):
    """Gives each decoder layer's keys (transposed) and values for the input."""

    def __init__(self, model: Gensim) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: Tensor, mask: Tensor) -> list[Tensor]:
        states = self.model.encode(ids, mask)
        shape = (*ids.shape, self.model.backbone.config.num_attention_heads, -1)
        memory = []
        layer: Any
        for layer in layers_of(self.model.backbone.get_decoder()):
            if _is_t5(self.model):
                key, value = layer.layer[1].EncDecAttention.k, layer.layer[1].EncDecAttention.v
            else:
                key, value = layer.encoder_attn.k_proj, layer.encoder_attn.v_proj
            memory += [key(states).view(shape).permute(0, 2, 3, 1), value(states).view(shape).transpose(1, 2)]
        return memory


class DecodeStep(nn.Module):
    """Scores the plain vocabulary, then each row's own tokens, after each of the given positions."""

    def __init__(self, model: Gensim, vocabulary: Sequence[int]) -> None:
        super().__init__()
        self.model = model
        self.plain = nn.Parameter(model.backbone.lm_head.weight.detach()[list(vocabulary)])

    def forward(
        self,
        ids: Tensor,
        positions: Tensor,
        own: Tensor,
        personas: Tensor,
        mask: Tensor,
        memory: list[Tensor],
        past: list[Tensor],
    ) -> list[Tensor]:
        backbone = self.model.backbone
        decoder, cache = backbone.get_decoder(), _StepCache(past, memory, positions)
        distance = torch.arange(past[0].shape[2]) - positions[..., None]
        causal = torch.where(distance > 0, _MASKED, 0.0)[:, None]
        padding = torch.where(mask > 0, 0.0, _MASKED)[:, None, None]
        states = decoder.embed_tokens(ids)
        with self.model.speaking_as(personas):
            if _is_t5(self.model):
                first = decoder.block[0].layer[0].SelfAttention
                limits = (first.relative_attention_num_buckets, first.relative_attention_max_distance)
                buckets = first._relative_position_bucket(distance, False, *limits)
                bias = first.relative_attention_bias(buckets).permute(0, 3, 1, 2) + causal
                for block in decoder.block:
                    states = block(states, None, bias, states, None, padding, cache=cache)[0]
            else:
                places = decoder.embed_positions.weight[positions + decoder.embed_positions.offset]
                states = decoder.layernorm_embedding(states + places)
                for layer in decoder.layers:
                    states = layer(states, causal, states, padding, cache=cache)
        states = closing_norm(decoder)(states)
        if getattr(backbone.config, "scale_decoder_outputs", False):
            states = states * backbone.config.d_model**-0.5
        own_scores = states @ nn.functional.embedding(own, backbone.lm_head.weight).transpose(1, 2)
        return [torch.cat([states @ self.plain.T, own_scores], -1), *cache.self_attention_cache.buffers]
