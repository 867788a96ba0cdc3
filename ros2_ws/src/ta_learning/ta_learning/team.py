"""The processes that `torchrun` starts for one run. Without it, a team of one.

On several hosts, the run's folder must be one that they share.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

import torch
from torch import distributed

from ta_learning.devices import best_device

_PATIENCE = timedelta(hours=2)
"""The others wait while the leader prepares data or scores the result."""


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1

    @classmethod
    def join(cls) -> "Team":
        if "WORLD_SIZE" not in os.environ:
            return cls()
        if not distributed.is_initialized():
            if on_gpus := best_device().type == "cuda":
                torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
            distributed.init_process_group("nccl" if on_gpus else "gloo", timeout=_PATIENCE)
        return cls(distributed.get_rank(), distributed.get_world_size())

    @property
    def leads(self) -> bool:
        """Only the leader writes files."""
        return self.rank == 0

    def wait(self) -> None:
        if self.size > 1:
            distributed.barrier()

    def agree(self, value: float) -> float:
        """The leader's value, so that all end on the same step."""
        if self.size == 1:
            return value
        shared = torch.tensor(value, dtype=torch.float64, device=best_device())
        distributed.broadcast(shared, 0)
        return float(shared)

    def average_gradients(self, parameters: Iterable[torch.Tensor]) -> None:
        """A parameter that one process's batch did not use counts there as zero."""
        if self.size == 1:
            return
        learned = list(parameters)
        own = [torch.zeros_like(p) if p.grad is None else p.grad for p in learned]
        flat = torch.cat([gradient.flatten() for gradient in own]) / self.size
        distributed.all_reduce(flat)
        for p, mean in zip(learned, flat.split([p.numel() for p in learned]), strict=True):
            p.grad = mean.view(p.shape).to(p.dtype)
