"""A model folder: what was trained, what it was trained on top of, and its graphs."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plainmed.errors import ModelError
from plainmed.facts.verdict import Calibration

FORMAT = 1


@dataclass(frozen=True)
class ModelFolder:
    path: Path

    @property
    def adapters(self) -> Path:
        return self.path / "adapters.safetensors"

    @property
    def config_file(self) -> Path:
        return self.path / "config.json"

    @property
    def tokens(self) -> Path:
        """The special tokens and the plain output vocabulary."""
        return self.path / "tokens.json"

    @property
    def backbone_checksum(self) -> Path:
        """The CRC-32 of the backbone's weights that the graphs were exported for."""
        return self.path / "backbone.crc32"

    @property
    def calibration(self) -> Path:
        return self.path / "calibration.json"

    def graph(self, name: str) -> Path:
        return self.path / f"{name}.onnx.gz"

    def graphs(self) -> list[Path]:
        return sorted(self.path.glob("*.onnx.gz"))

    def read_config(self) -> dict[str, Any]:
        try:
            config: dict[str, Any] = json.loads(self.config_file.read_text("utf-8"))
        except (OSError, ValueError) as error:
            raise ModelError(f"{self.path} is not a model folder: its config.json is missing or damaged.") from error
        if (found := config.pop("format", None)) != FORMAT:
            raise ModelError(f"This release reads model format {FORMAT}, and {self.path} has format {found}.")
        return config

    def read_calibration(self) -> Calibration:
        return Calibration(**json.loads(self.calibration.read_bytes()))

    def write_config(self, config: dict[str, Any]) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        self.config_file.write_text(json.dumps({"format": FORMAT, **config}, indent=2) + "\n", "utf-8")


GENERATOR = ModelFolder(Path(__file__).parent / "weights" / "generator")
VERIFIER = ModelFolder(Path(__file__).parent / "weights" / "verifier")
