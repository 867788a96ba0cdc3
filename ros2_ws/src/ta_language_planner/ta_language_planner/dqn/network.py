"""The high level's Q network: the value of each instruction, for any number of objects."""

import math
from pathlib import Path

import torch
from ta_core.checker import Fact
from ta_core.scene import Scene
from ta_core.workspace import Workspace
from ta_learning.relational import mlp
from ta_learning.weights import open_weights, save_weights, shipped
from torch import Tensor, nn

from ta_language_planner.dqn.features import OBJECT, PAIR, observe
from ta_language_planner.dqn.tasks import SOLO, Task

SHIPPED = shipped("ta_language_planner.dqn")
_NAME = "dqn"
_ROUNDS = 2
_TYPICAL_COUNT = 6


class InstructionQ(nn.Module):
    """A relational network, whose rounds pass news along pairs and across the whole table."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embed = nn.Linear(OBJECT, 2 * width)
        self.relations = nn.ModuleList(_Pairs(width, width) for _ in range(_ROUNDS))
        self.updates = nn.ModuleList(mlp(3 * width, 2 * width, 2 * width) for _ in range(_ROUNDS))
        self.surveys = nn.ModuleList(nn.Linear(4 * width, 2 * width) for _ in range(_ROUNDS))
        self.pair_head, self.solo_head = _Pairs(width, 1), mlp(2 * width, 2 * width, SOLO)

    def forward(self, objects: Tensor, pairs: Tensor, instructions: Tensor) -> Tensor:
        """A batch of `features.observe` to logits (batch, n * (SOLO + n)); -inf outside the set."""
        things = self.embed(objects)
        for relate, update, survey in zip(self.relations, self.updates, self.surveys, strict=True):
            news = relate(things, pairs).max(2).values
            things = things + update(torch.cat([things, news], -1))
            # The sum can count what is left to do, which sets the value.
            whole = torch.cat([things.max(1).values, things.relu().sum(1) / _TYPICAL_COUNT], -1)
            things = things + survey(whole)[:, None]
        logits = torch.cat([self.solo_head(things), self.pair_head(things, pairs)[..., 0]], -1)
        return logits.masked_fill(~instructions, -math.inf).flatten(1)


class _Pairs(nn.Module):
    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.ends, self.own = nn.Linear(2 * width, 2 * width), nn.Linear(PAIR, width)
        self.out = nn.Linear(width, outputs)

    def forward(self, things: Tensor, pairs: Tensor) -> Tensor:
        first, second = self.ends(things).chunk(2, -1)
        related: Tensor = self.out((self.own(pairs) + first[:, :, None] + second[:, None]).relu_())
        return related


class Commander:
    """The trained network, as the executive asks it."""

    def __init__(self, width: int) -> None:
        self.network, self._width = InstructionQ(width).eval(), width

    @classmethod
    def load(cls, folder: Path | None = None) -> "Commander":
        """Raises TaskError if the folder holds no such weights. None is the shipped ones."""
        with open_weights(folder or SHIPPED, _NAME, "dqn") as (tensors, config):
            loaded = cls(config["width"])
            loaded.network.load_state_dict(tensors)
        return loaded

    def save(self, folder: Path, training: dict[str, object]) -> None:
        config = {"width": self._width, "training": training}
        save_weights(folder, _NAME, self.network.state_dict(), config)

    @torch.no_grad()
    def best(self, task: Task, scene: Scene, area: Workspace, count: int) -> list[Fact]:
        """The instructions of highest value, the best first."""
        seen = {name: torch.as_tensor(v)[None] for name, v in observe(task, scene, area).items()}
        values = self.network(**seen)[0]
        ranked = values.topk(min(count, int(values.isfinite().sum()))).indices
        return [task.instruction(action, scene, area) for action in ranked.tolist()]
