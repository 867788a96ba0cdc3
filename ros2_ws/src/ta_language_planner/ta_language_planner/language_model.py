"""Loads a pretrained language model, and folds a low-rank adapter into it."""

from collections.abc import Mapping
from typing import Any

import torch
from ta_learning.pretrained import pretrained, pretrained_model
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)


def load_pretrained(
    lm: str, kind: Any = AutoModelForCausalLM, **options: Any
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """`lm` is a name on the Hugging Face hub, or a folder. `options` override its config."""
    tokenizer = pretrained(AutoTokenizer, lm)
    return pretrained_model(kind, lm, **options), tokenizer


def leave_vocabulary_on_disk(model: PreTrainedModel) -> None:
    """For a model that only `decode` will run, which reads few rows of the word embeddings.

    Converted to fp32, all of them fill 0.11 GB. As stored, they are mapped from the file.
    """
    table = model.get_input_embeddings()
    if table.weight.dtype == torch.float32 and table.weight.is_cpu:
        stored = pretrained(type(model), str(model.name_or_path), dtype="auto")
        table.weight.data = stored.get_input_embeddings().weight.data
        table.register_forward_hook(lambda _module, _tokens, rows: rows.float())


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
