"""Relabelling by a learned checker (Ψ) and captioner (ω), in place of the programmed ones.

The checker learns from yes-or-no answers about a few random steps. The captioner asks it about one
sentence for each meaning, and keeps those that it affirms. After that, the policy learns from no
programmed label.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from ta_learning.devices import mixed_precision, send
from ta_learning.relational import Relations
from ta_learning.replay import Replay, Steps
from ta_learning.run import Run, Schedule
from ta_sim.clevr.episodes import Episodes
from ta_sim.clevr.objects import COUNT, Integers
from ta_sim.clevr.physics import PUSHES
from ta_sim.clevr.statements import GOALS, meanings
from torch import Tensor, nn

from ta_tools.hal.low.network import CHANNELS, attend
from ta_tools.hal.low.policy import LowLevel
from ta_tools.hal.low.readers import PointerReader
from ta_tools.hal.pairs import DEVICE, object_features

_WORLDS, _STEPS, _ASKED = 100, 20, 0.2
"""2,000 steps, with answers for a fifth of the sentences."""
_SAID = meanings(np.arange(COUNT))[None]


class Checker(nn.Module):
    def __init__(self, width: int = 64) -> None:
        super().__init__()
        self.reader, self.relations = PointerReader(), Relations(3, 3, width)
        self.table = nn.Linear(width, CHANNELS)

    def forward(self, steps: Steps, readings: Tensor) -> Tensor:
        """(steps, goals): the logit that each step fulfilled each sentence."""
        before, after = (object_features(steps[w], steps["kinds"]) for w in ("before", "after"))
        moves = torch.cat([after[..., :2], (after - before).norm(dim=-1, keepdim=True)], -1)
        with mixed_precision(DEVICE):
            table = self.table(self.relations(moves, moves)).flatten(1)
        return 4 * table.float() @ attend(readings, after)[0].T


class LearnedLabels(LowLevel):
    def prepare(self, folder: Path) -> None:
        self._checker, rng = Checker().to(DEVICE), self.rng
        self._book, examples = self.phrasebook(rng), Replay(_WORLDS * _STEPS)
        episodes = self.episodes(_WORLDS, rng, self.trained)
        for _ in range(_STEPS):
            step = episodes.step(rng.integers(PUSHES, size=_WORLDS))
            examples.add({**step, "asked": self.trained & (rng.random((_WORLDS, GOALS)) < _ASKED)})

        def batches(_: int) -> Iterator[Steps]:
            while True:
                yield examples.sample(128, rng)

        def loss(steps: Steps) -> Tensor:
            logits = self._checker(steps, self._book.read(self._checker.reader, _SAID, rng))
            answers, asked = (send(steps[name], DEVICE).float() for name in ("fulfilled", "asked"))
            return nn.functional.binary_cross_entropy_with_logits(logits, answers, asked / _ASKED)

        schedule = Schedule(2 * self.config.preparing_steps, 8e-3)
        Run(folder / "checker", {}).fit(self._checker, schedule, batches, loss)
        self._checker.requires_grad_(False)
        self._readings = self._checker.reader(self._book.tokens.to(DEVICE))
        self._agreement: list[float] = []

    def experience(self, episodes: Episodes, actions: Integers) -> Steps:
        step, readings = episodes.step(actions), self._readings[self._book.draw(_SAID, self.rng)]
        captions = (self._checker(step, readings) > 0).cpu().numpy()
        self._agreement.append((captions == step["fulfilled"])[:, self.trained].mean())
        return {**step, "fulfilled": captions}

    def train(self, folder: Path) -> dict[str, float]:
        return {**super().train(folder), "labels_right": float(np.mean(self._agreement))}
