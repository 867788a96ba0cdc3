"""Pretrained models and tokenizers, as `transformers` objects."""

from typing import Any

from ta_core.errors import ErrorCode, TaskError
from transformers.utils import logging

from ta_learning.devices import best_device, fastest_dtype
from ta_learning.hub import model_folder


def pretrained(kind: Any, name: str, **options: Any) -> Any:
    """`kind.from_pretrained` of a name on the hub, or of a folder. Raises TaskError."""
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    folder = model_folder(name)
    try:
        return kind.from_pretrained(folder, **options)
    except Exception as error:  # A damaged file fails in whichever library reads it.
        cause = str(error).partition("\n")[0]
        message = f"Cannot load the model {name} from {folder}: {cause}"
        raise TaskError(ErrorCode.BAD_INPUT, message) from error


def pretrained_model(kind: Any, name: str, **options: Any) -> Any:
    """Ready to run, on the best device and in its fastest number type."""
    device = best_device()
    return pretrained(kind, name, dtype=fastest_dtype(device), **options).to(device).eval()
