"""Saves and loads only what was trained. The backbone comes from its own source."""

from dataclasses import asdict
from typing import TypeVar

from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from plainmed.errors import ModelError
from plainmed.model.config import DiscriminatorConfig, ModelConfig, VerifierConfig
from plainmed.model.discriminator import Discriminator
from plainmed.model.gensim import Gensim
from plainmed.model.verifier import FactVerifier
from plainmed.runtime.folder import ModelFolder

M = TypeVar("M", bound=nn.Module)


def trained_tensors(model: nn.Module) -> dict[str, Tensor]:
    return {name: tensor.detach() for name, tensor in model.named_parameters() if tensor.requires_grad}


def save_adapters(model: nn.Module, folder: ModelFolder) -> None:
    save_file({name: tensor.half().cpu() for name, tensor in trained_tensors(model).items()}, folder.adapters)


def load_adapters(model: nn.Module, folder: ModelFolder) -> None:
    """Loads the parts that the model has, so an ablation can branch from a full model."""
    stored, wanted = load_file(folder.adapters), trained_tensors(model)
    shared = {name: tensor for name, tensor in stored.items() if name in wanted}
    if not shared or any(tensor.shape != wanted[name].shape for name, tensor in shared.items()):
        raise ModelError(f"The adapters in {folder.path} were trained for another backbone or rank.")
    model.load_state_dict(shared, strict=False)


def save(model: Gensim | FactVerifier | Discriminator, folder: ModelFolder) -> None:
    folder.write_config(asdict(model.config))
    save_adapters(model, folder)


def _load(model: M, folder: ModelFolder) -> M:
    load_adapters(model, folder)
    return model.eval()


def load(folder: ModelFolder) -> Gensim:
    return _load(Gensim(ModelConfig(**folder.read_config())), folder)


def load_verifier(folder: ModelFolder) -> FactVerifier:
    return _load(FactVerifier(VerifierConfig(**folder.read_config())), folder)


def load_discriminator(folder: ModelFolder) -> Discriminator:
    return _load(Discriminator(DiscriminatorConfig(**folder.read_config())), folder)
