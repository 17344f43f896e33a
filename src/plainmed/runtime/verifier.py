"""The learned verifier: an entailment model tuned to tell a changed fact from a paraphrase."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

import onnxruntime as ort
from tokenizers import Tokenizer

from plainmed.runtime.cache import BuiltModel, Precision
from plainmed.runtime.decoding import padded
from plainmed.runtime.folder import ModelFolder

MAX_TOKENS = 384
_TOKENS_A_BATCH = 768
_ALIGN = 8


def _batches(rows: Iterable[tuple[int, ...]]) -> Iterator[list[tuple[int, ...]]]:
    """Only rows of like length run together. That wastes little on padding, and no row's padding depends on another."""
    for blocks, group in groupby(sorted(rows, key=len), lambda row: -(-len(row) // _ALIGN)):
        while batch := list(islice(group, _TOKENS_A_BATCH // (blocks * _ALIGN))):
            yield batch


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
        scores: dict[tuple[int, ...], float] = {}
        for batch in _batches({row for row in rows if len(row) <= MAX_TOKENS}):
            ids, mask = padded(batch, _ALIGN), padded([[1] * len(row) for row in batch], _ALIGN)
            (found,) = session.run(None, {"ids": ids, "mask": mask})
            scores |= dict(zip(batch, found.tolist(), strict=True))
        return [scores.get(row) for row in rows]
