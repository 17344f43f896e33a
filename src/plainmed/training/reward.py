"""The four-part reward (Eq. 3)."""

import math
from collections.abc import Sequence
from functools import cached_property, partial

import torch

from plainmed.corpus.encoders import SentenceEncoder
from plainmed.facts.verdict import Strictness, Verifier, risks
from plainmed.model import storage
from plainmed.runtime.folder import VERIFIER, ModelFolder
from plainmed.training.attempts import Attempt, Marks, mark
from plainmed.training.judging import verifier_on
from plainmed.training.recipe import Reinforcement
from plainmed.training.workers import spread


class Reward:
    def __init__(self, settings: Reinforcement, device: torch.device, workers: int = 1) -> None:
        self.settings, self.device, self.workers = settings, device, workers
        self.encode = SentenceEncoder(settings.cosine_model) if settings.cosine_model else None
        self.discriminator = None
        if settings.discriminator:
            self.discriminator = storage.load_discriminator(ModelFolder(settings.discriminator)).to(device)

    @cached_property
    def verifier(self) -> Verifier:
        return verifier_on(self.device, ModelFolder(self.settings.verifier) if self.settings.verifier else VERIFIER)

    def _faithfulness(self, attempts: Sequence[Attempt], marks: Sequence[Marks]) -> torch.Tensor:
        """1 for a pass. A failure earns less than half, and less the surer it is, so that near misses teach too."""
        if self.encode:
            vectors = torch.tensor(self.encode([text for a in attempts for text in (a.source, a.rewrite)]))
            return (vectors[::2] * vectors[1::2]).sum(1)
        found = iter(risks([m.case for m in marks if m.case], self.verifier))
        known = [math.inf if m.case is None or (risk := next(found)) is None else risk for m in marks]
        margins = self.verifier.calibration.thresholds[Strictness.GATE] - torch.tensor(known)
        return torch.where(margins > 0, 1.0, (margins / 2).sigmoid())

    @torch.no_grad()
    def __call__(self, attempts: Sequence[Attempt]) -> dict[str, torch.Tensor]:
        """Each part from 0 to 1, and their weighted sum as "reward"."""
        texts, weights = [attempt.rewrite for attempt in attempts], self.settings.weights
        examine = bool(weights.faithfulness) and not self.encode
        marks = spread(
            partial(mark, examine=examine, over_fallback=self.settings.over_fallback), attempts, self.workers
        )
        parts = {
            name: torch.tensor([getattr(m, name) for m in marks]) for name in ("sari", "readability", "familiarity")
        }
        parts["preference"] = (
            self.discriminator(texts).sigmoid().cpu() if self.discriminator else torch.zeros(len(texts))
        )
        parts = {name: part * torch.tensor([bool(text) for text in texts]) for name, part in parts.items()}
        style = torch.stack([getattr(weights, name) * part for name, part in parts.items()]).sum(0)
        if not weights.faithfulness:
            return parts | {"reward": style}
        faithfulness = self._faithfulness(attempts, marks)
        # A rewrite that fails the check earns nothing for its style, so it never outscores one that passes.
        counted = 1.0 if self.encode else faithfulness == 1
        return parts | {"faithfulness": faithfulness, "reward": weights.faithfulness * faithfulness + counted * style}
