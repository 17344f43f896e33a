"""Exports a trained GENSIM for the runtime."""

import json
import string
from typing import Any

import torch
from wordfreq import top_n_list

from plainmed.errors import InputError
from plainmed.facts.cues import DATA
from plainmed.model import storage
from plainmed.model.gensim import Gensim
from plainmed.model.stepwise import DecodeStep, EncodeOnce
from plainmed.runtime.folder import ModelFolder
from plainmed.runtime.persona import Persona
from plainmed.text.entries import builtin_entries
from plainmed.text.readability import words_of
from plainmed.training.graphs import export_graph, merge_adapters, note_origin, origin_of

_COMMON_WORDS = 3500


def plain_vocabulary(tokenizer: Any) -> list[int]:
    """The tokens of everyday words, meanings, small numbers and marks. Any other token must come from the input."""
    meanings = " ".join([entry.meaning for entry in builtin_entries()] + [(DATA / "synonyms.txt").read_text("utf-8")])
    words = [*top_n_list("en", _COMMON_WORDS), *words_of(meanings), *map(str, range(101)), "Drug1", "Num1", "Name1"]
    spellings = {f" {form}" for word in words for form in (word, word.capitalize())}
    spellings |= {
        f"{before}{mark}{after}"
        for mark in ".,;:?'\"()%/-"
        for before in ("a", " ", "1")
        for after in ("", ".", ",", "s")
    }
    spellings |= {f"Drug{character}" for character in string.digits + string.ascii_lowercase}
    ids = {token for row in tokenizer(sorted(spellings))["input_ids"] for token in row}
    return sorted(ids - {tokenizer.unk_token_id})


def _export(model: Gensim, folder: ModelFolder) -> None:
    config = model.backbone.config
    vocabulary = plain_vocabulary(model.tokenizer)
    origins = merge_adapters(model, folder)
    encode, step = EncodeOnce(model), DecodeStep(model, vocabulary)
    note_origin(origins, step.plain, origin_of(origins, model.backbone.lm_head.weight) | {"rows": vocabulary})
    ids, mask = torch.full((3, 7), 5), torch.ones(3, 7, dtype=torch.long)
    with torch.no_grad():
        memory = [tensor.contiguous() for tensor in encode(ids, mask)]
    count, (_, heads, _, size) = len(memory), memory[1].shape
    by_input = {0: "rows", 1: "input"}
    names = [f"memory{index}" for index in range(count)]
    export_graph(
        encode, {"ids": ids, "mask": mask}, {"ids": by_input, "mask": by_input}, names, origins, folder.graph("encoder")
    )
    by_step = {0: "rows", 1: "width"}
    inputs = {
        "ids": (torch.full((3, 4), 5), by_step),
        "positions": (torch.arange(4).repeat(3, 1), by_step),
        "own": (torch.full((3, 5), 5), {0: "rows", 1: "own_count"}),
        "personas": (torch.ones(3, len(Persona)), {0: "rows"}),
        "mask": (mask, by_input),
        "memory": (memory, [{0: "rows", 3 - index % 2: "input"} for index in range(count)]),
        "past": ([torch.zeros(3, heads, 9, size) for _ in memory], [{0: "rows", 2: "room"}] * count),
    }
    examples, shapes = ({name: pair[part] for name, pair in inputs.items()} for part in (0, 1))
    export_graph(
        step, examples, shapes, ["scores", *(f"next{i}" for i in range(count))], origins, folder.graph("decoder")
    )
    facts = {
        "start": config.decoder_start_token_id,
        "end": config.eos_token_id,
        "unknown": model.tokenizer.unk_token_id,
    }
    facts |= {"size": model.vocabulary_size, "persona_tokens": model.config.persona_tokens, "plain": vocabulary}
    folder.tokens.write_text(json.dumps(facts, separators=(",", ":")))


def export_generator(folder: ModelFolder) -> None:
    """Writes the graphs beside the adapters. It reloads them, so the graphs match what was saved."""
    model = storage.load(folder)
    if model.config.domain_backbone or bool(getattr(model.backbone, "final_logits_bias", torch.zeros(1)).any()):
        raise InputError("Only a model on one backbone, without an output bias, can be exported.")
    _export(model, folder)


def export_verifier(folder: ModelFolder) -> None:
    model = storage.load_verifier(folder)
    inputs = {"ids": torch.full((3, 7), 5), "mask": torch.ones(3, 7, dtype=torch.long)}
    shapes = dict.fromkeys(inputs, {0: "rows", 1: "input"})  # noqa: RUF024 (never changed)
    export_graph(model, inputs, shapes, ["scores"], merge_adapters(model, folder), folder.graph("verifier"))
