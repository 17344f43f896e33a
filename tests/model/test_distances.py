import pytest
import torch
from transformers import AutoModel

from plainmed.model.distances import use_near_distances


@pytest.mark.parametrize("length", [1, 5, 40])
def test_near_distances_give_the_librarys_result(tiny, length):
    torch.manual_seed(0)
    model, ids = AutoModel.from_pretrained(tiny["deberta"]).eval(), torch.randint(5, 50, (3, length))
    attention = model.encoder.layer[0].attention.self
    for tensor in attention.parameters():
        tensor.data = torch.randn_like(tensor)  # or attention is too even for distances to matter
    expected, kind = model(ids).last_hidden_state, type(attention)
    use_near_distances(model)
    assert type(attention) is not kind
    torch.testing.assert_close(model(ids).last_hidden_state, expected, atol=1e-4, rtol=1e-4)
