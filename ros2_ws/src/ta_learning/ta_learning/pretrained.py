"""Models and tokenizers from the Hugging Face hub."""

from typing import Any

from ta_core.errors import ErrorCode, TaskError
from transformers.utils import logging

from ta_learning.devices import best_device, fastest_dtype


def pretrained(kind: Any, name: str, **options: Any) -> Any:
    """`kind.from_pretrained` of a name on the hub, or a folder. A copy on disk needs no network."""
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    for offline in (True, False):
        if "dtype" in options:  # A model's search for an adapter has options of its own.
            options["adapter_kwargs"] = {"local_files_only": offline}
        try:
            return kind.from_pretrained(name, local_files_only=offline, **options)
        except Exception as error:  # The hub's errors share no base class with its HTTP client's.
            cause = str(error).partition("\n")[0]
    message = f"Cannot load the model {name}: {cause} Check its name and the network."
    raise TaskError(ErrorCode.BAD_INPUT, message)


def pretrained_model(kind: Any, name: str) -> Any:
    """Ready to run, on the best device and in its fastest number type."""
    device = best_device()
    return pretrained(kind, name, dtype=fastest_dtype(device)).to(device).eval()
