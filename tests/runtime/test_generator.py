import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch

from plainmed.errors import ModelError
from plainmed.model import storage
from plainmed.model.config import ModelConfig
from plainmed.model.gensim import Gensim
from plainmed.runtime.cache import BuiltModel
from plainmed.runtime.folder import ModelFolder
from plainmed.runtime.generator import OnnxGenerator, Request
from plainmed.runtime.persona import Persona, parse_personas
from plainmed.runtime.prompt import build_prompt
from plainmed.training.export import export_generator

TEXTS = ["The patient has a cough.", "No fever.", "There is pain in the left knee after a long walk on the hill."]


@pytest.fixture(scope="module", params=["t5", "bart"])
def folder(request, tiny, tmp_path_factory):
    torch.manual_seed(1)
    model = Gensim(ModelConfig(backbone=tiny[request.param], shared_layers=1, rank=4))
    for tensor in storage.trained_tensors(model).values():
        tensor += 0.2 * torch.randn_like(tensor)
    folder = ModelFolder(tmp_path_factory.mktemp("model"))
    storage.save(model, folder)
    export_generator(folder)
    return folder


def decoded(generator, requests, monkeypatch):
    """The hypotheses themselves, since a random model rarely ends its output."""
    monkeypatch.setattr(generator, "_text", lambda request, hypothesis: hypothesis)
    return generator.generate(requests)


def test_runtime_picks_the_tokens_that_pytorch_scores_highest(folder, private_cache, monkeypatch):
    personas = parse_personas(["explain"])
    requests = [Request(build_prompt(text, []), personas) for text in TEXTS]
    model = storage.load(folder)
    for hypothesis in decoded(OnnxGenerator(folder, "fp32"), requests, monkeypatch):
        ids, labels = torch.tensor([hypothesis.prompt]), torch.tensor([hypothesis.tokens[1:]])
        active = torch.tensor([[float(persona in personas) for persona in Persona]])
        logits = model(ids, torch.ones_like(ids), active, labels).logits[0]
        best = logits[:, hypothesis.choices].max(-1).values
        assert torch.allclose(logits.gather(1, labels.T)[:, 0], best, atol=1e-3)


def test_neither_batch_nor_draft_changes_an_output(folder, private_cache, monkeypatch):
    monkeypatch.setattr("plainmed.runtime.weighting._LARGE", 500)
    generator = OnnxGenerator(folder, "int8")
    requests = [Request(build_prompt(text, []), parse_personas([]), attempt) for text in TEXTS for attempt in (0, 1)]
    together = [hypothesis.tokens for hypothesis in decoded(generator, requests, monkeypatch)]
    for request, tokens in zip(requests, together, strict=True):
        other_draft = request._replace(prompt=replace(request.prompt, draft=request.prompt.draft * 2))
        assert generator.generate([other_draft])[0].tokens == tokens


def test_overlong_input_gives_nothing(folder, private_cache):
    request = Request(build_prompt("pain " * 400, []), parse_personas([]))
    assert OnnxGenerator(folder).generate([request]) == [None]


def test_graphs_hold_no_paths(folder):
    import gzip

    assert all(b"site-packages" not in gzip.decompress(graph.read_bytes()) for graph in folder.graphs())


def test_two_builds_at_once_share_one_result(folder, private_cache):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(BuiltModel, [folder, folder])
    assert first.path == second.path
    assert [path for path in first.path.parent.iterdir() if path.is_dir()] == [first.path]


def test_damaged_cache_is_named_then_rebuilt(folder, private_cache):
    path = BuiltModel(folder).path / "decoder.onnx"
    path.write_bytes(path.read_bytes()[:-1] + b"?")
    with pytest.raises(ModelError, match="damaged"):
        BuiltModel(folder)
    assert BuiltModel(folder).session("decoder").get_outputs()[0].name == "scores"


def test_changed_backbone_is_refused(folder, private_cache, tmp_path):
    copy = ModelFolder(shutil.copytree(folder.path, tmp_path / "copy"))
    copy.backbone_checksum.write_text("1")
    with pytest.raises(ModelError, match="damaged"):
        BuiltModel(copy)
