"""Builds a runnable model on first use, and keeps it. The build is atomic and safe between processes."""

import hashlib
import json
import shutil
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Literal

import onnxruntime as ort
from huggingface_hub.constants import HF_ASSETS_CACHE
from tokenizers import Tokenizer

from plainmed.errors import ModelError
from plainmed.runtime.folder import ModelFolder
from plainmed.runtime.hub import backbone_file

Precision = Literal["int8", "fp32"]
_BUILD_VERSION = 4
_MANIFEST = "manifest.json"


def _providers() -> list[str]:
    return [name for name in ("CUDAExecutionProvider", "CPUExecutionProvider") if name in ort.get_available_providers()]


def _options() -> ort.SessionOptions:
    ort.disable_telemetry_events()
    options = ort.SessionOptions()
    options.log_severity_level = 4
    # Sessions take turns, so one must not keep spinning on the cores once its run is over.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return options


def checksum(path: Path) -> int:
    if not path.stat().st_size:
        return 0
    with path.open("rb") as stream, mmap(stream.fileno(), 0, access=ACCESS_READ) as data:
        return zlib.crc32(data)


def _build(folder: ModelFolder, precision: Precision, target: Path) -> None:
    from safetensors import SafetensorError  # these are slow to import, and needed once
    from tqdm import tqdm

    from plainmed.runtime.weighting import fill_graph, int8_saturates

    config = folder.read_config()
    backbone, revision = config["backbone"], config["revision"]
    weights, tokenizer = (backbone_file(backbone, revision, name) for name in ("model.safetensors", "tokenizer.json"))
    damaged = f"The copy of {backbone} is damaged. Delete {weights.resolve().parent} and run again."
    if checksum(weights) != int(folder.backbone_checksum.read_text()):
        raise ModelError(damaged)
    try:
        Tokenizer.from_file(str(tokenizer)).save(str(target / "tokenizer.json"))
    except Exception as error:  # tokenizers raises nothing narrower
        raise ModelError(damaged) from error
    for graph in tqdm(folder.graphs(), f"Preparing {backbone}, once", unit="graph", file=sys.stderr, leave=False):
        try:
            model = fill_graph(graph, weights, folder.adapters, quantise=precision == "int8")
        except SafetensorError as error:
            raise ModelError(f"The weights of {backbone} or of {folder.path} are damaged.") from error
        options, name = _options(), graph.name.removesuffix(".gz")
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(target / name)
        options.add_session_config_entry("session.optimized_model_external_initializers_file_name", f"{name}.data")
        options.add_session_config_entry("session.x64quantprecision", str(int(int8_saturates())))
        data, model = model.SerializeToString(), None  # type: ignore[assignment]
        ort.InferenceSession(data, options, _providers())
    files = {path.name: checksum(path) for path in target.iterdir()}
    (target / _MANIFEST).write_text(json.dumps(files))


class BuiltModel:
    def __init__(self, folder: ModelFolder, precision: Precision | None = None) -> None:
        # ONNX Runtime's int8 products have no CUDA kernel.
        precision = precision or ("int8" if len(_providers()) == 1 else "fp32")
        folder.read_config()
        if not (folder.graphs() and folder.adapters.exists() and folder.backbone_checksum.exists()):
            raise ModelError(f"{folder.path} lacks the adapters, graphs or checksum that `plainmed train` writes.")
        key = hashlib.sha256(repr((_BUILD_VERSION, ort.__version__, _providers(), precision)).encode())
        for path in (folder.config_file, folder.adapters, *folder.graphs()):
            key.update(path.read_bytes())
        self.path = Path(HF_ASSETS_CACHE, "plainmed", key.hexdigest()[:20])
        if self.path.exists():
            self._verify()
        else:
            self._build_once(folder, precision)

    def _build_once(self, folder: ModelFolder, precision: Precision) -> None:
        from filelock import FileLock

        partial = self.path.with_suffix(".partial")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock")):
                if not self.path.exists():
                    shutil.rmtree(partial, ignore_errors=True)
                    partial.mkdir()
                    _build(folder, precision, partial)
                    partial.rename(self.path)
        except OSError as error:
            raise ModelError(f"Cannot write the model to {self.path.parent}: {error.strerror}.") from error

    def _verify(self) -> None:
        try:
            files = json.loads((self.path / _MANIFEST).read_bytes())
            with ThreadPoolExecutor() as pool:
                intact = list(pool.map(checksum, (self.path / name for name in files))) == list(files.values())
        except (OSError, ValueError):
            intact = False
        if not intact:
            shutil.rmtree(self.path, ignore_errors=True)
            raise ModelError(f"The cached model in {self.path} was damaged, and is removed. Run again to rebuild it.")

    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self.path / "tokenizer.json"))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        return tokenizer

    def session(self, name: str) -> ort.InferenceSession:
        options = _options()
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL  # done by the build
        options.enable_mem_pattern = False  # shapes change at every run
        return ort.InferenceSession(self.path / f"{name}.onnx", options, _providers())
