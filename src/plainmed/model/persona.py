"""Persona tokens in the input, and their gated vectors in the decoder's queries (Eq. 8)."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from plainmed.runtime.persona import Persona

# Each token's embedding starts as that of an everyday word.
SEED_WORDS = {
    Persona.PLAIN: "simple",
    Persona.EXPLAIN: "explain",
    Persona.EMPATHIC: "gentle",
    Persona.REPHRASE: "repeat",
}


class PersonaEmbedding(nn.Module):
    """Extends a backbone's token embedding by the persona tokens."""

    def __init__(self, initial: Tensor) -> None:
        super().__init__()
        self.weight = nn.Parameter(initial.detach().clone())

    def forward(self, words: nn.Embedding, ids: Tensor, first_persona_id: int) -> Tensor:
        is_persona = ids >= first_persona_id
        personas = self.weight[(ids - first_persona_id).clamp(min=0)]
        return torch.where(is_persona[..., None], personas, words(ids.masked_fill(is_persona, 0)))


class PersonaVectors(nn.Module):
    """The sum of a_p * e_p over the active personas."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.zeros(len(Persona), width))
        self.gates = nn.Parameter(torch.ones(len(Persona)))

    def forward(self, active: Tensor) -> Tensor:
        return (active * self.gates) @ self.vectors


@contextmanager
def shifted_queries(projections: Sequence[nn.Module], shift: Tensor) -> Iterator[None]:
    """Adds each sample's shift to its queries, at every step of every projection."""
    hooks = [
        projection.register_forward_hook(lambda _module, _inputs, query: query + shift[:, None, :].to(query.dtype))
        for projection in projections
    ]
    try:
        yield
    finally:
        for hook in hooks:
            hook.remove()
