"""GENSIM: two encoder streams, their fusion, and the persona decoder, as adapters on a frozen backbone."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer

from plainmed.errors import InputError
from plainmed.model.backbones import add_adapters, fuse_activations, last_norm, layers_of, query_projections
from plainmed.model.config import ModelConfig, Part
from plainmed.model.encoders import BranchEncoder
from plainmed.model.fusion import Fusion
from plainmed.model.persona import SEED_WORDS, PersonaEmbedding, PersonaVectors, shifted_queries
from plainmed.runtime.persona import Persona, persona_ids

# The decoder cannot read a foreign encoder's states yet, so the gate starts nearly closed to them.
_FOREIGN_GATE_LOGIT = -4.0


class Output(NamedTuple):
    logits: Tensor
    states: Tensor  # the decoder's last
    complexity: Tensor | None  # the gate's estimate for each input


def part_of(parameter_name: str) -> Part:
    if parameter_name.startswith("domain"):
        return "domain"
    if parameter_name.startswith("fusion"):
        return "fusion"
    return "preference" if ".encoder." in parameter_name else "decoder"


class Gensim(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.tokenizer: Any = AutoTokenizer.from_pretrained(config.backbone, revision=config.revision)
        self.backbone: Any = AutoModelForSeq2SeqLM.from_pretrained(
            config.backbone,
            revision=config.revision,
            attn_implementation="eager",  # at sentence length, twice as fast on a CPU as the fused kernel
        )
        fuse_activations(self.backbone)
        self.vocabulary_size: int = self.backbone.config.vocab_size
        encoder = self.backbone.get_encoder()
        if not 0 <= config.shared_layers < len(layers_of(encoder)):
            raise InputError(f"shared_layers must be below {len(layers_of(encoder))}, not {config.shared_layers}.")
        self.domain: Any = self._domain_encoder()
        self._add_adapters()
        self.fusion = None
        if config.streams == "both":
            self.fusion = Fusion(
                last_norm(encoder),
                self.backbone.config.num_attention_heads,
                gate=config.gate,
                cross_attention=config.cross_attention,
                gate_logit=_FOREIGN_GATE_LOGIT if config.domain_backbone else 0.0,
            )
        self.persona_embedding = self._persona_embedding(encoder)
        self.domain_persona_embedding = self._persona_embedding(self.domain) if self._has_foreign_domain else None
        query_width = query_projections(self.backbone.get_decoder())[0].out_features
        self.persona_vectors = PersonaVectors(query_width) if config.persona_vectors else None

    @property
    def _has_foreign_domain(self) -> bool:
        return self.domain is not None and not isinstance(self.domain, BranchEncoder)

    @property
    def _frozen_layers(self) -> int:
        return 0 if self.config.adapt_shared else self.config.shared_layers

    def _domain_encoder(self) -> nn.Module | None:
        config = self.config
        if config.streams == "preference":
            return None
        if config.domain_backbone is None:
            both = config.streams == "both"
            return BranchEncoder(self.backbone.get_encoder(), config.shared_layers) if both else None
        if config.shared_layers:
            raise InputError(f"shared_layers must be 0 with a domain_backbone, not {config.shared_layers}.")
        if AutoTokenizer.from_pretrained(config.domain_backbone).get_vocab() != self.tokenizer.get_vocab():
            raise InputError(f"Both streams need one tokenizer, and {config.domain_backbone} has another.")
        domain = AutoModel.from_pretrained(config.domain_backbone)
        if domain.config.hidden_size != self.backbone.config.hidden_size:
            raise InputError(f"Both streams need one width, and {config.domain_backbone} has another.")
        return domain.get_encoder() if domain.config.is_encoder_decoder else domain

    def _add_adapters(self) -> None:
        layers = [*layers_of(self.backbone.get_decoder())]
        if self.config.streams != "domain" or self.domain is None:
            layers += layers_of(self.backbone.get_encoder())[self._frozen_layers :]
        if self.domain is not None:
            layers += layers_of(self.domain)
        add_adapters(self, layers, self.config.rank)

    def _persona_embedding(self, encoder: Any) -> PersonaEmbedding:
        ids = [self.tokenizer.encode(f" {word}", add_special_tokens=False)[0] for word in SEED_WORDS.values()]
        embedding = PersonaEmbedding(encoder.get_input_embeddings().weight[ids])
        # Under frozen shared layers, training it would cost a backward pass through all of them.
        return embedding.requires_grad_(self.config.persona_tokens and self._frozen_layers == 0)

    def padded(self, rows: Sequence[Sequence[int]], filler: int) -> Tensor:
        width = max(map(len, rows))
        return torch.tensor([[*row, *[filler] * (width - len(row))] for row in rows], device=self.backbone.device)

    def inputs(self, prompts: Sequence[tuple[str, frozenset[Persona]]]) -> tuple[Tensor, Tensor, Tensor]:
        """The ids, with persona tokens in front; their mask; and the active personas."""
        rows = [
            persona_ids(personas if self.config.persona_tokens else (), self.vocabulary_size)
            + self.tokenizer.encode(text)
            for text, personas in prompts
        ]
        active = self.padded([[persona in personas for persona in Persona] for _, personas in prompts], 0)
        return (
            self.padded(rows, self.tokenizer.pad_token_id),
            self.padded([[1] * len(row) for row in rows], 0),
            active.float(),
        )

    def streams(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The domain encoder's states and the preference encoder's. With one encoder, they are the same."""
        encoder = self.backbone.get_encoder()
        embeddings = self.persona_embedding(encoder.get_input_embeddings(), ids, self.vocabulary_size)
        if isinstance(self.domain, BranchEncoder):
            return self.domain(encoder, embeddings, mask)
        preference = encoder(inputs_embeds=embeddings, attention_mask=mask).last_hidden_state
        if self.domain_persona_embedding is None:
            return preference, preference
        own = self.domain_persona_embedding(self.domain.get_input_embeddings(), ids, self.vocabulary_size)
        return self.domain(inputs_embeds=own, attention_mask=mask).last_hidden_state, preference

    def fuse(self, domain: Tensor, preference: Tensor, mask: Tensor) -> Tensor:
        return self.fusion(domain, preference, mask) if self.fusion else domain

    def encode(self, ids: Tensor, mask: Tensor) -> Tensor:
        """The fused states that the decoder attends to."""
        return self.fuse(*self.streams(ids, mask), mask)

    def speaking_as(self, personas: Tensor) -> AbstractContextManager[None]:
        """While open, the decoder's queries carry these personas (one row of four 0s and 1s a sample)."""
        if self.persona_vectors is None:
            return nullcontext()
        return shifted_queries(query_projections(self.backbone.get_decoder()), self.persona_vectors(personas))

    def forward(self, ids: Tensor, mask: Tensor, personas: Tensor, labels: Tensor) -> Output:
        """An input may have several rows of labels in a row, which share its encoding."""
        (domain, preference), copies = self.streams(ids, mask), len(labels) // len(ids)
        with self.speaking_as(personas.repeat_interleave(copies, 0)):
            output = self.backbone(
                encoder_outputs=(self.fuse(domain, preference, mask).repeat_interleave(copies, 0),),
                attention_mask=mask.repeat_interleave(copies, 0),
                decoder_input_ids=self.backbone.prepare_decoder_input_ids_from_labels(labels=labels),
                output_hidden_states=True,
                use_cache=False,
            )
        complexity = self.fusion.predict_complexity(domain, mask) if self.fusion else None
        return Output(output.logits, output.decoder_hidden_states[-1], complexity)
