"""Runs a batch of hypotheses to their ends. No row's numbers depend on the others."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import onnxruntime as ort

from plainmed.runtime.drafting import Hypothesis

# Lengths are padded to whole vector registers, which keeps sums in one order whatever the batch.
ALIGN = 16
_ENCODER_ALIGN = 4
_POSITIONS_A_STEP = 48  # past this, a wrong guess costs more than a right one saves
_WIDTHS = (3, 8)


def padded(rows: Sequence[Sequence[int]], multiple: int = ALIGN) -> np.ndarray:
    array = np.zeros((len(rows), -(-max(1, *map(len, rows)) // multiple) * multiple), np.int64)
    for index, row in enumerate(rows):
        array[index, : len(row)] = row
    return array


class _Batch:
    """The decoder's inputs. Finished rows are overwritten by the last, so the live ones stay in front."""

    def __init__(self, decoder: ort.InferenceSession, fixed: dict[str, np.ndarray]) -> None:
        self.decoder, self.fixed = decoder, fixed
        self.rows, heads, _, size = fixed["memory1"].shape
        layers = sum(name.startswith("memory") for name in fixed)
        self.past = [np.zeros((self.rows, heads, 2 * ALIGN, size), np.float32) for _ in range(layers)]
        self.names = {item.name for item in decoder.get_inputs()}
        self.binding: ort.IOBinding | None = None

    def _bind(self) -> ort.IOBinding:
        binding = self.decoder.io_binding()
        for name in self.fixed.keys() & self.names:
            binding.bind_cpu_input(name, self.fixed[name][: self.rows])
        for index, past in enumerate(layer[: self.rows] for layer in self.past):
            binding.bind_cpu_input(f"past{index}", past)
            binding.bind_output(f"next{index}", "cpu", 0, np.float32, past.shape, past.ctypes.data)  # in place
        return binding

    def step(self, ids: np.ndarray, positions: np.ndarray, choices: int) -> np.ndarray:
        if positions.max() >= self.past[0].shape[2]:
            self.binding = None
            for index, layer in enumerate(self.past):  # one at a time, so that the cache is never held twice
                self.past[index] = np.pad(layer[: self.rows], ((0, 0), (0, 0), (0, ALIGN), (0, 0)))
        self.binding = self.binding or self._bind()
        scores = np.empty((*ids.shape, choices), np.float32)
        self.binding.bind_cpu_input("ids", ids)
        self.binding.bind_cpu_input("positions", positions)
        self.binding.bind_output("scores", "cpu", 0, np.float32, scores.shape, scores.ctypes.data)
        self.decoder.run_with_iobinding(self.binding)
        return scores

    def remove(self, row: int) -> None:
        self.rows -= 1
        self.binding = None
        if row != self.rows:
            for array in (*self.past, *self.fixed.values()):
                array[row] = array[self.rows]


def _encode(encoder: ort.InferenceSession, prompts: Sequence[tuple[int, ...]]) -> dict[str, np.ndarray]:
    """Prompts of like length run together, and several tries of one prompt share its encoding."""
    mask = padded([[1] * len(prompt) for prompt in prompts])
    memory: list[np.ndarray] = []
    for _, group in groupby(sorted(set(prompts), key=len), lambda prompt: -(-len(prompt) // _ENCODER_ALIGN)):
        alike = list(group)
        ids = padded(alike, _ENCODER_ALIGN)
        found = encoder.run(None, {"ids": ids, "mask": padded([[1] * len(p) for p in alike], _ENCODER_ALIGN)})
        _, heads, length, size = found[1].shape
        shapes = [(len(prompts), heads, size, mask.shape[1]), (len(prompts), heads, mask.shape[1], size)]
        memory = memory or [np.zeros(shapes[index % 2], np.float32) for index in range(len(found))]
        for row, prompt in enumerate(prompts):
            for index in range(0, len(found), 2) if prompt in alike else ():
                memory[index][row, :, :, :length] = found[index][alike.index(prompt)]
                memory[index + 1][row, :, :length] = found[index + 1][alike.index(prompt)]
    return {f"memory{index}": array for index, array in enumerate(memory)} | {"mask": mask}


def decode(
    encoder: ort.InferenceSession,
    decoder: ort.InferenceSession,
    hypotheses: Sequence[Hypothesis],
    personas: np.ndarray,
    plain: int,
    end: int,
) -> None:
    """`plain` is how many choices all hypotheses share; the rest are their own."""
    fixed = _encode(encoder, [tuple(hypothesis.prompt) for hypothesis in hypotheses])
    fixed |= {"own": padded([h.choices[plain:].tolist() for h in hypotheses]), "personas": personas}
    batch, live = _Batch(decoder, fixed), list(hypotheses)
    while live:
        width = min(max(_POSITIONS_A_STEP // len(live), _WIDTHS[0]), _WIDTHS[1])
        guesses = [hypothesis.guess(width - 1) for hypothesis in live]
        ids = np.array([[h.tokens[-1], *guess] for h, guess in zip(live, guesses, strict=True)], np.int64)
        positions = np.array([len(h.tokens) - 1 for h in live], np.int64)[:, None] + np.arange(width)
        scores = batch.step(ids, positions, plain + fixed["own"].shape[1])
        for row in reversed(range(len(live))):
            if live[row].advance(guesses[row], scores[row], end):
                live[row] = live[-1]
                live.pop()
                batch.remove(row)
