"""Where each family of backbones keeps the modules that GENSIM attaches to."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import Linear as LoraLinear
from torch import nn
from transformers.activations import NewGELUActivation

from plainmed.errors import InputError


def layers_of(stack: Any) -> nn.ModuleList:
    """The layers of a T5, BART or BERT-like encoder or decoder."""
    for owner in (stack, getattr(stack, "encoder", None)):
        for name in ("block", "layers", "layer"):
            if isinstance(layers := getattr(owner, name, None), nn.ModuleList):
                return layers
    raise InputError(f"A backbone must be of the T5, BART or BERT family, not {type(stack).__name__}.")


def closing_norm(encoder: Any) -> nn.Module:
    """What follows the last layer: a norm in T5, nothing in BART."""
    return getattr(encoder, "final_layer_norm", nn.Identity())


def last_norm(encoder: Any) -> Any:
    """The norm that the encoder's output comes out of."""
    return getattr(encoder, "final_layer_norm", None) or layers_of(encoder)[-1].final_layer_norm


def add_adapters(model: nn.Module, layers: Iterable[nn.Module], rank: int) -> None:
    """Puts LoRA on every linear module in these layers, and freezes all that the model holds so far."""
    linears = {module for layer in layers for module in layer.modules() if isinstance(module, nn.Linear)}
    targets = [name for name, module in model.named_modules() if module in linears]
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=targets), model)


def folded(layer: LoraLinear) -> nn.Linear:
    """An adapted layer as one matrix. It is a copy, since a loaded weight may be shared with another layer."""
    base: Any = layer.get_base_layer()
    merged = nn.Linear(base.in_features, base.out_features, device="meta")
    merged.weight, merged.bias = nn.Parameter(base.weight + layer.get_delta_weight("default"), False), base.bias
    return merged


@contextmanager
def merged_adapters(model: nn.Module) -> Iterator[None]:
    """While open, each adapted layer is one matrix, which decodes faster."""
    adapted = {name: module for name, module in model.named_modules() if isinstance(module, LoraLinear)}
    for name, module in adapted.items():
        model.set_submodule(name, folded(module))
    try:
        yield
    finally:
        for name, module in adapted.items():
            model.set_submodule(name, module)


def fuse_activations(model: nn.Module) -> None:
    """Swaps T5's spelled-out GELU for PyTorch's single kernel of the same function."""
    for module in list(model.modules()):
        if isinstance(getattr(module, "act", None), NewGELUActivation):
            module.act = nn.GELU(approximate="tanh")


def query_projections(decoder: nn.Module) -> list[Any]:
    return [module for name, module in decoder.named_modules() if name.endswith((".q", ".q_proj"))]
