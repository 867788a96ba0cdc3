"""The high level: a DQN whose actions are instructions, which it says to the low level in words."""

import numpy as np
import torch
from ta_core.signals import Array
from ta_learning.replay import Steps
from ta_sim.clevr.objects import Integers, shape_of
from ta_sim.clevr.statements import holding, meanings
from torch import nn

from ta_tools.hal.high.long_tasks import TaskAgent, TaskConfig, TaskWorlds
from ta_tools.hal.high.network import InstructionQ
from ta_tools.hal.low.policy import LowLevel
from ta_tools.hal.mirror import GOAL_IMAGES


class Listener:
    """A frozen low level. It reads each sentence once, and keeps what it made of it."""

    def __init__(self, low: LowLevel) -> None:
        self._low, rng = low, np.random.default_rng(0)
        with torch.no_grad():
            self._readings = low.phrasebook(rng).read_all(low.reader, rng)

    def pushes(self, xy: Array, kinds: Integers, goals: Integers) -> Integers:
        readings = self._readings[meanings(kinds)[np.arange(len(goals)), goals]]
        return self._low.values(xy, kinds, readings).argmax(-1).cpu().numpy()


class HighLevel(TaskAgent):
    def __init__(self, config: TaskConfig, spheres: LowLevel, mixed: LowLevel) -> None:
        super().__init__(config)
        self._spheres, self._mixed = Listener(spheres), Listener(mixed)

    def build(self) -> nn.Module:
        return InstructionQ(self.config.width, self.config.rounds)

    def carry_out(self, tasks: TaskWorlds, which: Integers, decisions: Integers) -> Steps:
        for _ in range(self.config.patience):
            xy, kinds = tasks.worlds.xy[which], tasks.worlds.kinds[which]
            pushes, mixed = np.zeros_like(which), shape_of(kinds).any(-1)
            for listener, rows in ((self._spheres, ~mixed), (self._mixed, mixed)):
                if rows.any():
                    pushes[rows] = listener.pushes(xy[rows], kinds[rows], decisions[rows])
            tasks.push(pushes, which)
            done = holding(tasks.worlds.xy[which])[np.arange(len(which)), decisions]
            goes_on = ~done & ~tasks.over[which]
            which, decisions = which[goes_on], decisions[goes_on]
            if not len(which):
                break
        return {}

    def mirrored(self, decisions: Integers, mirrors: Integers) -> Integers:
        return GOAL_IMAGES[mirrors, decisions]
