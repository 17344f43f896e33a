"""How well a 1D CNN (Kim 2014) on GPT-2's token embeddings tells expert text from plain text."""

import random
from collections.abc import Sequence

import torch
from torch import nn
from tqdm import tqdm

from plainmed.corpus.encoders import load_pretrained
from plainmed.corpus.reading import Sample
from plainmed.corpus.splits import fingerprint, is_held_out

_WIDTHS, _FILTERS, _LONGEST, _BATCH, _EPOCHS = (3, 4, 5), 48, 128, 64, 3


class _StyleClassifier(nn.Module):
    def __init__(self, embeddings: torch.Tensor) -> None:
        super().__init__()
        self.embedding = nn.Embedding.from_pretrained(embeddings)
        self.filters = nn.ModuleList(
            nn.Conv1d(embeddings.shape[1], _FILTERS, width, padding=width - 1) for width in _WIDTHS
        )
        self.decide = nn.Sequential(nn.ReLU(), nn.Dropout(0.5), nn.Linear(_FILTERS * len(_WIDTHS), 1))

    def forward(self, rows: Sequence[list[int]]) -> torch.Tensor:
        states = nn.utils.rnn.pad_sequence([self.embedding(torch.tensor(row)) for row in rows], True).transpose(1, 2)
        return self.decide(torch.cat([convolve(states).amax(-1) for convolve in self.filters], 1))[:, 0]


def classifiability(samples: Sequence[Sample], embeddings: str) -> float | None:
    """Accuracy on a held-out fifth, as the mean of the two styles'. A pair is never split."""
    tokenizer, backbone = load_pretrained(embeddings)
    parts: dict[bool, list[tuple[list[int], bool]]] = {False: [], True: []}
    for sample in samples:
        for text, is_plain in ((sample.source, False), (sample.plain, True)):
            if ids := tokenizer.encode(text, truncation=True, max_length=_LONGEST, add_special_tokens=False):
                parts[is_held_out(fingerprint(sample.source or sample.plain).hex(), 0.2)].append((ids, is_plain))
    if any(len({label for _, label in part}) < 2 for part in parts.values()):
        return None
    training, test = (
        [rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH)]
        for rows in (sorted(parts[held], key=lambda row: len(row[0])) for held in (False, True))
    )
    torch.manual_seed(0)
    model, rng = _StyleClassifier(backbone.get_input_embeddings().weight.detach()), random.Random(0)
    optimizer = torch.optim.Adam(model.parameters(), 1e-3)
    steps = [batch for _ in range(_EPOCHS) for batch in rng.sample(training, len(training))]
    for batch in tqdm(steps, "Training the style classifier", leave=False, disable=None):
        rows, labels = zip(*batch, strict=True)
        optimizer.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(model(rows), torch.tensor(labels).float()).backward()
        optimizer.step()
    with torch.no_grad():
        guesses = torch.cat([model.eval()([row for row, _ in batch]) > 0 for batch in test])
    truth = torch.tensor([label for batch in test for _, label in batch])
    return float((guesses[truth].float().mean() + (~guesses[~truth]).float().mean()) / 2)
