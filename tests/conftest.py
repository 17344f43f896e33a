import json
from pathlib import Path

import pytest
from hypothesis import settings

from plainmed import Simplifier
from plainmed.cli.main import main

settings.register_profile("quick", derandomize=True, max_examples=120, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def pairs_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("pairs") / "pairs.jsonl"
    path.write_bytes(b"\n".join((ROOT / "data/pairs/starter-visits.jsonl").read_bytes().splitlines()[:40]))
    return path


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, pairs_file):
    """Folders with tiny random backbones of the real classes, all on one tokenizer."""
    import torch
    import transformers as hf
    from tokenizers import ByteLevelBPETokenizer, processors

    raw = ByteLevelBPETokenizer()
    texts = [json.loads(line)["plain"] for line in pairs_file.read_text("utf-8").splitlines()]
    raw.train_from_iterator(
        texts, vocab_size=500, special_tokens=["<s>", "<pad>", "</s>", "<unk>"], show_progress=False
    )
    raw.post_processor = processors.TemplateProcessing("$A </s>", "$A </s> $B </s>", [("</s>", 2)])
    special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    tokenizer = hf.PreTrainedTokenizerFast(tokenizer_object=raw._tokenizer, **special)
    ids = {"vocab_size": 500, "pad_token_id": 1, "eos_token_id": 2}
    bert = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 48, **ids}
    bart = {
        f"{stack}_{key}": value
        for stack in ("encoder", "decoder")
        for key, value in (("layers", 2), ("attention_heads", 4), ("ffn_dim", 48))
    }
    t5 = {"d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 4, "feed_forward_proj": "gated-gelu"}
    deberta = {
        "relative_attention": True,
        "position_buckets": 16,
        "share_att_key": True,
        "pos_att_type": ["p2c", "c2p"],
        "pooler_hidden_size": 32,
    }
    labels = {"id2label": {0: "contradiction", 1: "entailment", 2: "neutral"}}
    torch.manual_seed(0)
    models = {
        "t5": hf.T5ForConditionalGeneration(hf.T5Config(d_model=32, decoder_start_token_id=1, **t5, **ids)),
        "bart": hf.BartForConditionalGeneration(hf.BartConfig(d_model=32, init_std=0.3, **bart, **ids)),
        "longformer": hf.LongformerModel(hf.LongformerConfig(attention_window=8, max_position_embeddings=600, **bert)),
        "bert": hf.BertForNextSentencePrediction(hf.BertConfig(**bert)),
        "deberta": hf.DebertaV2ForSequenceClassification(hf.DebertaV2Config(**bert, **deberta, **labels)),
    }
    folders = {}
    for name, model in models.items():
        for key, tensor in model.named_parameters():
            if "norm" in key.lower():  # as in a trained model, where undoing a norm matters
                tensor.data += 0.2 * torch.randn_like(tensor)
        folders[name] = str(tmp_path_factory.mktemp(name))
        model.save_pretrained(folders[name])
        tokenizer.save_pretrained(folders[name])
    return folders


@pytest.fixture
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("plainmed.runtime.cache.HF_ASSETS_CACHE", tmp_path / "cache")
    return tmp_path / "cache"


class Scripted:
    """A generator that says the given texts, one a request."""

    def __init__(self, *texts):
        self.texts, self.requests = texts, []

    def generate(self, requests):
        numbers = range(len(self.requests), len(self.requests) + len(requests))
        self.requests += requests
        return [self.texts[number] if number < len(self.texts) else None for number in numbers]


@pytest.fixture
def scripted():
    return Scripted


@pytest.fixture(scope="session")
def by_rule():
    """A simplifier whose model never answers."""
    return Simplifier(model=Scripted())


@pytest.fixture(scope="session")
def simplifier():
    return Simplifier()


@pytest.fixture
def cli(capfd):
    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capfd.readouterr()

    return run
