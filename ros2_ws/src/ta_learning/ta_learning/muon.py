"""The Muon optimiser (Jordan et al. 2024): momentum, made orthogonal before it is applied.

`torch.optim.Muon` takes the same steps, but always in bf16, which a CPU with AVX2 alone emulates
so slowly that it takes most of a training step.
"""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from ta_learning.devices import fastest_dtype

_MOMENTUM = 0.9
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
"""An odd polynomial, five rounds of which bring every singular value near to one."""


class Muon(torch.optim.Optimizer):
    """For matrices alone. Its steps are as large as AdamW's at the same learning rate."""

    def __init__(self, groups: Iterable[dict[str, Any]], weight_decay: float) -> None:
        super().__init__(groups, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in (w for w in group["params"] if w.grad is not None):
                momentum = self.state[weight].setdefault(
                    "momentum_buffer", torch.zeros_like(weight)
                )
                momentum.lerp_(weight.grad, 1 - _MOMENTUM)
                update = _orthogonal(weight.grad.lerp(momentum, _MOMENTUM))
                size = 0.2 * math.sqrt(max(weight.shape))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.add_(update, alpha=-group["lr"] * size)


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:  # The products are smaller the other way round.
        return _orthogonal(matrix.T).T
    x = matrix.to(fastest_dtype(matrix.device))
    x = x / x.norm().clamp(min=1e-7)
    linear, cubic, quintic = _NEWTON_SCHULZ
    for _ in range(5):
        square = x @ x.T
        x = x.addmm(square.addmm(square, square, beta=cubic, alpha=quintic), x, beta=linear)
    return x
