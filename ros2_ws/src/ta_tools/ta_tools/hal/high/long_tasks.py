"""Learning the six long tasks from their sparse reward: what HAL and its rivals have in common.

Chance almost never solves a whole task. So a step is also replayed as if the task had been only a
random part of itself. The reward stays all or nothing, and is never shaped.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from ta_learning.devices import send
from ta_learning.dqn import DoubleDQN, Transitions, action_values, epsilon_greedy
from ta_learning.replay import Replay, Steps, any_of
from ta_learning.run import Run, Schedule
from ta_sim.clevr.episodes import EPISODE_STEPS
from ta_sim.clevr.objects import COUNT, Integers, Mask, draw_kinds, draw_places
from ta_sim.clevr.physics import Worlds
from ta_sim.clevr.tasks import MIXED_TASKS, RELATIONS, TASKS, met, solved, wanted
from torch import Tensor, nn

from ta_tools.hal.high.network import observe
from ta_tools.hal.mirror import SIGNS, mirror_conditions, mirror_places
from ta_tools.hal.pairs import DEVICE
from ta_tools.hal.progress import Progress

_MEMORY, _MOST_DECISIONS = 400_000, 80
_WHOLE_SHARE = 0.3
_SCORING_EPSILON, _BOREDOM, _FORGETTING = 0.05, 0.1, 0.9
"""A greedy policy in a world without noise can go round in a circle for ever. So when it is scored,
a decision's logit drops each time that it is taken, and slowly recovers."""


@dataclass(frozen=True)
class TaskConfig:
    minutes: float | None
    steps: int = 1_000_000
    seed: int = 0
    width: int = 64
    rounds: int = 2
    worlds: int = 48
    """Each makes one decision before each update."""
    batch_size: int = 256
    learning_rate: float = 2e-3
    discount: float = 0.93
    """For each push."""
    tracking: float = 0.05
    patience: int = 2
    """The most pushes that one decision of a hierarchy lasts."""


class TaskWorlds:
    """Worlds that each work at one of the tasks, until it is solved or 100 pushes are spent."""

    def __init__(self, tasks: list[str], rng: np.random.Generator) -> None:
        self.tasks, self.worlds = tasks, Worlds(len(tasks), rng)
        self.wanted = np.zeros((len(tasks), COUNT, COUNT, RELATIONS), bool)
        self.pushes = np.zeros(len(tasks), np.int64)
        self.solved = np.zeros(len(tasks), bool)
        self.reset(self.worlds.everyone)

    @property
    def over(self) -> Mask:
        return self.solved | (self.pushes >= EPISODE_STEPS)

    def reset(self, which: Integers) -> None:
        """To an ordinary random start, but never one that is solved already."""
        self.pushes[which], self.solved[which], rng = 0, False, self.worlds.rng
        while len(which):
            tasks = [self.tasks[world] for world in which]
            kinds = np.concatenate([draw_kinds(1, task in MIXED_TASKS, rng) for task in tasks])
            self.worlds.arrange(which, kinds, draw_places(kinds, rng))
            self.wanted[which] = [wanted(t, k[None])[0] for t, k in zip(tasks, kinds, strict=True)]
            which = which[solved(self.wanted[which], met(self.worlds.xy[which]))]

    def observe(self, which: Integers) -> dict[str, Tensor]:
        return observe(self.worlds.xy[which], self.worlds.kinds[which], self.wanted[which])

    def push(self, actions: Integers, which: Integers) -> None:
        self.worlds.push(actions, which)
        self.pushes[which] += 1
        self.solved[which] = solved(self.wanted[which], met(self.worlds.xy[which]))


