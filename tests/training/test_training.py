import json
import random
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from plainmed import InputError
from plainmed.model import storage
from plainmed.model.config import ModelConfig
from plainmed.model.gensim import Gensim
from plainmed.runtime.folder import VERIFIER, ModelFolder
from plainmed.runtime.persona import Persona
from plainmed.runtime.verifier import OnnxVerifier
from plainmed.training.examples import make_examples, with_swaps
from plainmed.training.labels import gather_labels
from plainmed.training.pairs import Pair
from plainmed.training.recipe import Coherence, Data, Labels, Recipe, read_recipe
from plainmed.training.sources import gather_pairs
from plainmed.training.supervised import SupervisedLoss, train_supervised
from plainmed.training.verification import thinned

ROOT = Path(__file__).parents[2]


def example_of(source, plain, context="", terms=()):
    return make_examples(Pair(source, context, terms, {Persona.PLAIN: plain}), Data(hint_dropout=0), 1, 0)[0]


def losses_of(model, batch, **keys):
    return SupervisedLoss(model, Recipe(output="x", data=Data(), gate_predictors=0, **keys), torch.device("cpu"))(batch)


@pytest.fixture
def recipe(tiny, pairs_file, tmp_path):
    def write(name, top=""):
        (path := tmp_path / f"{name}.toml").write_text(f"""
            output = '{tmp_path / name}'
            {top}
            model = {{backbone = '{tiny["t5"]}', rank = 2}}
            data = {{pairs = ['{pairs_file}'], held_out = 0.1}}
            schedule = {{epochs = 2, batch_size = 8, checkpoint_steps = 2, learning_rate = 0.02, dropout = true}}
            coherence = {{judge = '{tiny["bert"]}'}}""")
        return read_recipe(path)

    return write


def test_a_killed_run_resumes_to_the_same_weights(recipe, monkeypatch):
    train_supervised(whole := recipe("whole"))
    calls, original = [], SupervisedLoss.__call__

    def dying(self, batch):
        calls.append(torch.is_grad_enabled())
        if sum(calls) == 6 and calls[-1]:
            raise KeyboardInterrupt
        return original(self, batch)

    monkeypatch.setattr(SupervisedLoss, "__call__", dying)
    with pytest.raises(KeyboardInterrupt):
        train_supervised(killed := recipe("killed"))
    train_supervised(killed)
    expected, found = (load_file(ModelFolder(run.output).adapters) for run in (whole, killed))
    assert all(torch.equal(expected[name], found[name]) for name in expected)
    history = json.loads((killed.output / "losses.json").read_text())
    assert sum(calls) == len(history) + 2  # the step that died, and the one since the last checkpoint
    checked = [row["validation"] for row in history if "validation" in row]
    assert checked[-1] < checked[0]
    assert (killed.output / "losses.png").stat().st_size


def test_a_checkpoint_of_another_recipe_is_refused(recipe):
    train_supervised(recipe("run"))
    with pytest.raises(InputError, match="another recipe"):
        train_supervised(recipe("run", "gate_predictors = 0"))


def test_only_the_named_stream_is_adapted(recipe):
    tensors = storage.trained_tensors(train_supervised(recipe("run", "trains = ['domain']")))
    assert {name.split(".")[0] for name, tensor in tensors.items() if "lora_B" in name and tensor.any()} == {"domain"}


def test_equation_9_and_that_coherence_reaches_the_decoder(tiny):
    model = Gensim(ModelConfig(tiny["t5"], rank=2)).eval()
    batch = [example_of("a", "It hurts. Rest now."), example_of("a", "Eat well. Walk more.")]
    both, alone = (
        losses_of(model, batch, coherence=Coherence(weight=w, margin=2, judge=tiny["bert"])) for w in (0.3, 0)
    )
    assert both["loss"].item() == pytest.approx((alone["loss"] + 0.3 * both["coherence"]).item())
    both["coherence"].backward()
    assert model.backbone.decoder.block[0].layer[0].SelfAttention.v.lora_B["default"].weight.grad.any()


def test_the_edit_weight_changes_the_loss_only_where_the_target_is_edited(tiny):
    model, plain = Gensim(ModelConfig(tiny["t5"], rank=2)).eval(), {"coherence": Coherence(weight=0)}
    for source, is_same in (("Rest at home now.", True), ("Rest at work now.", False)):
        light, heavy = (
            losses_of(model, [example_of(source, "Rest at home now.")], edit_weight=w, **plain) for w in (1, 5)
        )
        assert torch.isclose(light["loss"], heavy["loss"]) == is_same


