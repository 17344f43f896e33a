"""The four-part reward (Eq. 3)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from plainmed.corpus.encoders import SentenceEncoder
from plainmed.evaluation import sari
from plainmed.facts.verdict import Judge, Passage, Strictness
from plainmed.model import storage
from plainmed.runtime.folder import ModelFolder
from plainmed.simplify.simplifier import shipped_verifier
from plainmed.text.glossary import Glossary
from plainmed.text.readability import count
from plainmed.training.recipe import Reinforcement

_TARGET_GRADE = 6
_GRADES_THAT_COUNT = 2  # without a cap, the policy wins by writing stubs


class Attempt(NamedTuple):
    passage: Passage  # its rewrite is empty if the model gave no whole one
    reference: str | None


def readability_reward(text: str) -> float:
    return min(max(0.0, _TARGET_GRADE - count(text).grade), _GRADES_THAT_COUNT) / _GRADES_THAT_COUNT


def _sari_reward(attempt: Attempt) -> float:
    if attempt.reference is None:
        return 0.0
    return float(
        sari.pooled_scores(np.array(sari.pooled_statistics(*attempt.passage[:2], [attempt.reference]))).mean() / 100
    )


class Reward:
    def __init__(self, settings: Reinforcement) -> None:
        self.settings = settings
        self.judge = Judge(Glossary(), shipped_verifier())
        self.encode = SentenceEncoder(settings.cosine_model) if settings.cosine_model else None
        self.discriminator = (
            storage.load_discriminator(ModelFolder(settings.discriminator)) if settings.discriminator else None
        )

    def _faithfulness(self, passages: Sequence[Passage]) -> list[float]:
        if self.encode is None:
            return [float(not findings) for findings in self.judge.judge(passages, Strictness.GATE)]
        vectors = self.encode([text for passage in passages for text in passage[:2]])
        return [float(ours @ theirs) for ours, theirs in zip(vectors[::2], vectors[1::2], strict=True)]

    @torch.no_grad()
    def __call__(self, attempts: Sequence[Attempt]) -> dict[str, torch.Tensor]:
        """Each part from 0 to 1, and their weighted sum as "reward"."""
        texts = [attempt.passage.rewrite for attempt in attempts]
        parts = {
            "sari": torch.tensor([_sari_reward(attempt) for attempt in attempts]),
            "readability": torch.tensor([readability_reward(text) for text in texts]),
            "faithfulness": torch.tensor(self._faithfulness([attempt.passage for attempt in attempts])),
            "preference": self.discriminator(texts).sigmoid() if self.discriminator else torch.zeros(len(texts)),
        }
        parts = {name: part * torch.tensor([bool(text) for text in texts]) for name, part in parts.items()}
        weighted = {name: getattr(self.settings.weights, name) * part for name, part in parts.items()}
        # A rewrite that fails the check earns nothing for its style, so it never outscores one that passes.
        counted = parts["faithfulness"] if self.encode is None else 1.0
        return parts | {"reward": counted * torch.stack(list(weighted.values())).sum(0)}
