"""Which backbones and which parts of GENSIM a model has."""

from dataclasses import dataclass
from typing import Literal

Part = Literal["domain", "preference", "fusion", "decoder"]


@dataclass(frozen=True)
class ModelConfig:
    backbone: str = "google/flan-t5-base"  # the preference encoder and the decoder
    revision: str | None = None
    domain_backbone: str | None = None  # None: a second copy of the backbone's upper encoder layers
    shared_layers: int = 0  # lower encoder layers that both streams use
    adapt_shared: bool = False  # frozen, they save a CPU much of the backward pass
    streams: Literal["both", "domain", "preference"] = "both"
    cross_attention: bool = True  # Eq. 1's second term
    gate: bool = True  # Eq. 2
    persona_tokens: bool = True
    persona_vectors: bool = True  # Eq. 8
    rank: int = 32


@dataclass(frozen=True)
class VerifierConfig:
    backbone: str = "cross-encoder/nli-deberta-v3-small"
    revision: str | None = None
    rank: int = 32


@dataclass(frozen=True)
class DiscriminatorConfig:
    backbone: str = "sentence-transformers/all-MiniLM-L6-v2"
    revision: str | None = None
    rank: int = 8
