"""Saved weights: `NAME.safetensors` in bf16, beside `NAME.json` with their config and seed."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from ta_core.errors import ErrorCode, TaskError

VERSION = 1


def save_weights(
    folder: Path, name: str, tensors: Mapping[str, torch.Tensor], config: Mapping[str, Any]
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    compact = {
        key: value.detach().to("cpu", torch.bfloat16).contiguous() for key, value in tensors.items()
    }
    partial = folder / f"{name}.partial"
    save_file(compact, partial)
    partial.chmod(0o644)
    partial.replace(folder / f"{name}.safetensors")
    (folder / f"{name}.json").write_text(
        json.dumps({"version": VERSION, **config}, indent=2) + "\n"
    )


def load_weights(folder: Path, name: str) -> tuple[dict[str, torch.Tensor], dict[str, Any]]:
    try:
        config = json.loads((folder / f"{name}.json").read_text(encoding="utf-8-sig"))
        if config.get("version") != VERSION:
            raise ValueError(
                f"its version is {config.get('version')!r}, and this release reads {VERSION}"
            )
        return load_file(folder / f"{name}.safetensors"), config
    except (OSError, ValueError, SafetensorError) as error:
        message = f"Cannot read the weights in {folder}: {error}. Name a `./ta train` folder."
        raise TaskError(ErrorCode.BAD_INPUT, message) from error
