"""Loads a pretrained language model, and folds a low-rank adapter into it."""

from collections.abc import Mapping
from typing import Any

import torch
from ta_core.errors import ErrorCode, TaskError
from ta_learning.devices import best_device, fastest_dtype
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)
from transformers.utils import logging


def load_pretrained(
    lm: str, kind: Any = AutoModelForCausalLM
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """`lm` is a name on the Hugging Face hub, or a folder. A copy on disk needs no network."""
    logging.disable_progress_bar()
    device = best_device()
    for offline in (True, False):
        try:
            where = {"local_files_only": offline}
            tokenizer = AutoTokenizer.from_pretrained(lm, **where)
            # The search for an adapter has options of its own, and would go online.
            model = kind.from_pretrained(
                lm, dtype=fastest_dtype(device), adapter_kwargs=where, **where
            )
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
        else:
            return model.to(device).eval(), tokenizer
    message = f"Cannot load the language model {lm}: {cause} Check its name and the network."
    raise TaskError(ErrorCode.BAD_INPUT, message)


@torch.no_grad()
def merge_adapter(model: torch.nn.Module, adapter: Mapping[str, torch.Tensor]) -> None:
    """Adds each pair `LAYER.lora_A.weight` and `LAYER.lora_B.weight`, whose scale is one."""
    for layer in {key.rsplit(".", 2)[0] for key in adapter}:
        module = model.get_submodule(layer)
        weight = module.get_parameter("weight")
        change = (
            adapter[f"{layer}.lora_B.weight"].float() @ adapter[f"{layer}.lora_A.weight"].float()
        )
        # GPT-2's kind of layer stores its matrix transposed.
        change = change if isinstance(module, torch.nn.Linear) else change.T
        weight.copy_(weight.float() + change.to(weight.device))
