"""Fills a weightless graph from the backbone and our adapters, and quantises it."""

import gzip
import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

_LARGE = 200_000  # elements; smaller weights are not worth quantising
_BLOCK = 64


def _weight(origin: dict[str, Any], backbone: Any, adapters: Any) -> np.ndarray:
    def read(store: Any, key: str) -> np.ndarray:
        return np.asarray(store.get_tensor(key), np.float32)

    weight = read(backbone, origin["backbone"]) if "backbone" in origin else read(adapters, origin["adapter"])
    if layer := origin.get("lora"):
        weight = weight + read(adapters, f"{layer}.lora_B.default.weight") @ read(
            adapters, f"{layer}.lora_A.default.weight"
        )
    weight = weight[origin["rows"]] if "rows" in origin else weight
    return weight.T if origin.get("transpose") else weight


class _Rewriter:
    """Each token's activations get their own scale, so no text can change another's numbers."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: dict[str, np.ndarray] = {}
        self.quantised: set[str] = set()

    def add(self, operator: str, inputs: list[str], output: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def matmul(self, node: onnx.NodeProto, weight: np.ndarray) -> None:
        (x, name), (y,) = node.input, node.output
        self.tensors |= {"last_axis": np.array([-1]), "int8_step": np.array(1 / 127, np.float32)}
        self.tensors |= {"int8_zero": np.array(128, np.uint8), "tiny": np.array(1e-20, np.float32)}
        if x not in self.quantised:
            self.quantised.add(x)
            largest = self.add("ReduceMax", [self.add("Abs", [x], f"{x}:abs"), "last_axis"], f"{x}:largest")
            scaled = self.add("Div", [x, self.add("Add", [largest, "tiny"], f"{x}:scale")], f"{x}:scaled")
            self.add("QuantizeLinear", [scaled, "int8_step", "int8_zero"], f"{x}:int8")
        steps = np.maximum(np.abs(weight).max(0), 1e-20) / 127
        self.tensors |= {f"{name}:int8": np.rint(weight / steps).astype(np.int8), f"{name}:steps": steps}
        inputs = [f"{x}:int8", f"{name}:int8", "int8_step", f"{name}:steps", "int8_zero"]
        self.add(
            "Mul",
            [self.add("MatMulIntegerToFloat", inputs, f"{y}:scaled_product", domain="com.microsoft"), f"{x}:scale"],
            y,
        )

    def blockwise_matmul(self, node: onnx.NodeProto, weight: np.ndarray) -> None:
        """Slower but finer, for the output layer, where a few huge inputs would drown the rest."""
        (x, name), (y,), (depth, width) = node.input, node.output, weight.shape
        size = math.gcd(depth, _BLOCK)
        blocks = weight.T.reshape(width, -1, size)
        steps = np.maximum(np.abs(blocks).max(-1), 1e-20) / 127
        self.tensors |= {
            f"{name}:int8": (np.rint(blocks / steps[..., None]) + 128).astype(np.uint8),
            f"{name}:steps": steps,
        }
        shape = {"K": depth, "N": width, "bits": 8, "block_size": size, "accuracy_level": 4}
        self.add("MatMulNBits", [x, f"{name}:int8", f"{name}:steps"], y, domain="com.microsoft", **shape)

    def table(self, node: onnx.NodeProto, weight: np.ndarray) -> None:
        (name, ids), (y,) = node.input, node.output
        self.tensors[f"{name}:half"] = weight.astype(np.float16)
        self.add("Cast", [self.add("Gather", [f"{name}:half", ids], f"{y}:half")], y, to=TensorProto.FLOAT)


def fill_graph(graph_file: Path, backbone_file: Path, adapters_file: Path, *, quantise: bool) -> onnx.ModelProto:
    model = onnx.load_from_string(gzip.decompress(graph_file.read_bytes()))
    graph, rewriter = model.graph, _Rewriter()
    origins = {tensor.name: json.loads(tensor.doc_string) for tensor in graph.initializer if tensor.doc_string}
    with safe_open(backbone_file, "np") as backbone, safe_open(adapters_file, "np") as adapters:
        for node in graph.node:
            if node.op_type == "Transpose" and (origin := origins.get(node.input[0])):  # a weight that is used twice
                origins[node.output[0]] = origin | {"transpose": not origin.get("transpose")}
                continue
            weights = {name: _weight(origins[name], backbone, adapters) for name in node.input if name in origins}
            # Fusion is nearly the identity, and int8 would round away all that it has learned.
            large = [
                name for name, w in weights.items() if quantise and w.size > _LARGE and "adapter" not in origins[name]
            ]
            if node.op_type == "MatMul" and large == [node.input[1]] and "rows" in origins[large[0]]:
                rewriter.blockwise_matmul(node, weights[large[0]])
            elif node.op_type == "MatMul" and large == [node.input[1]]:
                rewriter.matmul(node, weights[large[0]])
            elif node.op_type == "Gather" and large == [node.input[0]]:
                rewriter.table(node, weights[large[0]])
            else:
                rewriter.nodes.append(node)
                rewriter.tensors |= weights
    kept = [tensor for tensor in graph.initializer if tensor.name not in origins]
    filled = helper.make_graph(rewriter.nodes, graph.name, graph.input, graph.output, kept)
    opsets = [*model.opset_import, helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(filled, opset_imports=opsets, ir_version=model.ir_version)
    while rewriter.tensors:
        name, array = rewriter.tensors.popitem()
        model.graph.initializer.append(numpy_helper.from_array(array, name))
    return model


def int8_saturates() -> bool:
    """Whether this CPU clips sums of signed 8-bit products, as x86 without VNNI does. The cure halves the speed."""
    rows, columns = np.full((8, 64), 255, np.uint8), np.full((64, 16), 127, np.int8)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["x", "w"], ["y"])],
        "probe",
        [helper.make_tensor_value_info("x", TensorProto.UINT8, rows.shape)],
        [helper.make_tensor_value_info("y", TensorProto.INT32, None)],
        [numpy_helper.from_array(columns, "w")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=10)
    (product,) = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"]).run(
        None, {"x": rows}
    )
    return bool((product != 255 * 127 * 64).any())
