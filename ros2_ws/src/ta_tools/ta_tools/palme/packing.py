"""Training batches. Each is a function of the seed, the step and the process.

A row holds several passages, and a passage's exchanges share one copy of its scene. Positions and
the attention mask are such that each exchange reads exactly what it would read alone.
"""

import itertools
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from ta_core.tokens import SLOTS, STATE
from ta_language_planner.palme.model import BLANKS, PalmE
from ta_language_planner.palme.sentence import SCENE, Cast, Sources
from ta_learning.devices import send

from ta_tools.palme.passages import Passage

ROW = 320
_DRAFTED = 0.12
_DRAFT_WEIGHT = 0.3
_TEXT_WEIGHT = 0.1
"""Prose stays surprising however well it is learned, and would drown the rest."""
_TRIES = 3


class Batch:
    """Its arrays are (rows, ROW)."""

    def __init__(self, rows: int) -> None:
        self.tokens, self.labels, self.positions, self.passages, self.branches = np.zeros(
            (5, rows, ROW), np.int64
        )
        self.weights = np.zeros((rows, ROW), np.float32)
        """Of each position's loss: zero all through a prefix."""
        self.sources = Sources()
        self.states: list[np.ndarray] = []
        self.present: list[np.ndarray] = []

    def mask(self, device: torch.device) -> torch.Tensor:
        """(rows, 1, ROW, ROW): which positions each may read. Branch 0 is a passage's scene."""
        passage, branch = (send(a, device) for a in (self.passages, self.branches))
        own = (branch[:, :, None] == branch[:, None]) | (branch[:, None] == 0)
        return ((passage[:, :, None] == passage[:, None]) & own).tril()[:, None]


@dataclass(frozen=True)
class Packer:
    model: PalmE
    passages: Mapping[str, Sequence[Passage]]
    prose: Sequence[list[int]]
    mixture: Mapping[str, float]
    rows: int
    seed: str

    def __call__(self, first: int) -> Iterator[Batch]:
        return map(self.batch, itertools.count(first))

    def batch(self, step: int) -> Batch:
        rng, batch = random.Random(f"{self.seed} {step}"), Batch(self.rows)
        for row in range(self.rows):
            used = misses = 0
            while misses < _TRIES or not used:
                [task] = rng.choices(list(self.mixture), list(self.mixture.values()))
                if task == "text":
                    end = _add_prose(batch, row, used, rng.choice(self.prose))
                else:
                    end = self.add(batch, row, used, rng.choice(self.passages[task]), rng)
                batch.passages[row, used:end] = used + 1
                used, misses = end, misses + (end == used)
        return batch

    def add(self, batch: Batch, row: int, start: int, passage: Passage, rng: random.Random) -> int:
        """Writes as many of the passage's exchanges as fit, and returns where they end."""
        model, count, view = self.model, len(passage.looks), len(batch.states)
        slots = (
            list(range(count)) if rng.random() < 0.5 else sorted(rng.sample(range(SLOTS), count))
        )
        if passage.task == "tamp_plans":
            rng.shuffle(slots)  # They are few, and no answer of theirs follows the scene's order.
        cast = Cast(dict(enumerate(slots)), dict(enumerate(passage.looks)), [sorted(slots)])
        shared = Sources()
        scene = model.spell(SCENE, cast, shared, row * ROW + start, view)
        at = start + len(scene)
        exchanges = rng.sample(passage.exchanges, len(passage.exchanges))
        for branch, (question, answer) in enumerate(exchanges, 1):
            own = Sources()
            prefix = model.spell(question, cast, own, row * ROW + at, view)
            target = [*model.spell(answer, cast, own, 0), model.codec.end]
            shown, known = target[:-1], len(target)
            if rng.random() < _DRAFTED:
                known = rng.choice([0, rng.randrange(len(target))])
                shown = target[:known] + [model.codec.blank] * min(BLANKS, len(shown) - known)
            end, first = at + len(prefix) + len(shown), at + len(prefix) - 1
            if end > ROW:
                break
            batch.tokens[row, at:end], batch.branches[row, at:end] = prefix + shown, branch
            batch.positions[row, at:end] = np.arange(end - at) + len(scene)
            batch.labels[row, first:end] = target[: len(shown) + 1]
            batch.weights[row, first:end] = np.where(
                np.arange(end - first) > known, _DRAFT_WEIGHT, 1
            )
            batch.sources.pair += own.pair
            batch.sources.length += own.length
            at = end
        if at == start + len(scene):
            return start
        batch.positions[row, start : start + len(scene)] = np.arange(len(scene))
        batch.sources.scene += shared.scene
        batch.states.append(np.zeros((SLOTS, STATE), np.float32))
        batch.states[-1][slots] = passage.state
        batch.present.append(np.isin(np.arange(SLOTS), slots))
        return at


def _add_prose(batch: Batch, row: int, start: int, tokens: list[int]) -> int:
    end = start + len(tokens) - 1
    if end > ROW:
        return start
    batch.tokens[row, start:end], batch.labels[row, start:end] = tokens[:-1], tokens[1:]
    batch.positions[row, start:end] = np.arange(end - start)
    batch.weights[row, start:end] = _TEXT_WEIGHT
    return end
