"""The domain-aware encoder, which runs beside the backbone's own (the preference encoder)."""

from copy import deepcopy
from typing import Any

from torch import Tensor, nn

from plainmed.model.backbones import closing_norm, layers_of


class BranchEncoder(nn.Module):
    """A copy of an encoder's upper layers, fed by the same lower layers."""

    def __init__(self, encoder: nn.Module, shared_layers: int) -> None:
        super().__init__()
        self.shared_layers = shared_layers
        self.layers = deepcopy(layers_of(encoder)[shared_layers:])
        self.norm = deepcopy(closing_norm(encoder))

    def forward(self, encoder: nn.Module, embeddings: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Both streams' states: this one's, then the encoder's."""
        calls: list[tuple[Any, Any]] = []
        # Replaying the encoder's own calls keeps masks and position biases right for any family.
        hooks = [
            layer.register_forward_pre_hook(lambda _, args, kwargs: calls.append((args, kwargs)), with_kwargs=True)
            for layer in layers_of(encoder)[self.shared_layers :]
        ]
        try:
            preference = encoder(inputs_embeds=embeddings, attention_mask=mask).last_hidden_state
        finally:
            for hook in hooks:
                hook.remove()
        states = calls[0][0][0]
        for layer, (args, kwargs) in zip(self.layers, calls, strict=True):
            output = layer(states, *args[1:], **kwargs)
            states = output[0] if isinstance(output, tuple) else output
        return self.norm(states), preference