def test_examples_copy_names_and_numbers():
    source = "Give digoxin 0.125 mg for zorbitis."
    example = example_of(source, "Give digoxin 0.125 mg for a rash.", "Plan", (("zorbitis", "a rash"),))
    assert example.prompt == "plan | Give Drug1 Num1 mg for zorbitis [a rash]."
    assert example.target == "Give Drug1 Num1 mg for a rash."
    assert example_of(source, "Give the pill.") is None


def test_numbers_and_sides_are_swapped_alike_in_both_texts():
    swapped = with_swaps(
        example_of("Left knee: ice 20 min twice.", "Ice the left knee 20 minutes, 2 times."), random.Random(0)
    )
    number = swapped.target.split()[4]
    assert number != "20" and swapped.target == f"Ice the right knee {number} minutes, 2 times."
    assert swapped.prompt.startswith(f"Right knee: ice {number} ")
    untouched = example_of("Call right away for left arm pain.", "Call right away if your left arm hurts.")
    assert with_swaps(untouched, random.Random(0)) == untouched


def test_no_test_source_of_a_public_corpus_is_trained_on(tmp_path):
    (tmp_path / "train.csv").write_text("Expert,Simple\nIt is benign.,It is not cancer.\nIt is rare.,Few get it.\n")
    (tmp_path / "test.csv").write_text("Expert,Simple\nit is benign ,It is harmless.\n")
    assert [pair.source for pair in gather_pairs(Data(simpledc=tmp_path), random.Random(0))] == ["It is rare."]


def test_a_verifier_trains_exports_and_scores_as_in_pytorch(tiny, pairs_file, tmp_path, private_cache, cli):
    (labels := tmp_path / "labels.jsonl").write_bytes(
        b"\n".join((ROOT / "data/labels/contrasts-1.jsonl").read_bytes().splitlines()[:60])
    )
    (path := tmp_path / "verifier.toml").write_text(f"""
        output = '{tmp_path / "out"}'
        verifier = {{backbone = '{tiny["deberta"]}', rank = 2}}
        data = {{rewrites = ['{labels}'], candidates = ['{labels}'], pairs = ['{pairs_file}'], held_out = 0.3}}""")
    assert cli("train", path)[0] == 0
    folder, texts = ModelFolder(tmp_path / "out"), ("No fever.", "There is a fever.")
    model, verifier = storage.load_verifier(folder), OnnxVerifier(folder, "fp32")
    ids = torch.tensor([model.tokenizer.encode(*texts)])
    assert verifier.scores([texts]) == pytest.approx(model(ids, torch.ones_like(ids)).tolist(), abs=1e-4)
    assert verifier.calibration.thresholds["gate"] <= verifier.calibration.thresholds["check"]


def test_only_the_errors_that_are_already_caught_are_thinned(tmp_path):
    rewrites = {"The pain got worse.": False, "The pain got better.": True, "The pain may get better.": False}
    (labels := tmp_path / "labels.jsonl").write_text(
        "\n".join(json.dumps({"source": "Pain improved.", "rewrite": r, "faithful": f}) for r, f in rewrites.items())
    )
    rows = gather_labels(Labels(candidates=[str(labels)]), random.Random(0), 1)

    def kept(easy_risk):
        data = Labels(easy_risk=easy_risk, easy_share=0)
        recipe = read_recipe(ROOT / "recipes/verifier-5.toml").model_copy(
            update={"data": data, "start_from": VERIFIER.path}
        )
        return [row.faithful for row in thinned(rows, recipe, random.Random(0))]

    assert kept(-2) == [True]
    assert kept(99) == list(rewrites.values())


@pytest.mark.parametrize("path", sorted((ROOT / "recipes").glob("*.toml")), ids=lambda path: path.stem)
def test_committed_recipes_are_valid(path):
    assert read_recipe(path).output.parts[0] == "runs"


def test_a_misspelt_key_is_named(tmp_path):
    (path := tmp_path / "recipe.toml").write_text("output = 'x'\ndata = {}\nmodel = {gates = false}")
    with pytest.raises(InputError, match=r"model\.gates"):
        read_recipe(path)
