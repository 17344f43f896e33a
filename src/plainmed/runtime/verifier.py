"""The learned verifier: an entailment model tuned to tell a changed fact from a paraphrase."""

import threading
from collections.abc import Sequence

import onnxruntime as ort
from tokenizers import Tokenizer

from plainmed.runtime.cache import BuiltModel, Precision
from plainmed.runtime.decoding import padded
from plainmed.runtime.folder import ModelFolder

MAX_TOKENS = 384
_TOKENS_A_BATCH = 768


class OnnxVerifier:
    """Loads on first use, since the rules often decide without it."""

    def __init__(self, folder: ModelFolder, precision: Precision | None = None) -> None:
        self._folder, self._precision = folder, precision
        self._loaded: tuple[Tokenizer, ort.InferenceSession] | None = None
        self._loading = threading.Lock()
        self.calibration = folder.read_calibration()

    def _load(self) -> tuple[Tokenizer, ort.InferenceSession]:
        with self._loading:
            if self._loaded is None:
                built = BuiltModel(self._folder, self._precision)
                self._loaded = built.tokenizer(), built.session("verifier")
            return self._loaded

    def scores(self, inputs: Sequence[tuple[str, str]]) -> list[float | None]:
        if not inputs:
            return []
        tokenizer, session = self._load()
        rows = [tuple(tokenizer.encode(*pair).ids) for pair in inputs]
        waiting = sorted({row for row in rows if len(row) <= MAX_TOKENS}, key=len, reverse=True)
        scores: dict[tuple[int, ...], float] = {}
        while waiting:
            size = max(1, _TOKENS_A_BATCH // len(waiting[0]))
            batch, waiting = waiting[:size], waiting[size:]
            (found,) = session.run(None, {"ids": padded(batch), "mask": padded([[1] * len(row) for row in batch])})
            scores |= dict(zip(batch, found.tolist(), strict=True))
        return [scores.get(row) for row in rows]
