"""Double DQN straight on the 40 pushes, with no hierarchy and no language."""

from ta_learning.replay import Steps
from ta_sim.clevr.objects import Integers
from ta_sim.clevr.physics import DIRECTIONS
from torch import nn

from ta_tools.hal.high.long_tasks import TaskAgent, TaskWorlds
from ta_tools.hal.high.network import ObjectQ
from ta_tools.hal.mirror import mirror_pushes


class Flat(TaskAgent):
    def build(self) -> nn.Module:
        return ObjectQ(self.config.width, self.config.rounds, len(DIRECTIONS))

    def carry_out(self, tasks: TaskWorlds, which: Integers, decisions: Integers) -> Steps:
        tasks.push(decisions, which)
        return {}

    def mirrored(self, decisions: Integers, mirrors: Integers) -> Integers:
        return mirror_pushes(decisions, mirrors)