class TaskAgent:
    """Double DQN over decisions. A subclass says what a decision is, and carries it out."""

    def __init__(self, config: TaskConfig) -> None:
        torch.manual_seed(config.seed)
        self.config, self.rng = config, np.random.default_rng(config.seed)
        self.network = self.build().to(DEVICE)
        self.learned = nn.ModuleList([self.network])
        self.learner = DoubleDQN(self.network, tracking=config.tracking)

    def build(self) -> nn.Module:
        raise NotImplementedError

    def carry_out(self, tasks: TaskWorlds, which: Integers, decisions: Integers) -> Steps:
        """Pushes at least once in each of those worlds. Returns more fields to remember."""
        raise NotImplementedError

    def mirrored(self, decisions: Integers, mirrors: Integers) -> Integers:
        raise NotImplementedError

    def loss(self, replay: Replay) -> Tensor:
        return self.learner.loss(self.batch(replay))

    def decide(
        self, tasks: TaskWorlds, which: Integers, epsilon: float, handicap: Tensor | None = None
    ) -> Integers:
        values = action_values(self.network, tasks.observe(which)).cpu()
        if handicap is not None:
            values -= handicap[:, : values.shape[1]]
        return epsilon_greedy(values, epsilon, self.rng)

    def decisions(self, steps: Steps) -> Integers:
        """The decisions that remembered steps are replayed with."""
        return steps["decision"]

    def batch(self, replay: Replay) -> Transitions:
        size, rng = self.config.batch_size, self.rng
        steps, mirrors = replay.sample(size, rng), rng.integers(len(SIGNS), size=size)
        task = mirror_conditions(_part_of(steps["wanted"], met(steps["before"]), rng), mirrors)
        before, after = (
            observe(mirror_places(steps[when], mirrors), steps["kinds"], task)
            for when in ("before", "after")
        )
        won = (after["true"] | ~after["wanted"]).flatten(1).all(1).float()
        fading = send(self.config.discount ** steps["pushes"], DEVICE).float()
        decisions = send(self.mirrored(self.decisions(steps), mirrors), DEVICE)
        return Transitions(before, decisions, fading * won, fading * (1 - won), after)

    def train(self, folder: Path) -> dict[str, float]:
        config = self.config
        run = Run(folder, {"method": type(self).__name__, **asdict(config)})
        run.fit(self.learned, Schedule.of(config), lambda _: self._explore(run), self.loss)
        return {"minutes": run.seconds / 60, "decisions": run.step * config.worlds}

    def score(self, each: int, seed: int) -> dict[str, float]:
        """The share of `each` episodes of each task that is solved."""
        self.rng = np.random.default_rng(seed)
        tasks = TaskWorlds([task for task in TASKS for _ in range(each)], self.rng)
        handicap = torch.zeros(len(tasks.tasks), _MOST_DECISIONS)
        while len(which := np.flatnonzero(~tasks.over)):
            decisions = self.decide(tasks, which, _SCORING_EPSILON, handicap[which])
            self.carry_out(tasks, which, decisions)
            handicap *= _FORGETTING
            handicap[which, decisions] += _BOREDOM
        return dict(zip(TASKS, tasks.solved.reshape(-1, each).mean(1).tolist(), strict=True))

    def _explore(self, run: Run) -> Iterator[Replay]:
        self.rng, size = np.random.default_rng([self.config.seed, run.step]), self.config.worlds
        tasks = TaskWorlds([TASKS[world % len(TASKS)] for world in range(size)], self.rng)
        worlds, replay = tasks.worlds, Replay(_MEMORY)
        progress = Progress(run, "tasks in 100 pushes, exploring")
        while True:
            before, pushes = worlds.xy, tasks.pushes.copy()
            decisions = self.decide(tasks, worlds.everyone, progress.epsilon)
            step = self.carry_out(tasks, worlds.everyone, decisions)
            step |= {"before": before, "after": worlds.xy, "kinds": worlds.kinds}
            step |= {"decision": decisions, "pushes": tasks.pushes - pushes}
            replay.add({**step, "wanted": tasks.wanted})
            progress.note(tasks.solved.sum(), step["pushes"].sum())
            tasks.reset(np.flatnonzero(tasks.over))
            if progress.may_learn:
                yield replay


def _part_of(task: Mask, true: Mask, rng: np.random.Generator) -> Mask:
    """The conditions that are met, and at least one of the others: as many as chance has it."""
    unmet = (task & ~true).reshape(len(task), -1)
    share = rng.random((len(task), 1)) ** 2 + (rng.random((len(task), 1)) < _WHOLE_SHARE)
    kept = unmet & (rng.random(unmet.shape, np.float32) < share)
    kept[np.arange(len(task)), any_of(unmet, rng)] = True
    return task & (true | kept.reshape(task.shape))
