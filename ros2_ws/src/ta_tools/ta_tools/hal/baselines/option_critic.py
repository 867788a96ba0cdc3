"""Option-Critic (Bacon et al. 2017): options, their policies and their ends, all from the reward.

It learns from replay like the other methods. Each step teaches the critic of every option, and
the policy gradient is summed over all 40 pushes.
"""

import numpy as np
import torch
from ta_learning.devices import mixed_precision
from ta_learning.dqn import Observation, epsilon_greedy
from ta_learning.relational import mlp
from ta_learning.replay import Replay
from ta_sim.clevr.objects import Integers
from ta_sim.clevr.physics import DIRECTIONS
from torch import Tensor, nn
from torch.distributions import Categorical

from ta_tools.hal.baselines.flat import Flat
from ta_tools.hal.high.long_tasks import TaskConfig, TaskWorlds
from ta_tools.hal.high.network import TaskNetwork
from ta_tools.hal.pairs import DEVICE

_OPTIONS, _ENTROPY, _DELIBERATION = 4, 0.02, 0.01


class _Network(TaskNetwork):
    def __init__(self, width: int, rounds: int) -> None:
        super().__init__(width, rounds)
        self.critic, self.policy = (mlp(width, width, _OPTIONS * len(DIRECTIONS)) for _ in range(2))
        self.ending = nn.Linear(width, _OPTIONS)

    def forward(self, seen: Observation) -> tuple[Tensor, Categorical, Tensor]:
        """The critic's logits and the policy, (batch, options, 40), and the chance of ending."""
        with mixed_precision(DEVICE):
            pairs, value = self.features(**seen)
            objects = pairs.sum(2) / 3
            heads = torch.stack([self.critic(objects), self.policy(objects.detach())])
            ending = self.ending(objects.detach().mean(1)).float().sigmoid()
        critic, policy = heads.float().unflatten(-1, (_OPTIONS, -1)).transpose(2, 3).flatten(3)
        return value[..., None] + critic, Categorical(logits=policy, validate_args=False), ending


def _option_values(critic: Tensor, policy: Categorical) -> Tensor:
    return (policy.probs * critic.sigmoid()).sum(-1)


class OptionCritic(Flat):
    def __init__(self, config: TaskConfig) -> None:
        super().__init__(config)
        self._options = np.zeros(0, np.int64)

    def build(self) -> nn.Module:
        return _Network(self.config.width, self.config.rounds)

    @torch.no_grad()
    def decide(
        self, tasks: TaskWorlds, which: Integers, epsilon: float, handicap: Tensor | None = None
    ) -> Integers:
        self._options, rows = np.resize(self._options, len(tasks.tasks)), np.arange(len(which))
        critic, policy, ending = self.network(tasks.observe(which))
        ends = self.rng.random(len(which)) < ending.cpu().numpy()[rows, self._options[which]]
        chosen = epsilon_greedy(_option_values(critic, policy), epsilon, self.rng)
        ends |= tasks.pushes[which] == 0
        self._options[which[ends]] = chosen[ends]
        logits = policy.logits.cpu().numpy()[rows, self._options[which]]
        if handicap is not None:
            logits = logits - handicap[:, : logits.shape[1]].numpy()
        return np.asarray((logits + self.rng.gumbel(size=logits.shape)).argmax(-1))

    def loss(self, replay: Replay) -> Tensor:
        batch = self.batch(replay)
        with torch.no_grad():
            *later, ends = self.learner.moved_target()(batch.next_observation)
            kept = _option_values(*later)
            arrival = (1 - ends) * kept + ends * kept.amax(-1, keepdim=True)
            wanted = batch.reward[:, None] + batch.discount[:, None] * arrival
        critic, policy, ending = self.network(batch.observation)
        taken = critic[torch.arange(len(critic)), :, batch.action]
        values = _option_values(critic.detach(), policy)
        # As shares of the best value, which shrinks tenfold with the distance from the reward.
        shares = values / values.detach().amax(-1, keepdim=True)
        return (
            nn.functional.binary_cross_entropy_with_logits(taken, wanted)
            - (shares + _ENTROPY * policy.entropy()).mean()
            + (ending * (shares.detach() - 1 + _DELIBERATION)).mean()
        )
