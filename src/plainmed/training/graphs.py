"""Exports a PyTorch module as an ONNX graph without weights. Each weight is left as a note of where it comes from."""

import gzip
import hashlib
import json
import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnx import numpy_helper
from peft.tuners.lora import Linear as LoraLinear
from safetensors import safe_open
from torch import Tensor, nn

from plainmed.model.backbones import folded
from plainmed.runtime.cache import checksum
from plainmed.runtime.folder import ModelFolder
from plainmed.runtime.hub import backbone_file

Origins = dict[str, dict[str, Any]]


def _digest(array: np.ndarray) -> str:
    return hashlib.sha1(np.ascontiguousarray(array, np.float32).data).hexdigest() + str(array.shape)


def note_origin(origins: Origins, tensor: Tensor, origin: dict[str, Any]) -> None:
    """The exporter renames and transposes weights, so they are recognised by their content."""
    array = tensor.detach().numpy()
    origins[_digest(array)] = origin
    if array.ndim == 2:
        origins.setdefault(_digest(array.T), origin | {"transpose": True})


def origin_of(origins: Origins, tensor: Tensor) -> dict[str, Any]:
    return origins[_digest(tensor.detach().numpy())]


def merge_adapters(model: nn.Module, folder: ModelFolder) -> Origins:
    """Folds the adapters into the model's layers, and returns where every weight comes from."""
    origins: Origins = {}
    config = folder.read_config()
    weights = backbone_file(config["backbone"], config["revision"], "model.safetensors")
    folder.backbone_checksum.write_text(f"{checksum(weights)}\n")
    with safe_open(weights, "pt") as stored:
        for key in stored.keys():  # noqa: SIM118 (not a dict)
            note_origin(origins, stored.get_tensor(key).float(), {"backbone": key})
    for name, module in list(model.named_modules()):
        if isinstance(module, LoraLinear):
            merged = folded(module)
            note_origin(origins, merged.weight, origin_of(origins, module.weight) | {"lora": name})
            model.set_submodule(name, merged)
        elif type(module).__name__ == "T5LayerNorm":  # the same function, as one ONNX operator
            norm = nn.RMSNorm(len(module.weight), module.variance_epsilon)
            norm.weight = module.weight
            model.set_submodule(name, norm)
    for name, tensor in model.named_parameters():
        if tensor.requires_grad:
            note_origin(origins, tensor, {"adapter": name})
    return origins


def export_graph(
    module: nn.Module,
    inputs: dict[str, Any],
    shapes: dict[str, Any],
    outputs: Sequence[str],
    origins: Origins,
    path: Path,
) -> None:
    names = [
        part
        for name, value in inputs.items()
        for part in ([f"{name}{index}" for index in range(len(value))] if isinstance(value, list) else [name])
    ]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            dynamic_shapes=tuple(shapes[name] for name in inputs),
            input_names=names,
            output_names=list(outputs),
            opset_version=23,
            verbose=False,
        )
    assert program is not None
    graph = program.model_proto
    for tensor in graph.graph.initializer:
        is_float = tensor.data_type == tensor.FLOAT and len(tensor.dims) > 0
        if is_float and (origin := origins.get(_digest(numpy_helper.to_array(tensor)))):
            tensor.ClearField("raw_data")
            tensor.doc_string = json.dumps(origin)
    # The exporter records stack traces, with the paths of this computer.
    whole: Any = graph.graph
    for part in (graph, whole, *whole.node, *whole.initializer, *whole.input, *whole.output, *whole.value_info):
        part.ClearField("metadata_props")
    path.write_bytes(gzip.compress(graph.SerializeToString(), mtime=0))
