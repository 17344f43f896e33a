"""The preference discriminator (Eq. 6): how well a text suits an older reader, from 0 to 1."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from plainmed.model.backbones import add_adapters, layers_of
from plainmed.model.config import DiscriminatorConfig

_LONGEST = 256


class Discriminator(nn.Module):
    def __init__(self, config: DiscriminatorConfig) -> None:
        super().__init__()
        self.config = config
        self.tokenizer: Any = AutoTokenizer.from_pretrained(config.backbone, revision=config.revision)
        self.backbone: Any = AutoModel.from_pretrained(config.backbone, revision=config.revision)
        add_adapters(self, layers_of(self.backbone), config.rank)
        self.head = nn.Linear(self.backbone.config.hidden_size, 1)

    def forward(self, texts: Sequence[str]) -> Tensor:
        """Logits, whose sigmoid is the score."""
        inputs = self.tokenizer(list(texts), padding=True, truncation=True, max_length=_LONGEST, return_tensors="pt")
        mask = inputs.to(self.backbone.device).attention_mask[..., None]
        return self.head((self.backbone(**inputs).last_hidden_state * mask).sum(1) / mask.sum(1))[:, 0].float()
