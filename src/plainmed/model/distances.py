"""DeBERTa's attention to distances, over only those that occur in the text.

The library scores all 512 distances for every token, and copies their table for every row of a batch.
"""

from typing import Any

import torch
from torch import Tensor, nn
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention


class _NearAttention(DisentangledSelfAttention):
    def disentangled_attention_bias(
        self, query_layer: Tensor, key_layer: Tensor, relative_pos: Tensor, rel_embeddings: Tensor, scale_factor: int
    ) -> Any:
        (_, length, size), heads, span = query_layer.shape, self.num_attention_heads, self.pos_ebd_size
        near = (torch.arange(-length, length, device=query_layer.device) + span).clamp(0, 2 * span - 1)

        def scores(states: Tensor, projection: nn.Module, distances: Tensor) -> Tensor:
            table = projection(rel_embeddings[: 2 * span]).view(-1, heads, size).transpose(0, 1)
            found = states.view(-1, heads, length, size) @ table.index_select(1, near).transpose(1, 2)
            return found.flatten(0, 1).gather(-1, (distances + length).expand(states.shape[0], length, length))

        to_place = scores(query_layer, self.key_proj, relative_pos)
        from_place = scores(key_layer, self.query_proj, -relative_pos)
        return (to_place + from_place.transpose(1, 2)) * (size * scale_factor) ** -0.5


def use_near_distances(model: nn.Module) -> None:
    """The result is the same. Other kinds of attention are left as they are."""
    for module in model.modules():
        if type(module) is DisentangledSelfAttention and module.share_att_key and len(module.pos_att_type) == 2:
            module.__class__ = _NearAttention
