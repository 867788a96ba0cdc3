"""Saved weights: `NAME.safetensors` in bf16, beside `NAME.json` with their config and seed."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from ta_core.documents import write_safely
from ta_core.errors import ErrorCode, TaskError

VERSION = 1
Weights = tuple[dict[str, torch.Tensor], dict[str, Any]]
"""The tensors, and their config."""


def shipped(package: str) -> Path:
    """The folder of the weights that are installed with `package`."""
    return Path(str(files(package) / "weights"))


def save_weights(
    folder: Path, name: str, tensors: Mapping[str, torch.Tensor], config: Mapping[str, Any]
) -> None:
    compact = {
        key: value.detach().to("cpu", torch.bfloat16).contiguous() for key, value in tensors.items()
    }
    text = json.dumps({"version": VERSION, **config}, indent=2) + "\n"
    write_safely(folder / f"{name}.safetensors", save(compact))
    write_safely(folder / f"{name}.json", text.encode())


def load_weights(folder: Path, name: str) -> Weights:
    try:
        config = json.loads((folder / f"{name}.json").read_text(encoding="utf-8-sig"))
        version = config.get("version") if isinstance(config, dict) else None
        if version != VERSION:
            raise ValueError(f"its version is {version!r}, and this release reads {VERSION}")
        return load_file(folder / f"{name}.safetensors"), config
    except (OSError, ValueError, SafetensorError) as error:
        message = f"Cannot read the weights in {folder}: {error}. Name a `./ta train` folder."
        raise TaskError(ErrorCode.BAD_INPUT, message) from error


@contextmanager
def open_weights(folder: Path, name: str, part: str) -> Iterator[Weights]:
    """For a block that builds a model from them, and raises TaskError if they do not fit it.

    `part` is what `./ta train` calls that model.
    """
    weights = load_weights(folder, name)
    try:
        yield weights
    except (AttributeError, KeyError, TypeError, ValueError, RuntimeError) as error:
        message = f"The weights in {folder} do not fit the model. Run `./ta train {part}` again."
        raise TaskError(ErrorCode.BAD_INPUT, message) from error
