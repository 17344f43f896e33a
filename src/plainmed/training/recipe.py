"""A recipe: one TOML file that says how to train a model."""

import tomllib
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt, ValidationError

from plainmed.errors import InputError
from plainmed.model.config import DiscriminatorConfig, ModelConfig, Part, VerifierConfig
from plainmed.text.reading import read_text


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class _Run(_Section):
    output: Path
    start_from: Path | None = None


class Schedule(_Section):
    seed: int = 0
    epochs: PositiveInt = 1
    batch_size: PositiveInt = 16
    learning_rate: PositiveFloat = 1e-3
    dense_learning_rate: PositiveFloat = 1e-4  # full matrices, which move far more than adapters at one rate
    precision: Literal["no", "bf16"] = "no"
    checkpoint_steps: PositiveInt = 50
    dropout: bool = False  # the backbone's own; it pays over several epochs, and is slow on a CPU
    workers: PositiveInt = 1  # processes that prepare examples and apply the rules


class PublicData(_Section):
    """The train splits, without any source that is also in a test split."""

    plaba: Path | None = None
    simpledc: Path | None = None
    longest: PositiveInt = 260  # characters of a rewrite; longer ones cost much and are unlike notes


class Data(PublicData):
    pairs: list[str] = []  # glob patterns
    articles: Path | None = None  # MedQuAD
    limit: PositiveInt | None = None  # a seeded sample of this many pairs
    held_out: float = Field(0.02, ge=0, lt=1)
    hint_dropout: float = Field(0.03, ge=0, le=1)
    lossy: bool = False  # also learn from pairs that drop or add a medicine, long number or name
    swaps: float = Field(0.0, ge=0, le=1)  # the share of examples that get other numbers and sides


class Coherence(_Section):
    weight: NonNegativeFloat = 0.1  # lambda_F; 0 switches the loss off
    margin: PositiveFloat = 0.2
    judge: str = "google-bert/bert-base-uncased"
    triples: PositiveInt = 3  # a batch


class Recipe(_Run):
    trains: list[Part] = Field(list(get_args(Part)), min_length=1)
    gate_predictors: NonNegativeFloat = 0.02  # the weight of their loss
    edit_weight: PositiveFloat = 1.0  # the loss weight of tokens that differ from the source
    model: ModelConfig = ModelConfig()
    data: Data
    schedule: Schedule = Schedule()
    coherence: Coherence = Coherence()


class Labels(_Section):
    rewrites: list[str] = []  # by other writers; these set the threshold of `check`
    candidates: list[str] = []  # by our own model; these set the threshold of the gate
    unseen_candidates: list[str] = []  # never trained on; they join the held-out candidates
    pairs: list[str] = []  # good pairs, each also given one corruption
    pair_limit: PositiveInt = 1000
    good_share: float = Field(1.0, gt=0, le=1)  # of the good candidates, which far outnumber a good model's errors
    # An error is easy if the verifier that training starts from already gives it this much risk.
    easy_risk: float = 2.0
    easy_share: float = Field(1.0, ge=0, le=1)  # of the easy errors among the candidates
    held_out: float = Field(0.12, gt=0, lt=1)
    false_alarms: float = Field(0.07, gt=0, lt=1)  # the share of good rewrites that `check` may flag
    check_threshold: float | None = None  # fixes the threshold that `false_alarms` would set
    misses: float = Field(0.02, gt=0, lt=1)  # the share of bad candidates that the gate may pass
    gate_threshold: float | None = None  # fixes the threshold that `misses` would set


class VerifierRecipe(_Run):
    verifier: VerifierConfig
    data: Labels
    schedule: Schedule = Schedule()


class Contrasts(_Section):
    preferences: list[str] = []  # objects with `better` and `worse`, as `plainmed study export` writes them
    pairs: list[str] = []  # the plain side counts as better than the source
    pair_limit: PositiveInt = 5000
    held_out: float = Field(0.1, ge=0, lt=1)


class DiscriminatorRecipe(_Run):
    discriminator: DiscriminatorConfig
    data: Contrasts
    schedule: Schedule = Schedule()


class RewardWeights(_Section):
    sari: NonNegativeFloat = 0.4
    readability: NonNegativeFloat = 0.1
    faithfulness: NonNegativeFloat = 1.0
    preference: NonNegativeFloat = 0.3
    familiarity: NonNegativeFloat = 0.0  # the paper's Zipf reward, for its ablation


class Reinforcement(_Section):
    weights: RewardWeights = RewardWeights()
    over_fallback: bool = False  # SARI counts only above the fallback's, so a timid pass earns little
    literal_share: float = Field(0.0, ge=0, le=1)  # of the sources, which get the literal try
    beta: NonNegativeFloat = 0.05  # the weight of the KL penalty
    samples: int = Field(4, ge=2)  # for each source
    temperature: PositiveFloat = 1.0  # lower keeps the samples near the greedy text, which is what readers get
    longest: PositiveInt = 128  # tokens of a sample
    rollout: PositiveInt = 1  # batches sampled at once, which keeps a GPU busy
    verifier: Path | None = None  # None: the shipped one
    discriminator: Path | None = None
    cosine_model: str | None = None  # the paper's faithfulness reward, in place of the fact check


class Sources(PublicData):
    sources: list[str] = []  # objects with `source`, and `plain` where there is a reference
    limit: PositiveInt = 100_000
    held_out: float = Field(0.02, ge=0, lt=1)


class ReinforcementRecipe(_Run):
    start_from: Path
    reinforcement: Reinforcement
    data: Sources
    schedule: Schedule = Schedule()


AnyRecipe = Recipe | VerifierRecipe | DiscriminatorRecipe | ReinforcementRecipe
_BY_SECTION: dict[str, type[AnyRecipe]] = {
    "verifier": VerifierRecipe,
    "discriminator": DiscriminatorRecipe,
    "reinforcement": ReinforcementRecipe,
}


def read_recipe(path: Path) -> AnyRecipe:
    try:
        table = tomllib.loads(read_text(path))
        return next((kind for section, kind in _BY_SECTION.items() if section in table), Recipe).model_validate(table)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not TOML: {error}.") from error
