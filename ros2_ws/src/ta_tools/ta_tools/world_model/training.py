"""Trains the arm's model in three stages: its segments, its expectations, and its jumps."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

import torch
from ta_core.profile import Profile
from ta_learning.devices import best_device, mixed_precision
from ta_learning.run import Run, Schedule
from ta_world_model import relations, senses
from ta_world_model.arm_model import ArmModel, states
from torch import Generator, Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from ta_tools.world_model.collection import Tracks, play_moves, watch_chores
from ta_tools.world_model.play import ASTRAY
from ta_tools.world_model.presets import Recipe

Loss = Callable[[Generator], Tensor]
WINDOW = 16
"""Views in a training sequence."""
_DEVIATIONS = (0.08, 0.08, 0.08, 0.1, 0.1)
"""Of the likelihood, for each channel of the observation."""
_POSITION_NOISE = 0.0003
"""In metres, as in perception."""
_LEAST_ALARM = 6.5
"""Nats. A fit that wavers as the arm passes over an object can reach 6."""
_TASKS_PER_ALARM = 40
"""The alarm is set so that undisturbed tasks, held out, raise it once in this many."""


def train(recipe: Recipe, profile: Profile, folder: Path) -> dict[str, float]:
    """Resumes in `folder`, and leaves the weights there. Scores are on data that was held out."""
    settings = {"robot": profile.name}
    Run(folder / "segments", asdict(recipe) | settings)  # Refuses another run's folder at once.
    recordings = watch_chores(profile, folder / "tasks", recipe.seed, recipe.tasks)
    split, device = recipe.tasks * 3 // 4, best_device()
    seen, unseen = Tracks.of(profile, recordings[:split]), Tracks.of(profile, recordings[split:])
    moves = play_moves(folder / "play", recipe.seed, recipe.moves).to(device)
    held_out = len(moves) // 20

    torch.manual_seed(recipe.seed)
    trainer = Trainer(ArmModel(recipe.sizes).to(device), recipe, folder, settings)
    trainer.learn_segments(seen)
    trainer.learn_expectations(seen)
    trainer.learn_outcomes(moves[held_out:])
    model = trainer.model
    surprises = model.surprise(*transitions(model, unseen))
    highest = surprises.topk((recipe.tasks - split) // _TASKS_PER_ALARM + 1).values
    model.alarm = round(max(float(highest[-1]) + 0.01, _LEAST_ALARM), 2)
    model.save(folder, asdict(recipe))
    return {
        "alarm_nats": model.alarm,
        "outcome_accuracy": outcome_accuracy(model, moves[:held_out]),
    }


class Trainer:
    def __init__(
        self, model: ArmModel, recipe: Recipe, folder: Path, settings: dict[str, Any]
    ) -> None:
        """A run resumes only under the same recipe and `settings`."""
        self.model, self._recipe, self._folder = model, recipe, folder
        self._settings = asdict(recipe) | settings
        self._device = next(model.parameters()).device
        self._progress = 0.0

    def learn_segments(self, tracks: Tracks) -> None:
        schedule = Schedule(self._recipe.segment_steps, 5e-3)
        self.fit("segments", [self.model.core], schedule, self.elbo(tracks))

    def elbo(self, tracks: Tracks, annealed: bool = False) -> Loss:
        """On stretches in which an object's observation changes the most."""
        windows = tracks.observations.unfold(1, WINDOW, 1).mT[tracks.present[:, WINDOW - 1 :]]
        spread = windows[..., : len(senses.STEADY)].std((0, 1)).clamp(1e-3)
        chances = 0.1 + windows[..., : len(senses.STEADY)].std(1).div(spread).amax(-1)
        model, objective = self.model, self._recipe.objective
        deviations = torch.tensor(_DEVIATIONS, device=self._device)
        bounds = chances.double().cumsum(0)

        def loss(rng: Generator) -> Tensor:
            picks = torch.searchsorted(bounds, bounds[-1] * torch.rand(96, generator=rng))
            seen, progress = windows[picks].to(self._device), 1.0 if annealed else self._progress
            trace, _ = model.observe(seen, temperature=objective.temperature(progress))
            misses = (model.core.decoder(trace.latents) - seen[:, :, None]) / deviations
            return objective.loss(trace, misses.square().sum(-1) / 2, progress)

        return loss

    def learn_expectations(self, tracks: Tracks) -> None:
        columns = transitions(self.model, tracks)

        def loss(rng: Generator) -> Tensor:
            picks = torch.randint(len(columns[0]), (1024,), generator=rng)
            before, circumstances, shift, closing = (column[picks] for column in columns)
            shifts, closes = self.model.expect(before, circumstances)
            return nn.functional.nll_loss(shifts, shift) + cross_entropy(closes, closing)

        schedule = Schedule(self._recipe.expectation_steps, 5e-3)
        self.fit("expectations", [self.model.expectation], schedule, loss)

    def learn_outcomes(self, moves: Tensor) -> None:
        """The abstract transition learns what a move does; q(z) and the boundaries stay put."""
        model, sizes = self.model, (moves[..., relations.PRESENT] > 0).sum(1)
        # Batches of one size need no padding.
        groups = [moves[sizes == n, :n] for n in sizes.unique().tolist()]
        shares = torch.tensor([float(len(group)) for group in groups])

        def loss(rng: Generator) -> Tensor:
            parts = []
            for k in torch.multinomial(shares, 2, replacement=True, generator=rng).tolist():
                picks = torch.randint(len(groups[k]), (96,), generator=rng)
                parts.append(self._outcome_loss(_varied(groups[k][picks])))
            return torch.stack(parts).mean()

        assert model.core.segments
        learners = [model.relations, model.core.segments, model.outcome]
        schedule = Schedule(self._recipe.outcome_steps, 3e-3, self._recipe.minutes)
        self.fit("outcomes", learners, schedule, loss)

    def _outcome_loss(self, batch: Tensor) -> Tensor:
        moves, strays = batch[..., : relations.COLUMNS], batch[..., relations.COLUMNS :]
        astray = (strays.norm(dim=-1) > ASTRAY).float()
        bottom = moves[..., 2] + strays[..., 2] - moves[..., relations.HEIGHT] / 2
        with torch.no_grad():
            ended = self.model.resting_state(bottom.clamp(0))
        with mixed_precision(self._device):
            abstract, logit, stray = self.model.jump(moves)
        miss = (stray - strays).norm(dim=-1) / 0.1
        drift = (abstract - ended).square().mean()
        return cross_entropy(logit, astray) + 0.3 * (astray * miss).mean() + 0.05 * drift

    def fit(self, stage: str, learners: list[nn.Module], schedule: Schedule, loss: Loss) -> None:
        self.model.requires_grad_(False)
        for part in learners:
            part.requires_grad_(True)
        run = Run(self._folder / stage, self._settings)

        def batches(first: int) -> Iterator[Generator]:
            for step in count(first):
                self._progress = run.share
                yield torch.manual_seed(self._recipe.seed * 1_000_003 + step)

        run.fit(self.model, schedule, batches, loss)
        self.model.requires_grad_(False)


