"""Pretrained models from the Hugging Face hub. One that is on disk never touches the network."""

import sys
from contextlib import suppress
from pathlib import Path

from huggingface_hub import model_info, snapshot_download
from ta_core.errors import ErrorCode, TaskError

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
SIGLIP = "google/siglip-base-patch16-224"
SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
DINOV2 = "facebook/dinov2-small"
MODELS = (SMOLLM, SIGLIP, SMOLVLM, DINOV2)
"""All that the stack and its default training load. `./ta setup` downloads them."""

# A repository also holds ONNX copies and training logs, several times the size.
_WEIGHTS = "model*.safetensors"
_NEEDED = ["*.json", "merges.txt", _WEIGHTS]
_PATIENCE = 5.0
"""Seconds for the hub's first answer."""


def model_folder(name: str) -> Path:
    """The files of a model, given as a folder or by its name on the hub.

    Downloads what is missing. Raises TaskError if it cannot.
    """
    if Path(name).is_dir():
        return Path(name)
    with suppress(OSError, ValueError):  # Absent, partly there, or no name of a model.
        folder = Path(snapshot_download(name, allow_patterns=_NEEDED, local_files_only=True))
        if any(folder.glob(_WEIGHTS)):
            return folder
    try:
        model_info(name, timeout=_PATIENCE)  # The download's own first request has no time limit.
        print(f"Downloading the model {name}.", file=sys.stderr, flush=True)
        return Path(snapshot_download(name, allow_patterns=_NEEDED))
    except Exception as error:  # The hub's errors share no base class with its HTTP client's.
        cause = str(error).partition("\n")[0].rstrip(".")
        advice = "Run `./ta setup` with a network" if name in MODELS else "Check its name"
        raise TaskError(
            ErrorCode.BAD_INPUT,
            f"Cannot load the model {name}: it is not on disk, and did not download ({cause}). "
            f"{advice}.",
        ) from error
