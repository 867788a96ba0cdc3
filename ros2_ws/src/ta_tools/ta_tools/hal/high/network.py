"""The Q network of the long tasks. One serves all six, since it sees the task's conditions."""

import math

import numpy as np
import torch
from ta_core.signals import Array
from ta_core.workspace import SIDES
from ta_learning.devices import send
from ta_learning.relational import mlp
from ta_sim.clevr.objects import Integers, Mask
from ta_sim.clevr.statements import IS_GOAL
from ta_sim.clevr.tasks import RELATIONS, met
from torch import Tensor, nn

from ta_tools.hal.pairs import DEVICE, PairNetwork, object_features


def observe(xy: Array, kinds: Integers, wanted: Mask) -> dict[str, Tensor]:
    """The objects, which conditions the task has, and which conditions hold."""
    true = met(xy)
    return {
        "objects": object_features(xy, kinds),
        "wanted": send(wanted, DEVICE),
        "true": send(true, DEVICE),
    }


class TaskNetwork(nn.Module):
    """Features of each pair, and the value of the scene as a whole. Subclasses add the actions."""

    def __init__(self, width: int, rounds: int) -> None:
        super().__init__()
        self.trunk = PairNetwork(width, rounds, extra_size=4 * RELATIONS)
        self.value = mlp(width, width, 1)

    def features(self, objects: Tensor, wanted: Tensor, true: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, n, n, width) and (batch, 1)."""
        status = torch.cat([wanted & true, wanted & ~true], -1).float()
        pairs = self.trunk(objects, torch.cat([status, status.transpose(1, 2)], -1))
        return pairs, self.value(pairs.sum((1, 2)) / 8)


class InstructionQ(TaskNetwork):
    """The value of giving each of the 80 instructions. Those that hold already are barred."""

    def __init__(self, width: int, rounds: int) -> None:
        super().__init__(width, rounds)
        self.advantage = mlp(width, width, len(SIDES))
        self.goals = nn.Buffer(torch.from_numpy(np.flatnonzero(IS_GOAL)), persistent=False)

    def forward(self, objects: Tensor, wanted: Tensor, true: Tensor) -> Tensor:
        pairs, value = self.features(objects, wanted, true)
        advantage = self.advantage(pairs).float().masked_fill(true[..., : len(SIDES)], -math.inf)
        return value + advantage.flatten(1)[:, self.goals]


class ObjectQ(TaskNetwork):
    """`outputs` values for each object, such as one for each direction of a push."""

    def __init__(self, width: int, rounds: int, outputs: int) -> None:
        super().__init__(width, rounds)
        self.advantage = mlp(width, width, outputs)

    def forward(self, objects: Tensor, wanted: Tensor, true: Tensor) -> Tensor:
        pairs, value = self.features(objects, wanted, true)
        return value + self.advantage(pairs.sum(2) / 3).float().flatten(1)
