import json

import pytest
import torch

from plainmed.model import storage
from plainmed.model.config import ModelConfig
from plainmed.model.gensim import Gensim
from plainmed.runtime.folder import ModelFolder
from plainmed.runtime.persona import Persona
from plainmed.training.attempts import Attempt, mark, readability_reward
from plainmed.training.recipe import Reinforcement, read_recipe
from plainmed.training.reinforcement import policy_loss, train_reinforcement
from plainmed.training.reward import Reward


def test_equations_4_and_5():
    torch.manual_seed(0)
    logits, before = torch.randn(2, 2, 2, 3)
    labels = torch.tensor([[0, 2], [1, -100]])
    ours, theirs = (torch.distributions.Categorical(logits=x) for x in (logits, before))
    steps, divergences = ours.log_prob(labels.clamp(min=0)), torch.distributions.kl_divergence(ours, theirs)
    divergence = (divergences[0].sum() + divergences[1, 0]) / 2
    expected = -((1 - 0.25) * steps[0].sum() + (0.25 - 1) * steps[1, 0]) / 2 + 0.1 * divergence
    assert policy_loss(logits, before, labels, torch.tensor([[1, 0.25]]), 0.1)["loss"] == pytest.approx(expected)


def test_a_rewrite_that_fails_the_check_never_outscores_one_that_passes():
    source, wrong = "Administer 5 mg intravenously immediately.", "Give 6 mg in a vein now."
    right = "Administer 5 mg through a vein right away."
    reward = Reward(Reinforcement(), torch.device("cpu"))
    parts = reward([Attempt(source, "", text, wrong) for text in (right, wrong, "")])
    assert parts["sari"][1] > parts["sari"][0] and parts["readability"][1] > parts["readability"][0]
    assert parts["reward"].tolist() == [
        pytest.approx(1 + (0.4 * parts["sari"] + 0.1 * parts["readability"])[0].item()),
        0,
        0,
    ]


def test_a_stub_earns_no_more_for_readability_than_a_plain_sentence():
    assert readability_reward("Go.") == readability_reward("Take one pill each day with food.") == 1


def test_the_policy_moves_toward_its_reward(tiny, pairs_file, tmp_path, monkeypatch):
    torch.manual_seed(0)
    storage.save(Gensim(ModelConfig(tiny["bart"], rank=4)), ModelFolder(tmp_path / "start"))
    (path := tmp_path / "recipe.toml").write_text(f"""
        output = '{tmp_path / "out"}'
        start_from = '{tmp_path / "start"}'
        reinforcement = {{beta = 0.001, samples = 32, rollout = 2}}
        data = {{sources = ['{pairs_file}'], limit = 20, held_out = 0}}
        schedule = {{batch_size = 1, epochs = 2, learning_rate = 0.02}}""")
    drawn = []

    def first_token(model, inputs, seed, longest, copies, **sampling):
        labels = torch.zeros(len(inputs[0]) * copies, 1, dtype=torch.long)
        drawn[:] = torch.distributions.Categorical(logits=model(*inputs, labels).logits[:, 0]).sample().tolist()
        return [[token] for token in drawn], [""] * len(drawn)

    monkeypatch.setattr("plainmed.training.reinforcement.decode", first_token)
    monkeypatch.setattr(Reward, "__call__", lambda self, attempts: {"reward": (torch.tensor(drawn) < 150).float()})
    train_reinforcement(read_recipe(path))
    history = json.loads((tmp_path / "out/losses.json").read_text())
    assert history[0]["KL"] == pytest.approx(0, abs=1e-5) and history[-1]["KL"] > 0.1
    assert sum(row["reward"] for row in history[-5:]) > sum(row["reward"] for row in history[:5]) + 1


def test_it_runs_on_text_with_no_reference_and_with_the_papers_cosine(tiny, tmp_path):
    storage.save(Gensim(ModelConfig(tiny["t5"], rank=2)), ModelFolder(tmp_path / "start"))
    (sources := tmp_path / "sources.jsonl").write_text('{"source": "He has dyspnea at rest."}')
    (path := tmp_path / "recipe.toml").write_text(f"""
        output = '{tmp_path / "out"}'
        start_from = '{tmp_path / "start"}'
        reinforcement = {{cosine_model = '{tiny["bert"]}'}}
        data = {{sources = ['{sources}'], held_out = 0}}""")
    train_reinforcement(read_recipe(path))
    (row,) = json.loads((tmp_path / "out/losses.json").read_text())
    assert row.keys() >= {"KL", "readability", "faithfulness", "preference"} and row["sari"] == 0


def test_the_fallbacks_own_wording_earns_no_sari_over_the_fallback():
    source, reference = "He has hypertension and takes pills.", "He has high blood pressure. He takes pills."
    attempts = [
        Attempt(source, "", text, reference) for text in ("He has high blood pressure and takes pills.", reference)
    ]
    plain, over = ([mark(a, examine=False, over_fallback=flag).sari for a in attempts] for flag in (False, True))
    assert plain[0] > 0 and over == [0, pytest.approx(plain[1] - plain[0])]


def test_samples_of_one_source_share_its_encoding_and_score_as_if_alone(tiny):
    model = Gensim(ModelConfig(tiny["t5"], rank=2)).eval()
    inputs = model.inputs([(text, frozenset({Persona.PLAIN})) for text in ("He has pain.", "She is well now.")])
    labels = torch.arange(5, 17).view(4, 3)
    alone = model(*(part.repeat_interleave(2, 0) for part in inputs), labels).logits
    assert torch.allclose(model(*inputs, labels).logits, alone, atol=1e-5)
