"""The paper's recipes: in the layers that are used, nothing learns, an adapter, or everything."""

from collections.abc import Mapping
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from ta_language_planner.palme.model import PalmE
from torch import Tensor, nn


def prepare(model: PalmE, recipe: str, rank: int) -> list[Tensor]:
    """Sets what learns, and returns those of its weights that are pretrained."""
    model.lm.requires_grad_(False)
    body: Any = model.lm.get_decoder()
    used = range(model.config["layers"])
    if recipe == "lora":
        targets = [
            f"layers.{k}.{name}"
            for k in used
            for name, module in body.layers[k].named_modules()
            if isinstance(module, nn.Linear)
        ]
        inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=targets), body)
    elif recipe == "full":
        body.layers[: len(used)].requires_grad_(True)
    learning = [weight for weight in model.lm.parameters() if weight.requires_grad]
    for weight in learning:
        weight.data = weight.data.float()
    return list(learning) if recipe == "full" else []


def matrices(model: PalmE, pretrained: list[Tensor]) -> list[Tensor]:
    """Those that learn and are new. Muon would cost more than the step on the pretrained ones."""
    old = set(map(id, pretrained))
    return [w for w in model.parameters() if w.requires_grad and w.ndim == 2 and id(w) not in old]


def learned(model: PalmE) -> dict[str, Tensor]:
    """What to save, with an adapter named as `merge_adapter` takes it."""
    weights = model.named_parameters()
    return {name.replace(".default.", "."): w for name, w in weights if w.requires_grad}


@torch.no_grad()
def restore(model: PalmE, saved: Mapping[str, Tensor]) -> None:
    for name, weight in learned(model).items():
        weight.copy_(saved[name])


class PlainText:
    """Co-training on prose. The later layers never change, so the whole model reads prose as it did
    for as long as the first ones pass on what they did. Only those need to be run."""

    def __init__(self, model: PalmE, prose: list[list[int]]) -> None:
        """`model` must not have learned anything yet."""
        self._model, self._prose = model, torch.tensor(prose, device=model.lm.device)
        with torch.no_grad():
            self._untuned = torch.cat([self._states(part) for part in self._prose.split(32)])

    def drift(self, count: int) -> Tensor:
        """The relative squared error of the states of `count` passages."""
        picked = torch.randint(len(self._prose), (count,))
        untuned = self._untuned[picked].float()
        errors = (self._states(self._prose[picked]).float() - untuned).square().sum(-1)
        return (errors / untuned.square().sum(-1)).mean()

    def _states(self, tokens: Tensor) -> Tensor:
        places = torch.arange(tokens.shape[1], device=tokens.device)
        bias = torch.where(places[:, None] >= places, 0.0, -torch.inf)[None, None]
        words = self._model.lm.get_input_embeddings()(tokens)
        return self._model.first_layers(words, places[None], bias)
