import pytest
import torch
from torch.nn.functional import layer_norm, scaled_dot_product_attention
from transformers import AutoModelForSeq2SeqLM

from plainmed import InputError
from plainmed.model import storage
from plainmed.model.backbones import query_projections
from plainmed.model.coherence import coherence_loss
from plainmed.model.config import ModelConfig
from plainmed.model.fusion import Fusion, Gate
from plainmed.model.gensim import Gensim
from plainmed.runtime.folder import ModelFolder

IDS, MASK = torch.tensor([[7, 8, 9, 2], [10, 2, 1, 1]]), torch.tensor([[1, 1, 1, 1], [1, 1, 0, 0]])
LABELS, PERSONAS = torch.tensor([[11, 12, 2], [13, 14, 2]]), torch.tensor([[1.0, 0, 1, 0], [1, 1, 0, 1]])


def shaken(module):
    torch.manual_seed(0)
    for tensor in storage.trained_tensors(module).values():
        tensor += 0.1 * torch.randn_like(tensor)
    return module.eval()


def test_gate_is_equation_2():
    gate = shaken(Gate(16, 0.0))
    domain, preference = torch.randn(2, 2, 4, 16)

    def ffn(layers, states):
        return torch.relu(states @ layers[0].weight.T + layers[0].bias) @ layers[2].weight.T + layers[2].bias

    share = 1 / (1 + torch.exp(ffn(gate.preference, preference) - ffn(gate.domain, domain)))
    assert share.shape == (2, 4, 1)
    assert torch.allclose(gate(domain, preference), share * domain + (1 - share) * preference, atol=1e-6)


def test_fusion_is_equation_1():
    fusion = shaken(Fusion(torch.nn.LayerNorm(16), 2, gate=True, cross_attention=True))
    domain, preference = torch.randn(2, 2, 4, 16)
    layers = fusion.attention
    heads = [
        (x @ w.weight.T).view(2, 4, 2, 8).transpose(1, 2)
        for x, w in ((preference, layers.query), (domain, layers.key), (domain, layers.value))
    ]
    attended = scaled_dot_product_attention(*heads, attn_mask=MASK[:, None, None].bool()).transpose(1, 2).flatten(2)
    inner = fusion.gate(domain, preference) @ fusion.w1.weight.T + attended @ fusion.w2.weight.T
    assert torch.allclose(
        fusion(domain, preference, MASK), layer_norm(inner, (16,), fusion.norm.weight, fusion.norm.bias), atol=1e-5
    )


def test_queries_follow_equation_8(tiny):
    model = shaken(Gensim(ModelConfig(tiny["t5"], rank=2)))
    states, vectors = torch.randn(2, 3, 32), model.persona_vectors
    shift = torch.stack([sum(vectors.gates[p] * vectors.vectors[p] for p in row.nonzero()[:, 0]) for row in PERSONAS])
    projections = query_projections(model.backbone.get_decoder())
    assert len(projections) == 4
    for projection in projections:
        with model.speaking_as(PERSONAS):
            shifted = projection(states)
        assert torch.allclose(shifted, projection(states) + shift[:, None], atol=1e-6)


def test_coherence_is_a_weighted_margin():
    first, adjacent = torch.tensor([[1.0, 0], [1, 0]]), torch.tensor([[1.0, 0], [0, 1]])
    shuffled = torch.tensor([[0.0, 1], [1, 0]])
    assert coherence_loss(first, adjacent, shuffled, torch.tensor([1.0, 0.5]), 0.2) == pytest.approx(
        (0 + 0.5 * 1.2) / 2
    )


@pytest.mark.parametrize("shared", [0, 1])
@pytest.mark.parametrize("family", ["t5", "bart"])
def test_a_new_model_equals_its_backbone(tiny, family, shared):
    model = Gensim(ModelConfig(tiny[family], shared_layers=shared, rank=2)).eval()
    expected = AutoModelForSeq2SeqLM.from_pretrained(tiny[family])(IDS, MASK, labels=LABELS).logits
    assert torch.allclose(model(IDS, MASK, PERSONAS, LABELS).logits, expected, atol=1e-3)


def test_persona_tokens_have_embeddings_of_their_own(tiny):
    model = Gensim(ModelConfig(tiny["t5"], rank=2)).eval()
    ids = torch.tensor([[500, 7, 2], [502, 7, 2]])
    states = model.encode(ids, torch.ones_like(ids))
    states.square().mul(torch.randn_like(states)).sum().backward()
    assert (model.persona_embedding.weight.grad.abs().sum(1) > 0).tolist() == [True, False, True, False]


def test_a_longformer_is_trained_beside_bart(tiny):
    model = shaken(Gensim(ModelConfig(tiny["bart"], domain_backbone=tiny["longformer"], rank=2)))
    model(IDS, MASK, PERSONAS, LABELS).logits.square().sum().backward()
    assert model.domain.encoder.layer[0].attention.self.query.lora_B["default"].weight.grad.abs().sum() > 0


@pytest.mark.parametrize(
    ("switch", "part"),
    [
        ({"gate": False}, "fusion.gate"),
        ({"cross_attention": False}, "fusion.attention"),
        ({"streams": "preference"}, "domain."),
        ({"streams": "domain"}, "fusion."),
        ({"persona_vectors": False}, "persona_vectors"),
        ({"persona_tokens": False}, "persona_embedding"),
    ],
)
def test_each_part_can_be_switched_off_and_branch_from_the_full_model(tiny, tmp_path, switch, part):
    full, ablated = (Gensim(ModelConfig(tiny["t5"], rank=2, **options)) for options in ({}, switch))
    storage.save(full, ModelFolder(tmp_path))
    storage.load_adapters(ablated, ModelFolder(tmp_path))
    assert [any(name.startswith(part) for name in storage.trained_tensors(model)) for model in (full, ablated)] == [
        True,
        False,
    ]
    assert ablated(IDS, MASK, PERSONAS, LABELS).logits.shape == (2, 3, 500)


def test_saving_and_loading(tiny, tmp_path):
    model = shaken(Gensim(ModelConfig(tiny["t5"], rank=2)))
    storage.save(model, ModelFolder(tmp_path))
    assert torch.allclose(storage.load(ModelFolder(tmp_path)).encode(IDS, MASK), model.encode(IDS, MASK), atol=0.02)


def test_shared_layers_must_leave_one_to_train(tiny):
    with pytest.raises(InputError, match="below 2, not 2"):
        Gensim(ModelConfig(tiny["t5"], shared_layers=2))


def test_a_model_that_cannot_be_exported_runs_from_the_command_line(tiny, tmp_path, cli):
    storage.save(Gensim(ModelConfig(tiny["bart"], domain_backbone=tiny["longformer"], rank=2)), ModelFolder(tmp_path))
    (note := tmp_path / "note.txt").write_text("He has had dyspnea for 3 days.")
    assert cli("simplify", note, "--model", tmp_path)[:2] == (0, "He has had shortness of breath for 3 days.\n")
