"""The verifier during training: in PyTorch on a GPU, and otherwise the faster int8 one."""

from collections.abc import Sequence

import torch

from plainmed.facts.verdict import Verifier
from plainmed.model import storage
from plainmed.runtime.folder import ModelFolder
from plainmed.runtime.verifier import OnnxVerifier

_BATCH = 256


class TorchVerifier:
    def __init__(self, folder: ModelFolder, device: torch.device) -> None:
        self.model, self.device = storage.load_verifier(folder).to(device), device
        self.calibration = folder.read_calibration()

    @torch.no_grad()
    def scores(self, inputs: Sequence[tuple[str, str]]) -> list[float | None]:
        waiting = sorted(set(inputs), key=lambda texts: (sum(map(len, texts)), texts))
        scores: dict[tuple[str, str], float] = {}
        for start in range(0, len(waiting), _BATCH):
            with torch.autocast(self.device.type, torch.bfloat16):
                batch = waiting[start : start + _BATCH]
                scores |= dict(zip(batch, self.model.read(batch).tolist(), strict=True))
        return [scores[texts] for texts in inputs]


def verifier_on(device: torch.device, folder: ModelFolder) -> Verifier:
    return OnnxVerifier(folder) if device.type == "cpu" else TorchVerifier(folder, device)
