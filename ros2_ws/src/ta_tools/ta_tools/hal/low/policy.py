"""The low level: Double DQN on sentences, with every step relabelled by every instruction."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import permutations
from pathlib import Path

import numpy as np
import torch
from ta_core.signals import Array
from ta_learning.devices import send
from ta_learning.dqn import DoubleDQN, Transitions, action_values, epsilon_greedy
from ta_learning.replay import HindsightReplay, Steps
from ta_learning.run import Run, Schedule
from ta_sim.clevr.episodes import Episodes, play
from ta_sim.clevr.objects import COLORS, COUNT, KINDS, Integers, Mask
from ta_sim.clevr.physics import Worlds
from ta_sim.clevr.statements import ANCHOR, MEANINGS, meanings
from torch import Tensor, nn

from ta_tools.hal.low.network import LowNetwork
from ta_tools.hal.low.readers import Phrasebook, PointerReader
from ta_tools.hal.mirror import GOAL_IMAGES, SIGNS, mirror_places, mirror_pushes
from ta_tools.hal.pairs import DEVICE, object_features
from ta_tools.hal.progress import Progress

RED_ANCHOR = ANCHOR == list(COLORS).index("red")  # noqa: SIM300
"""The goals that the systematic split holds out."""
_MEMORY, _SENTENCES, _STEPS_A_READING = 600_000, 8000, 16
_CURVE = "instructions in 100 pushes, exploring"
_STILL = 0.05
"""Metres. A push that goes well moves an object five times as far."""


@dataclass(frozen=True)
class LowConfig:
    minutes: float | None
    steps: int = 1_000_000
    seed: int = 0
    mixed: bool = False
    systematic: bool = False
    width: int = 128
    rounds: int = 1
    worlds: int = 64
    """Each steps once before each update."""
    batch_size: int = 128
    learning_rate: float = 3e-3
    discount: float = 0.85
    tracking: float = 0.05
    reward_only_steps: int = 150
    preparing_steps: int = 300
    """Sets how long a part that is learned before the policy, such as a checker, trains."""


class _Learner(DoubleDQN):
    """The first updates learn the reward alone. Its sharp contrast teaches the reader its words."""

    def __init__(self, network: nn.Module, config: LowConfig, run: Run) -> None:
        super().__init__(network, tracking=config.tracking)
        self._first_steps, self._run = config.reward_only_steps, run

    def wanted(self, batch: Transitions) -> Tensor:
        return batch.reward if self._run.step < self._first_steps else super().wanted(batch)


class _Futile:
    """Bars the pushes that were tried since anything last moved, which greed would repeat."""

    def __init__(self) -> None:
        self._xy, self._tried = np.zeros((1, 1, 2)), np.zeros((1, 1), bool)

    def best(self, values: Array, xy: Array) -> Integers:
        still = np.abs(xy - self._xy).max((1, 2)) < _STILL
        barred = self._tried & still[:, None]
        actions = np.where(barred, -np.inf, values).argmax(-1)
        self._xy, self._tried = xy, barred | (np.arange(values.shape[1]) == actions[:, None])
        return np.asarray(actions)


class LowLevel:
    """The policy and its learning. The baselines replace one method or another."""

    def __init__(self, config: LowConfig) -> None:
        torch.manual_seed(config.seed)
        self.config, self.rng = config, np.random.default_rng(config.seed)
        self.network = self.build().to(DEVICE)
        self.trained = ~RED_ANCHOR if config.systematic else np.ones_like(RED_ANCHOR)

    def build(self) -> nn.Module:
        return LowNetwork(PointerReader(), self.config.width, self.config.rounds)

    @property
    def reader(self) -> nn.Module:
        return self.network.get_submodule("reader")

    def prepare(self, folder: Path) -> None:
        """Trains whatever must be learned before the policy."""

    def phrasebook(self, rng: np.random.Generator) -> Phrasebook:
        pairs = permutations(range(KINDS if self.config.mixed else COUNT), 2)
        said = [(*pair, side) for pair in pairs for side in range(MEANINGS[-1])]
        flat = np.ravel_multi_index(tuple(np.transpose(said)), MEANINGS)
        return Phrasebook.written(flat, _SENTENCES // len(flat), rng)

    def episodes(self, count: int, rng: np.random.Generator, allowed: Mask) -> Episodes:
        return Episodes(Worlds(count, rng, mixed=self.config.mixed), allowed=allowed)

    def see(self, worlds: Worlds) -> Array:
        return worlds.xy

    def values(self, xy: Array, kinds: Integers, readings: Tensor) -> Tensor:
        """(worlds, actions), with one reading for each world."""
        seen = {"objects": object_features(xy, kinds), "readings": readings[:, None]}
        return action_values(self.network, seen)[:, 0]

    def experience(self, episodes: Episodes, actions: Integers) -> Steps:
        return episodes.step(actions)

    def batch(self, replay: HindsightReplay, book: Phrasebook) -> Transitions:
        steps = replay.sample(self.config.batch_size, self.rng)
        mirrors = self.rng.integers(len(SIGNS), size=self.config.batch_size)
        kinds, said = steps["kinds"], steps["kinds"][: None if self.config.mixed else 1]
        reward = np.take_along_axis(steps["fulfilled"], GOAL_IMAGES[mirrors], -1)[:, self.trained]
        return self.transitions(
            object_features(mirror_places(steps["before"], mirrors), kinds),
            mirror_pushes(steps["action"], mirrors),
            object_features(mirror_places(steps["after"], mirrors), kinds),
            book.read(self.reader, meanings(said)[:, self.trained], self.rng),
            reward,
        )

    def transitions(
        self, before: Tensor, action: Integers, after: Tensor, readings: Tensor, fulfilled: Mask
    ) -> Transitions:
        reward = send(fulfilled, DEVICE).float()
        return Transitions(
            {"objects": before, "readings": readings},
            send(action, DEVICE),
            reward,
            self.config.discount * (1 - reward),
            {"objects": after, "readings": readings.detach()},
        )

    def train(self, folder: Path) -> dict[str, float]:
        config = self.config
        run = Run(folder, {"method": type(self).__name__, **asdict(config)})
        self.prepare(folder)
        learner = _Learner(self.network, config, run)
        learner.fit(run, Schedule.of(config), lambda _: self._batches(run))
        return {"minutes": run.seconds / 60, "world_steps": run.step * config.worlds}

    def score(
        self, count: int, seed: int, allowed: Mask | None = None, book: Phrasebook | None = None
    ) -> Integers:
        """Instructions fulfilled in each of `count` episodes, by default in fresh wordings."""
        rng = np.random.default_rng(seed)
        episodes = self.episodes(count, rng, self.trained if allowed is None else allowed)
        book = book or self.phrasebook(rng)
        with torch.no_grad():
            readings = self.reader(book.tokens.to(DEVICE))

        futile = _Futile()

        def policy(episodes: Episodes) -> Integers:
            xy, told = self.see(episodes.worlds), readings[book.draw(episodes.meanings, rng)]
            return futile.best(self.values(xy, episodes.worlds.kinds, told).cpu().numpy(), xy)

        return play(episodes, policy)

    def _batches(self, run: Run) -> Iterator[Transitions]:
        self.rng = rng = np.random.default_rng([self.config.seed, run.step])
        episodes = self.episodes(self.config.worlds, rng, self.trained)
        replay, book = HindsightReplay(_MEMORY, self.config.worlds), self.phrasebook(rng)
        worlds, progress = episodes.worlds, Progress(run, _CURVE)
        while True:
            with torch.no_grad():  # To act, a recent reading of each sentence is good enough.
                readings = book.read_all(self.reader, rng)
            for _ in range(_STEPS_A_READING):
                values = self.values(self.see(worlds), worlds.kinds, readings[episodes.meanings])
                step = self.experience(episodes, epsilon_greedy(values, progress.epsilon, rng))
                episodes.reset(np.flatnonzero(step["last"]))
                replay.add(step)
                progress.note(step["reward"].sum(), len(worlds))
                if progress.may_learn:
                    yield self.batch(replay, book)
