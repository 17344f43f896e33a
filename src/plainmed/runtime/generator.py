"""Writes candidate rewrites with a trained model. They are unchecked, and never go straight to a reader."""

import json
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from plainmed.runtime.cache import BuiltModel, Precision
from plainmed.runtime.decoding import decode
from plainmed.runtime.drafting import Hypothesis
from plainmed.runtime.folder import ModelFolder
from plainmed.runtime.persona import Persona, persona_ids
from plainmed.runtime.prompt import Prompt

MAX_INPUT_TOKENS = 192
_TOKENS_A_BATCH = 1200
_ROWS_A_BATCH = 24


class Request(NamedTuple):
    prompt: Prompt
    personas: frozenset[Persona]
    attempt: int = 0  # 0 is greedy; any other number is a sample, the same on every run


class ScoredText(str):
    """A text with its writer's mean surprise at its own tokens. Errors come with surprise, so the gate weighs it."""

    surprise: float


class Generator(Protocol):
    def generate(self, requests: Sequence[Request]) -> list[str | None]:
        """One text a request, or None where the model cannot give a whole one."""


class OnnxGenerator:
    def __init__(self, folder: ModelFolder, precision: Precision | None = None) -> None:
        built = BuiltModel(folder, precision)
        self.tokenizer = built.tokenizer()
        self._encoder, self._decoder = built.session("encoder"), built.session("decoder")
        self._tokens = json.loads(folder.tokens.read_bytes())
        self._plain = np.array(self._tokens["plain"])
        self._shared = frozenset([*self._tokens["plain"], self._tokens["unknown"]])

    def _hypothesis(self, request: Request) -> Hypothesis | None:
        text, facts = request.prompt.text, self._tokens
        ids = self.tokenizer.encode(text).ids
        if len(ids) > MAX_INPUT_TOKENS or facts["unknown"] in ids:
            return None
        draft = self.tokenizer.encode(request.prompt.draft).ids
        words = text.replace("[", " ").replace("]", " ")
        own = {*ids, *draft, *self.tokenizer.encode(f"{words} {words.title()} {words.lower()}").ids} - self._shared
        personas = persona_ids(request.personas if facts["persona_tokens"] else (), facts["size"])
        choices = np.concatenate([self._plain, np.array(sorted(own), np.int64)])
        return Hypothesis(personas + ids, draft, choices, facts["start"], request.attempt)

    def generate(self, requests: Sequence[Request]) -> list[str | None]:
        hypotheses = {request: self._hypothesis(request) for request in dict.fromkeys(requests)}
        waiting = sorted(
            ((r, h) for r, h in hypotheses.items() if h), key=lambda pair: (-len(pair[1].prompt), pair[1].prompt)
        )
        while waiting:
            size = min(_ROWS_A_BATCH, _TOKENS_A_BATCH // len(waiting[0][1].prompt))
            batch, waiting = waiting[:size], waiting[size:]
            personas = np.array(
                [[persona in request.personas for persona in Persona] for request, _ in batch], np.float32
            )
            decode(self._encoder, self._decoder, [h for _, h in batch], personas, len(self._plain), self._tokens["end"])
        return [self._text(request, hypotheses[request]) for request in requests]

    def _text(self, request: Request, hypothesis: Hypothesis | None) -> str | None:
        if hypothesis is None or hypothesis.tokens[-1] != self._tokens["end"]:
            return None
        if (restored := request.prompt.restore(self.tokenizer.decode(hypothesis.tokens))) is None:
            return None
        text = ScoredText(restored)
        text.surprise = hypothesis.surprise / (len(hypothesis.tokens) - 1)
        return text
