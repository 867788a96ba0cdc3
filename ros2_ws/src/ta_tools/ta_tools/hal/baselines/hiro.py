"""HIRO (Nachum et al. 2018): subgoals are states, and old ones are corrected before replay.

The paper's levels are continuous. Here both are DQNs, and a subgoal shifts one object by one of
16 offsets.
"""

import numpy as np
import torch
from ta_core.signals import Array
from ta_learning.devices import send
from ta_learning.dqn import DoubleDQN, Transitions, action_values, epsilon_greedy
from ta_learning.relational import RelationalQ
from ta_learning.replay import Replay, Steps
from ta_sim.clevr.objects import COUNT, Integers
from ta_sim.clevr.physics import DIRECTIONS
from torch import Tensor, nn

from ta_tools.hal.baselines.flat import Flat
from ta_tools.hal.high.long_tasks import TaskConfig, TaskWorlds
from ta_tools.hal.high.network import ObjectQ
from ta_tools.hal.pairs import DEVICE, OBJECT_SIZE, object_features

_OFFSETS = np.concatenate([0.25 * DIRECTIONS, 0.5 * DIRECTIONS])
_SHIFTS = np.einsum("ij,ox->iojx", np.eye(COUNT), _OFFSETS).reshape(-1, COUNT, 2)
"""(subgoals, objects, 2), in metres."""
_DISCOUNT, _EPSILON, _BATCH, _MEMORY = 0.5, 0.1, 128, 200_000


class _Worker(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.values = RelationalQ(OBJECT_SIZE + 2, OBJECT_SIZE + 2, 0, width, len(DIRECTIONS))

    def forward(self, objects: Tensor) -> Tensor:
        values: Tensor = self.values(objects, objects, objects[:, 0, :0])
        return values.flatten(1)


def _told(xy: Array, kinds: Integers, goal: Array) -> dict[str, Tensor]:
    to_go = send(4 * (goal - xy), DEVICE).float()
    return {"objects": torch.cat([object_features(xy, kinds), to_go], -1)}


class Hiro(Flat):
    def __init__(self, config: TaskConfig) -> None:
        super().__init__(config)
        self._worker, self._memory = _Worker(config.width).to(DEVICE), Replay(_MEMORY)
        self._worker_learner = DoubleDQN(self._worker, logits=False, tracking=config.tracking)
        self.learned.append(self._worker)

    def build(self) -> nn.Module:
        return ObjectQ(self.config.width, self.config.rounds, len(_OFFSETS))

    def carry_out(self, tasks: TaskWorlds, which: Integers, decisions: Integers) -> Steps:
        worlds, firsts = tasks.worlds, []
        goal, exploring = worlds.xy[which] + _SHIFTS[decisions], self._worker.training
        for _ in range(self.config.patience):
            before, kinds = worlds.xy[which], worlds.kinds[which]
            values = action_values(self._worker, _told(before, kinds, goal))
            pushes = epsilon_greedy(values, _EPSILON * exploring, self.rng)
            tasks.push(pushes, which)
            firsts.append(pushes)
            step = {"before": before, "after": worlds.xy[which], "kinds": kinds}
            self._memory.add({**step, "goal": goal, "push": pushes})
            which, goal = which[~tasks.over[which]], goal[~tasks.over[which]]
            if not len(which):
                break
        return {"first_push": firsts[0]}

    def decisions(self, steps: Steps) -> Integers:
        """The off-policy correction: the subgoal for which today's worker would push most alike.

        The candidates are the one that was set, and the one nearest to what happened.
        """
        moved = (steps["after"] - steps["before"]).reshape(-1, 1, 2 * COUNT)
        nearest = np.square(moved - _SHIFTS.reshape(1, -1, 2 * COUNT)).sum(-1).argmin(-1)
        regrets = []
        for subgoal in (steps["decision"], nearest):
            told = _told(steps["before"], steps["kinds"], steps["before"] + _SHIFTS[subgoal])
            values = action_values(self._worker, told).cpu().numpy()
            regrets.append(values.max(-1) - values[np.arange(len(values)), steps["first_push"]])
        return np.where(regrets[0] <= regrets[1], steps["decision"], nearest)

    def loss(self, replay: Replay) -> Tensor:
        steps = self._memory.sample(_BATCH, self.rng)
        before, after = (
            _told(steps[w], steps["kinds"], steps["goal"]) for w in ("before", "after")
        )
        # The distance gained. The paper's distance left trained the worker far more slowly.
        gaps = [seen["objects"][..., -2:].flatten(1).norm(dim=-1) for seen in (before, after)]
        reward = gaps[0] - gaps[1]
        discount = torch.full_like(reward, _DISCOUNT)
        batch = Transitions(before, send(steps["push"], DEVICE), reward, discount, after)
        return super().loss(replay) + self._worker_learner.loss(batch)
