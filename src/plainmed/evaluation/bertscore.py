"""BERTScore (Zhang et al. 2020; Eq. 12): greedy matching of contextual token states. Needs the train extra."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from transformers import AutoModel, AutoTokenizer

MODEL, LAYER = "FacebookAI/roberta-large", 17


class BertScorer:
    def __init__(self, model: str = MODEL, layer: int = LAYER) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(model, add_prefix_space=True)
        self._model = AutoModel.from_pretrained(model, num_hidden_layers=layer).eval()
        self._states = lru_cache(maxsize=2048)(self._encode)

    @torch.no_grad()
    def _encode(self, text: str) -> torch.Tensor:
        inputs = self._tokenizer(text.strip(), truncation=True, max_length=512, return_tensors="pt")
        return torch.nn.functional.normalize(self._model(**inputs).last_hidden_state[0], dim=-1)

    def f1(self, output: str, references: Sequence[str]) -> float:
        """Against the best reference. The start and end tokens may be matched, but are not scored."""
        best = 0.0
        for reference in references if output.strip() else ():
            similarity = self._states(output) @ self._states(reference).T
            precision, recall = similarity.amax(1)[1:-1].mean(), similarity.amax(0)[1:-1].mean()
            best = max(best, float(2 * precision * recall / (precision + recall)))
        return best
