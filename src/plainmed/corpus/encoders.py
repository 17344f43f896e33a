"""The pretrained models of the audit and the aligner. They need the train extra."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from plainmed.errors import ModelError

_BATCH, _LONGEST = 64, 256


def load_pretrained(name: str, model_class: Any = AutoModel) -> tuple[Any, Any]:
    logging.set_verbosity_error()
    try:
        return AutoTokenizer.from_pretrained(name), model_class.from_pretrained(name).eval()
    except Exception as error:  # the hub, its HTTP client and transformers each fail in their own ways
        raise ModelError(f"Cannot load {name} ({type(error).__name__}).") from error


@torch.no_grad()
def _run(
    tokenizer: Any, model: Any, texts: Sequence[str], read: Callable[[Any, torch.Tensor], torch.Tensor]
) -> np.ndarray:
    order, parts = sorted(range(len(texts)), key=lambda index: len(texts[index])), []
    for start in range(0, len(order), _BATCH):
        batch = [texts[index] for index in order[start : start + _BATCH]]
        inputs = tokenizer(batch, padding=True, truncation=True, max_length=_LONGEST, return_tensors="pt")
        parts.append(read(model(**inputs), inputs.attention_mask))
    return torch.cat(parts).numpy()[np.argsort(order)]


class SentenceEncoder:
    """Sentence-BERT: the mean of the token states, at length 1."""

    def __init__(self, name: str) -> None:
        self._loaded = load_pretrained(name)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        def pooled(output: Any, mask: torch.Tensor) -> torch.Tensor:
            return torch.nn.functional.normalize((output.last_hidden_state * mask[..., None]).sum(1))

        return _run(*self._loaded, texts, pooled)


class Acceptability:
    """A CoLA classifier, whose label 1 is "acceptable"."""

    def __init__(self, name: str) -> None:
        self._loaded = load_pretrained(name, AutoModelForSequenceClassification)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        return _run(*self._loaded, texts, lambda output, _: output.logits.argmax(-1) == 1)
