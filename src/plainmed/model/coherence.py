"""The narrative coherence loss, L_D in Eq. 9.

A score on decoded text gives the decoder no gradient, so the margin is taken on its own states.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity, relu
from transformers import AutoModelForNextSentencePrediction, AutoTokenizer


def coherence_loss(first: Tensor, adjacent: Tensor, shuffled: Tensor, weights: Tensor, margin: float) -> Tensor:
    """A sentence's mean state should be nearer the next sentence's than a shuffled one's, by the margin."""
    gap = cosine_similarity(first, adjacent) - cosine_similarity(first, shuffled)
    return (weights * relu(margin - gap)).mean()


class NextSentenceJudge:
    """BERT's next-sentence head. A shuffled sentence that could well follow is no true negative."""

    def __init__(self, name: str, device: torch.device) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForNextSentencePrediction.from_pretrained(name, attn_implementation="eager").to(device)

    @torch.no_grad()
    def does_not_follow(self, first: Sequence[str], second: Sequence[str]) -> Tensor:
        inputs = self.tokenizer(list(first), list(second), padding=True, truncation=True, return_tensors="pt")
        return self.model(**inputs.to(self.model.device)).logits.float().softmax(-1)[:, 1]
