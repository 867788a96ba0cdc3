"""The low level from 64x64 pixels, with the 800 pushes that start on a grid.

A small network finds the five spheres. It learns from the simulator's positions first, and is then
frozen. A learned kernel spreads the value of pushing each sphere over the grid.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from ta_core.signals import Array
from ta_learning.devices import send
from ta_learning.dqn import Transitions
from ta_learning.relational import mlp
from ta_learning.replay import HindsightReplay, Replay, Steps
from ta_learning.run import Run, Schedule
from ta_sim.clevr.camera import SIZE, Camera
from ta_sim.clevr.episodes import Episodes
from ta_sim.clevr.objects import AREA, COUNT, Integers, Mask
from ta_sim.clevr.physics import DIRECTIONS, GRID, PUSHES, Worlds
from ta_sim.clevr.statements import meanings
from torch import Tensor, nn

from ta_tools.hal.low.network import LowNetwork
from ta_tools.hal.low.policy import LowConfig, LowLevel
from ta_tools.hal.low.readers import Phrasebook, PointerReader
from ta_tools.hal.pairs import DEVICE, object_features, scaled

_GOALS_A_STEP = 24


class Finder(nn.Module):
    """Scores each pixel for each colour, and maps the centre of the scores onto the table."""

    def __init__(self) -> None:
        super().__init__()
        self.colors, self.to_table = nn.Parameter(torch.zeros(COUNT, 6)), mlp(2, 32, 2)
        line = torch.linspace(-2, 2, SIZE)
        self.pixels = nn.Buffer(torch.cartesian_prod(line, line), persistent=False)

    def forward(self, images: NDArray[np.uint8]) -> Tensor:
        """(batch, 64, 64, 3) to (batch, 5, 2), in metres from the middle of the table."""
        rgb = send(images, DEVICE).flatten(1, 2).mT.contiguous().float()
        hue = (rgb - rgb.mean(1, keepdim=True)) / (rgb.amax(1, keepdim=True) + 30)
        scores = 100 * self.colors @ torch.cat([hue, hue.square()], 1)
        found: Tensor = self.to_table(scores.softmax(-1) @ self.pixels)
        return found


class GridNetwork(LowNetwork):
    def __init__(self, width: int, rounds: int) -> None:
        super().__init__(PointerReader(), width, rounds)
        ways = DIRECTIONS / np.linalg.norm(DIRECTIONS, axis=-1, keepdims=True)
        frames = np.stack([ways, ways[:, ::-1] * (-1, 1)])
        self.frames = nn.Buffer(torch.tensor(frames).float(), persistent=False)
        self.grid = nn.Buffer(torch.tensor(scaled(GRID)).float(), persistent=False)
        self.kernel = nn.Parameter(torch.tensor([0.7, 2.5, 4.0, 2.0, 0.3]))

    def forward(self, objects: Tensor, readings: Tensor) -> Tensor:
        """Logits (batch, goals, 800)."""
        pushes = super().forward(objects, readings).float()
        run_up, along, across, peak, idling = self.kernel
        with torch.autocast(objects.device.type, enabled=False):
            places = torch.einsum("fdx,bnx->fbdn", self.frames, objects[..., :2])
            ahead, aside = places[..., None] - (self.frames @ self.grid.T)[:, None, :, None]
            hits = peak - (along * (ahead - run_up)).square() - (across * aside).square()
            shares = nn.functional.pad(hits.clamp(min=-20), (0, 0, 0, 1)).softmax(2)
            idle = (pushes.mean(-1, keepdim=True) - idling).expand(-1, -1, len(DIRECTIONS))
            options = torch.cat([pushes, idle], -1).unflatten(-1, (COUNT + 1, -1))
            return (options.permute(0, 3, 1, 2) @ shares).transpose(1, 2).flatten(2)


class FromPixels(LowLevel):
    def __init__(self, config: LowConfig) -> None:
        super().__init__(config)
        self._camera, self._finder = Camera(), Finder().to(DEVICE)
        self._seen: tuple[Array, Array] = (np.zeros(0), np.zeros(0))

    def build(self) -> nn.Module:
        return GridNetwork(self.config.width, self.config.rounds)

    def episodes(self, count: int, rng: np.random.Generator, allowed: Mask) -> Episodes:
        return Episodes(Worlds(count, rng), grid=True, allowed=allowed)

    def prepare(self, folder: Path) -> None:
        worlds, views = Worlds(100, self.rng), Replay(self.config.preparing_steps * 3)
        while views.added < views.capacity:
            worlds.push(self.rng.integers(PUSHES, size=len(worlds)))
            views.add({"images": self._camera.look(worlds), "xy": worlds.xy - AREA.centre})

        def batches(_: int) -> Iterator[Steps]:
            while True:
                yield views.sample(16, self.rng)

        def loss(view: Steps) -> Tensor:
            return (self._finder(view["images"]) - send(view["xy"], DEVICE)).abs().mean()

        schedule = Schedule(2 * self.config.preparing_steps, 2e-2)
        Run(folder / "finder", {}).fit(self._finder, schedule, batches, loss)

    @torch.no_grad()
    def see(self, worlds: Worlds) -> Array:
        if not np.array_equal(worlds.states, self._seen[0]):  # Draw each state only once.
            found = self._finder(self._camera.look(worlds)).cpu().numpy()
            self._seen = worlds.states.copy(), found + AREA.centre
        return self._seen[1]

    def experience(self, episodes: Episodes, actions: Integers) -> Steps:
        before, step = self.see(episodes.worlds), episodes.step(actions)
        return {**step, "before": before, "after": self.see(episodes.worlds)}

    def batch(self, replay: HindsightReplay, book: Phrasebook) -> Transitions:
        """The grid has no mirror image, and 800 values for each of 80 goals cost too much."""
        steps = replay.sample(self.config.batch_size, self.rng)
        goals = self.rng.permutation(np.flatnonzero(self.trained))[:_GOALS_A_STEP]
        return self.transitions(
            object_features(steps["before"], steps["kinds"]),
            steps["action"],
            object_features(steps["after"], steps["kinds"]),
            book.read(self.reader, meanings(steps["kinds"][:1])[:, goals], self.rng),
            steps["fulfilled"][:, goals],
        )
