"""The factual discriminator: an entailment model with adapters, read as one score."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from plainmed.errors import InputError
from plainmed.model.backbones import add_adapters, layers_of
from plainmed.model.config import VerifierConfig
from plainmed.model.distances import use_near_distances
from plainmed.runtime.verifier import MAX_TOKENS


class FactVerifier(nn.Module):
    def __init__(self, config: VerifierConfig) -> None:
        super().__init__()
        self.config = config
        self.tokenizer: Any = AutoTokenizer.from_pretrained(config.backbone, revision=config.revision)
        self.backbone: Any = AutoModelForSequenceClassification.from_pretrained(
            config.backbone,
            revision=config.revision,
            dtype=torch.float32,  # adapters overflow in a stored fp16
        )
        labels = {name.lower(): int(number) for number, name in self.backbone.config.id2label.items()}
        if "entailment" not in labels:
            raise InputError(f"A verifier starts from an entailment model, and {config.backbone} has no such label.")
        self.entailment = labels.pop("entailment")
        self.others = sorted(labels.values())
        use_near_distances(self.backbone)
        add_adapters(self, layers_of(self.backbone.base_model), config.rank)
        self.head = nn.Linear(1, 1)
        nn.init.constant_(self.head.weight, 0.5)  # the published model is far too sure of itself on our task
        nn.init.zeros_(self.head.bias)

    def read(self, texts: Sequence[tuple[str, str]]) -> Tensor:
        """The score of each source and rewrite, as `verifier_input` writes them."""
        premises, hypotheses = map(list, zip(*texts, strict=True))
        inputs = self.tokenizer(premises, hypotheses, padding=True, truncation=True, max_length=MAX_TOKENS)
        return self(
            *(torch.tensor(inputs[key], device=self.backbone.device) for key in ("input_ids", "attention_mask"))
        )

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """The log-odds that a fact changed."""
        logits = self.backbone(input_ids=ids, attention_mask=mask).logits.float()
        odds = logits[:, self.others].logsumexp(-1) - logits[:, self.entailment]
        return odds * self.head.weight[0, 0] + self.head.bias[0]
