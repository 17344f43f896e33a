"""Fetches a backbone's files. This is the only use of the network, and only until the model is built."""

import logging
from pathlib import Path

from plainmed.errors import ModelError


def backbone_file(backbone: str, revision: str | None, name: str) -> Path:
    if Path(backbone).is_dir():
        return Path(backbone, name)
    from huggingface_hub import hf_hub_download  # slow to import, and rarely needed

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # a failure is reported below, in one line
    try:
        return Path(hf_hub_download(backbone, name, revision=revision))
    except Exception as error:  # its HTTP client's errors have no common base with its own
        raise ModelError(
            f"Cannot download {backbone} from huggingface.co ({type(error).__name__}). The first run needs a network."
        ) from error