def _varied(batch: Tensor) -> Tensor:
    """The same moves, mirrored at random, with yaws that look alike, as a camera would see them."""
    batch, like = batch.clone(), batch[..., 0]
    mirror = 1 - 2 * (torch.rand_like(like[:, :1]) < 0.5).float()
    for column in (1, 4, relations.YAW, relations.COLUMNS + 1):
        batch[..., column] *= mirror
    quarters = 4 * torch.rand_like(like)
    is_round = batch[..., relations.ROUND] > 0
    batch[..., relations.YAW] += quarters.where(is_round, quarters.floor()) * torch.pi / 2
    batch[..., :6] += _POSITION_NOISE * torch.randn_like(batch[..., :3]).repeat(1, 1, 2)
    return batch


@torch.no_grad()
def transitions(model: ArmModel, tracks: Tracks) -> list[Tensor]:
    """The arguments of `ArmModel.surprise`, for every object and pair of views in a row."""
    device = next(model.parameters()).device
    before = states(model.eval().observe(tracks.observations.to(device))[0].latents)[:, :-1]
    later = [
        part[:, 1:].to(device) for part in (tracks.circumstances, tracks.shift, tracks.closing)
    ]
    return [part[tracks.present[:, 1:]] for part in (before, *later)]


@torch.no_grad()
def outcome_accuracy(model: ArmModel, moves: Tensor) -> float:
    """The share of moves for which it tells rightly whether anything comes to harm."""
    logit = model.jump(moves[..., : relations.COLUMNS])[1]
    foreseen = ((logit > 0) & (moves[..., relations.PRESENT] > 0)).any(1)
    astray = (moves[..., relations.COLUMNS :].norm(dim=-1) > ASTRAY).any(1)
    return float((foreseen == astray).float().mean())
