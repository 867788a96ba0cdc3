"""Adapts the segments and the expectations to a user's recordings, and keeps the imagination."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
from ta_core.scene import Scene
from ta_core.signals import JointState
from ta_learning.run import Run, Schedule
from ta_world_model import senses
from ta_world_model.arm_model import ArmModel
from torch import Generator, Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import nll_loss

from ta_tools.bags.adapting import compared, split
from ta_tools.bags.options import Source, bags_in, fingerprint
from ta_tools.bags.segments import Segment
from ta_tools.world_model.collection import Tracks
from ta_tools.world_model.play import play
from ta_tools.world_model.presets import Recipe
from ta_tools.world_model.recording import Recording
from ta_tools.world_model.training import WINDOW, Trainer, outcome_accuracy, transitions

_LONGEST = 60
"""Views, after which a stretch ends at the next moment between two moves."""
_MARGIN = 1.0
"""Seconds before and after a move that count as part of it."""
_ANCHOR = 2000.0
"""Nats for each square unit by which the z of a resting object drifts. Imagination reads that z."""
_HABIT = 1.0
"""The weight of the old expectations, so that what the recordings never show stays as it was."""

_View = tuple[Scene, JointState]


def adapt(recipe: Recipe, source: Source, data: Sequence[Path], folder: Path) -> dict[str, float]:
    bags, old = bags_in(data), ArmModel.load(source.weights)
    recipe = replace(recipe, sizes=old.sizes)
    settings = {"start": str(source.weights or ""), "data": fingerprint(bags)}
    Run(folder / "segments", asdict(recipe) | settings)  # Refuses another run's folder at once.
    stretches = [stretch for bag in bags for stretch in _read(source, bag)]
    parts = split(stretches, f"stretches of {WINDOW} undisturbed views of the table")
    seen, unseen = (Tracks.of(source.profile, part) for part in parts)
    trainer = Trainer(copy.deepcopy(old), recipe, folder, settings)
    _adapt_segments(trainer, old, seen, recipe)
    _adapt_expectations(trainer, old, seen, recipe)
    trainer.model.save(folder, asdict(recipe) | settings)
    moves = torch.from_numpy(play(np.random.default_rng([recipe.seed, 1]), recipe.moves))
    scores = (_scores(model, unseen, moves) for model in (old, ArmModel.load(folder)))
    counts = (float(sum(len(stretch.views) for stretch in part)) for part in parts)
    return dict(zip(("views", "held_out_views"), counts, strict=True)) | compared(*scores)


def _read(source: Source, bag: Path) -> Iterator[Recording]:
    views: list[_View] = []
    moves = source.survey(bag, lambda view, scene: views.append((scene, view.joints))).moves
    for stretch in _stretches(views, moves, min(max(len(views) // 4, WINDOW), _LONGEST)):
        steady = set.intersection(*({o.id for o in scene if o.movable} for scene, _ in stretch))
        if len(stretch) >= WINDOW and steady:
            yield Recording("recorded", tuple(stretch), ())


def _stretches(views: list[_View], moves: list[Segment], length: int) -> Iterator[list[_View]]:
    """What a hand or a knock moved is left out: it must go on being a surprise."""
    times = np.array([scene.stamp for scene, _ in views])
    busy, disturbed = np.zeros((2, len(views)), bool)
    for move in moves:
        during = (times > move.start - _MARGIN) & (times < move.end + _MARGIN)
        (busy if move.skill in ("pick_and_place", "push") else disturbed)[during] = True
    stretch: list[_View] = []
    for view, is_busy, is_disturbed in zip(views, busy, disturbed, strict=True):
        if stretch and (is_disturbed or (len(stretch) >= length and not is_busy)):
            yield stretch
            stretch = []
        if not is_disturbed:
            stretch.append(view)
    if stretch:
        yield stretch


def _adapt_segments(trainer: Trainer, old: ArmModel, tracks: Tracks, recipe: Recipe) -> None:
    core, elbo = trainer.model.core, trainer.elbo(tracks, annealed=True)
    assert core.segments and old.core.segments
    heights = torch.linspace(0, 0.3, 31)[None]
    resting = old.resting_state(heights)

    def loss(rng: Generator) -> Tensor:
        return (
            elbo(rng) + _ANCHOR * (trainer.model.resting_state(heights) - resting).square().mean()
        )

    # The abstract transition has since learned to imagine moves. It is a prior again for a while.
    trainer.fit("prior", [core.segments], Schedule(recipe.segment_steps // 4, 5e-3), elbo)
    trainer.fit("segments", [core], Schedule(recipe.segment_steps, 1e-3, recipe.minutes), loss)
    core.segments.load_state_dict(old.core.segments.state_dict())


def _adapt_expectations(trainer: Trainer, old: ArmModel, tracks: Tracks, recipe: Recipe) -> None:
    model, columns = trainer.model, transitions(trainer.model, tracks)

    def loss(rng: Generator) -> Tensor:
        picks, others = torch.randint(len(columns[0]), (2, 512), generator=rng)
        before, circumstances, shift, closing = (column[picks] for column in columns)
        shifts, closes = model.expect(before, circumstances)
        # Circumstances mixed from two moments stand for those that were not recorded.
        swapped = torch.rand(circumstances.shape, generator=rng) < 0.3
        mixed = before, torch.where(swapped, columns[1][others], circumstances)
        (now, closes_now), (then, closes_then) = model.expect(*mixed), old.expect(*mixed)
        habit = -(then.exp() * now).sum(-1).mean() + cross_entropy(
            closes_now, closes_then.sigmoid()
        )
        return nll_loss(shifts, shift) + cross_entropy(closes, closing) + _HABIT * habit

    trainer.fit("expectations", [model.expectation], Schedule(recipe.expectation_steps, 1e-3), loss)


@torch.no_grad()
def _scores(model: ArmModel, tracks: Tracks, moves: Tensor) -> dict[str, float]:
    decoded = model.core.decoder(model.observe(tracks.observations)[0].latents)[:, :, 0]
    before, circumstances, shift, closing = transitions(model, tracks)
    shifts, closes = model.expect(before, circumstances)
    far = torch.full_like(shift, len(senses.SHIFTS))
    shoved = model.surprise(before, circumstances, far, closing)[shift == 0]
    alarms = model.surprise(before, circumstances, shift, closing) > model.alarm
    return {
        "reconstruction_error": float(
            (decoded - tracks.observations)[tracks.present].square().mean().sqrt()
        ),
        "prediction_nats": float(nll_loss(shifts, shift) + cross_entropy(closes, closing)),
        "false_alarms": float(alarms.sum()),
        "shoves_noticed": float((shoved > model.alarm).float().mean()),
        "outcome_accuracy": outcome_accuracy(model, moves),
    }
