"""The shared learner: Double DQN, hindsight replay, and the networks."""

import math

import numpy as np
import pytest
import torch
from ta_learning.curves import Curves
from ta_learning.dqn import DoubleDQN, Transitions, action_values, epsilon_greedy
from ta_learning.relational import RelationalQ
from ta_learning.replay import HindsightReplay
from ta_learning.run import Run, Schedule
from ta_learning.sentences import SentenceEncoder, Vocabulary


class Table(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.values = torch.nn.Parameter(torch.zeros(3, 2))

    def forward(self, state):
        return self.values[state]


@pytest.mark.parametrize("logits", [True, False])
def test_values_of_a_corridor_are_the_discounted_reward(tmp_path, logits):
    state, action = torch.arange(3).repeat_interleave(2), torch.arange(2).repeat(3)
    after = (state + 2 * action - 1).clamp(min=0)
    won = (after == 3).float()
    batch = Transitions({"state": state}, action, won, 0.5 * (1 - won), {"state": after % 3})
    learner = DoubleDQN(Table(), logits=logits, tracking=0.2)
    learner.fit(Run(tmp_path, {}), Schedule(250, 0.1), lambda _: [batch] * 250)
    values = action_values(learner.network, {"state": torch.arange(3)})
    expected = [[0.125, 0.25], [0.125, 0.5], [0.25, 1.0]]
    np.testing.assert_allclose(values.sigmoid() if logits else values, expected, atol=0.04)


def test_exploration_never_takes_a_barred_action():
    values = torch.tensor([[0.0, -math.inf, 1.0]]).repeat(200, 1)
    rng = np.random.default_rng(0)
    assert set(epsilon_greedy(values, 1.0, rng)) == {0, 2}
    assert set(epsilon_greedy(values, 0.0, rng)) == {2}


def test_hindsight_takes_goals_from_the_same_world_and_episode_only():
    replay, rng = HindsightReplay(capacity=12, worlds=2), np.random.default_rng(0)
    for time in range(8):
        own = 2 * time + np.arange(2)
        step = {"own": own, "goal": np.full(2, 16), "achieved": np.eye(17, dtype=bool)[own]}
        replay.add({**step, "last": np.full(2, time == 4)})
    steps = replay.relabelled(2000, rng, same_step=0.3, future=0.5, horizon=2)
    goals = {own: set(steps["goal"][steps["own"] == own]) for own in set(steps["own"])}
    assert min(goals) == 4
    assert (goals[4], goals[7], goals[15]) == ({4, 6, 8, 16}, {7, 9, 16}, {15, 16})
    assert (steps["reward"] == (steps["goal"] == steps["own"])).all()


def test_padding_does_not_change_a_sentence():
    vocabulary = Vocabulary(["Put the red cube left."])
    encoder = SentenceEncoder(len(vocabulary))
    alone = encoder(vocabulary.encode(["red cube"]))
    padded = encoder(vocabulary.encode(["Red cube!", "put the odd cube left"]))
    torch.testing.assert_close(padded[:1], alone)
    assert Vocabulary(vocabulary.words).words == ["cube", "left", "put", "red", "the"]


def test_the_relational_network_ignores_the_order_of_objects():
    torch.manual_seed(0)
    network = RelationalQ(4, 3, 5, width=16, outputs=2)
    objects, candidates, sentence = torch.randn(1, 4, 4), torch.randn(1, 6, 3), torch.randn(1, 5)
    shuffled = network(objects[:, [2, 0, 3, 1]], candidates, sentence)
    torch.testing.assert_close(shuffled, network(objects, candidates, sentence))


def test_a_resumed_curve_replaces_what_came_after_the_checkpoint(tmp_path):
    for x in (1.0, 2.0, 3.0, 2.0):
        Curves(tmp_path).add(x, {"score": 10 * x})
    assert Curves(tmp_path).points == {"score": [[1.0, 10.0], [2.0, 20.0]]}
    Curves(tmp_path).draw()
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
