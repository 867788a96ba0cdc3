"""What learns in the language model: nothing, a low-rank adapter, or everything.

The layers' weights are stacked, and an adapter is merged into them once a step. A model this
small spends its time on a GPU starting kernels, and this starts half as many as peft's layers do.
"""

import re
from collections import defaultdict

import torch
from torch import Tensor, nn


class Recipe(nn.Module):
    def __init__(self, lm: nn.Module, recipe: str, rank: int) -> None:
        super().__init__()
        lm.requires_grad_(False)
        linear = {f"{name}.weight" for name, m in lm.named_modules() if isinstance(m, nn.Linear)}
        alike: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for name, weight in lm.named_parameters():
            in_layer = re.search(r"\.\d+\.", name)
            if recipe == "full" or (recipe == "lora" and in_layer and name in linear):
                alike[re.sub(r"\.\d+\.", ".", name)][name] = weight
        self._names = [list(group) for group in alike.values()]
        self._base = [torch.stack(list(group.values())) for group in alike.values()]
        self._dtype = next(lm.parameters()).dtype
        self.whole, self.down, self.up = (nn.ParameterList() for _ in range(3))
        for base in self._base:
            if recipe == "full":
                self.whole.append(base.float())
            else:
                layers, outputs, inputs = base.shape
                self.down.append((torch.randn(layers, rank, inputs) / inputs**0.5).to(base.device))
                self.up.append(torch.zeros(layers, outputs, rank, device=base.device))
        if recipe == "full":
            self._base = []

    def weights(self) -> dict[str, Tensor]:
        """Those of the language model that differ from the pretrained ones, as they now stand."""
        stacks = [whole.to(self._dtype) for whole in self.whole] or [
            torch.baddbmm(base, up.to(self._dtype), down.to(self._dtype))
            for base, up, down in zip(self._base, self.up, self.down, strict=True)
        ]
        return self._unstacked(stacks, "weight")

    def learned(self) -> dict[str, Tensor]:
        """What to save, with an adapter named as `merge_adapter` takes it."""
        if not self.up:
            return self.weights()
        down, up = list(self.down), list(self.up)
        return self._unstacked(down, "lora_A.weight") | self._unstacked(up, "lora_B.weight")

    def _unstacked(self, stacks: list[Tensor], ending: str) -> dict[str, Tensor]:
        return {
            "lm." + re.sub("weight$", ending, name): weight
            for names, stack in zip(self._names, stacks, strict=True)
            for name, weight in zip(names, stack.unbind(), strict=True)
        }


def fuse_norms(lm: nn.Module) -> None:
    """Swaps each RMS norm that is spelled out in seven kernels for torch's own."""
    for name, module in list(lm.named_modules()):
        if type(module).__name__ == "LlamaRMSNorm":
            weight = module.get_parameter("weight")
            fused = nn.RMSNorm(len(weight), float(module.variance_epsilon))
            fused.weight = weight
            lm.set_submodule(name, fused)
