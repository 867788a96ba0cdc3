"""Trains `planner:=dqn` by Double DQN, from a reward of one when the whole task is done.

Tasks start one move long and grow. An instruction that the low level refuses is worth nothing.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from itertools import count
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from numpy.random import Generator
from ta_core.profile import Profile
from ta_language_planner.dqn.features import observe
from ta_language_planner.dqn.network import Commander
from ta_language_planner.dqn.tasks import MOST_MEMBERS
from ta_learning.devices import best_device, send
from ta_learning.dqn import DoubleDQN, Transitions, epsilon_greedy
from ta_learning.replay import Replay, Steps
from ta_learning.run import Run, Schedule
from ta_low_level.hir.policy import LearnedChooser

from ta_tools.hal_arm.dqn.chores import Chore, draw_chore
from ta_tools.hal_arm.dqn.presets import Config

_TASK_SHARES = {"tower": 0.6, "row": 0.22, "bowls": 0.18}
_DISCOUNT = 0.8
_GROWN = 0.12
"""The share of the run after which tasks come in every size."""
_EPSILON, _TEMPERATURE = 0.12, 0.2
"""At their greatest. Noise on the logits tries what is nearly as good, which chance seldom does."""
_MOST_REFUSALS = 4
_REPORTS = 16
_REFILL = 2000
"""The steps that a resumed run takes before it learns, since replay is not checkpointed."""


def train(config: Config, profile: Profile, policy: Path | None, out: Path) -> dict[str, float]:
    """`policy` holds the weights of the low level, which stay as they are. None is the shipped."""
    low_level = LearnedChooser.load(policy)
    run = Run(out, asdict(config) | {"robot": profile.name, "policy": str(policy or "")})
    torch.manual_seed(config.seed)
    commander = Commander(config.width)
    commander.network.to(device := best_device())

    def batches(first: int) -> Iterator[Transitions]:
        rng = np.random.default_rng([config.seed, first, run.team.rank])
        # One memory for each number of objects, so that no batch needs padding.
        memories: dict[int, Replay] = defaultdict(lambda: Replay(10_000))
        practice = _Practice(commander, low_level, profile, rng)
        experience = practice.steps()
        for step in count(first):
            practice.share = run.share
            refill = min(first, _REFILL) if step == first else 0
            for _ in range(refill + config.instructions_per_step):
                row = next(experience)
                memories[row["objects"].shape[1]].add(row)
            run.chart(_REPORTS, practice.report)
            sizes = np.array([len(memory) for memory in memories.values()])
            memory = memories[rng.choice(list(memories), p=sizes / sizes.sum())]
            yield _transitions(memory.sample(config.batch_size, rng), device)

    DoubleDQN(commander.network).fit(run, Schedule.of(config), batches)
    if not run.team.leads:
        return {}
    commander.save(
        out, {**asdict(config), "steps": run.step, "minutes": round(run.seconds / 60, 2)}
    )
    run.curves.draw()
    return run.curves.latest


class _Practice:
    def __init__(
        self, commander: Commander, low_level: LearnedChooser, profile: Profile, rng: Generator
    ) -> None:
        self.share = 0.0
        """Of the run, so far."""
        self._network, self._low_level = commander.network, low_level
        self._profile, self._rng = profile, rng
        self._results: dict[str, list[bool]] = defaultdict(list)

    def steps(self) -> Iterator[Steps]:
        rng = self._rng
        while True:
            name = str(rng.choice(list(_TASK_SHARES), p=list(_TASK_SHARES.values())))
            grown = min(self.share / _GROWN, 1.0)
            fewest = 1 if name == "bowls" else 2
            most = fewest + round(grown * (MOST_MEMBERS[name] - fewest))
            # The larger of two draws, since long tasks hold what is hard to learn.
            size = rng.integers(fewest, most + 1, 2).max()
            chore = draw_chore(rng, self._profile, name, size)
            yield from self._episode(chore, rng.random() * (1.1 - self.share))
            self._results[name].append(chore.done)

    def report(self) -> dict[str, float]:
        """Of the episodes since the last report, exploration included."""
        results, self._results = self._results, defaultdict(list)
        return {f"{name}_success": fmean(results[name]) for name in sorted(results)}

    def _episode(self, chore: Chore, daring: float) -> Iterator[Steps]:
        seen, moves = self._observe(chore), 0
        refused: list[int] = []
        while moves < 2 * len(chore.task.aims) + 4 and len(refused) < _MOST_REFUSALS:
            with torch.no_grad():
                device = next(self._network.parameters()).device
                values = self._network(**{name: send(v, device) for name, v in seen.items()})
            values[0, refused] = -np.inf
            noise = torch.as_tensor(self._rng.gumbel(0, daring * _TEMPERATURE, values.shape))
            action = epsilon_greedy(values.cpu() + noise, daring * _EPSILON, self._rng)
            moved = chore.instruct(int(action[0]), self._low_level)
            after, done = (self._observe(chore), chore.done) if moved else (seen, False)
            yield {
                **seen,
                **{f"next_{name}": value for name, value in after.items()},
                "action": action,
                "reward": np.array([done], np.float32),
                "discount": np.array([_DISCOUNT * (moved and not done)], np.float32),
            }
            if done:
                return
            seen, moves, refused = after, moves + moved, [] if moved else [*refused, int(action[0])]

    def _observe(self, chore: Chore) -> Steps:
        seen = observe(chore.task, chore.scene, self._profile.workspace)
        return {name: value[None] for name, value in seen.items()}


def _transitions(steps: Steps, device: torch.device) -> Transitions:
    seen = {name: send(values, device) for name, values in steps.items()}
    action, reward, discount = seen.pop("action"), seen.pop("reward"), seen.pop("discount")
    after = {
        name.removeprefix("next_"): seen.pop(name)
        for name in list(seen)
        if name.startswith("next_")
    }
    return Transitions(seen, action, reward, discount, after)
