"""Adapts `policy:=hir` to the moves in a user's recordings: where they end, and by which skill.

A recorded move is relabelled with what it turned out to do. The network learns to rank it first
under those words, and goes on practising on the kinematic table, so that it forgets nothing.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from ta_core.profile import Profile
from ta_core.scene import Scene, SceneObject
from ta_core.workspace import Workspace
from ta_learning.dqn import Transitions
from ta_learning.replay import Replay
from ta_learning.run import Run, Schedule
from ta_low_level.chooser import SKILLS, VetoedError, objection
from ta_low_level.hir import features
from ta_low_level.hir.orders import Order, order_for, order_to
from ta_low_level.hir.places import places_for
from ta_low_level.hir.policy import LearnedChooser
from torch import Tensor
from torch.nn.functional import logsigmoid

from ta_tools.bags.adapting import compared, split
from ta_tools.bags.options import Source, bags_in, fingerprint
from ta_tools.bags.segments import Segment
from ta_tools.hal_arm.hir.presets import Config
from ta_tools.hal_arm.hir.training import OneMove, Practice, transitions

_SPREAD = 0.008
"""Metres: how near the recorded place another counts as the same."""
_TEMPERATURE = 0.1
_WEIGHT = 0.1
"""Of imitation, against practice."""
_SHOWN_IN_A_BATCH = 2
_CANDIDATES = 96
_SCORED_SCENES_A_STEP = 0.5


@dataclass(frozen=True)
class Shown:
    scene: Scene
    order: Order
    """With a mark, if the move made no relation true."""
    moved: SceneObject
    skill: str

    @staticmethod
    def of(move: Segment, area: Workspace) -> "Shown":
        assert move.change
        scene, fact, moved = move.change.before, move.change.fact, move.change.moved
        bare = fact.name in ("spot", "off")
        order = order_to(moved, scene, area) if bare else order_for(fact, scene, area)
        return Shown(scene, order, moved, "push" if move.skill == "push" else "pick_and_place")


def adapt(
    config: Config, source: Source, data: Sequence[Path], start: Path | None, out: Path
) -> dict[str, float]:
    bags, chooser, profile = bags_in(data), LearnedChooser.load(start), source.profile
    settings = asdict(config) | {"start": str(start or ""), "data": fingerprint(bags)}
    run = Run(out, settings)
    moves = [m for bag in bags for m in source.survey(bag).moves if m.change and m.skill != "knock"]
    seen, unseen = split([Shown.of(m, profile.workspace) for m in moves], "moves of objects")
    before = _scores(chooser, unseen, profile, config)
    learn(chooser, seen, profile, config, run)
    chooser.save(out, settings)
    after = _scores(LearnedChooser.load(out), unseen, profile, config)
    return {"moves": len(seen), "held_out_moves": len(unseen)} | compared(before, after)


def learn(
    chooser: LearnedChooser, shown: Sequence[Shown], profile: Profile, config: Config, run: Run
) -> None:
    lessons = [_Lesson.of(chooser, each, profile.workspace) for each in shown]
    learner, likes_pushing = OneMove(chooser.network), _likes_pushing(shown, profile)

    def batches(first: int) -> Iterator[tuple[Transitions, list[_Lesson]]]:
        rng, replay = np.random.default_rng([config.seed, first]), Replay(3000)
        practice = Practice(chooser, profile, rng, likes_pushing)
        for _ in range(min(config.steps, 50)):
            replay.add(practice.step())
        while True:
            replay.add(practice.step())
            picks = rng.integers(len(lessons), size=_SHOWN_IN_A_BATCH)
            practised = transitions(replay.sample(config.batch_size, rng), torch.device("cpu"))
            yield practised, [lessons[k] for k in picks]

    def loss(batch: tuple[Transitions, list[_Lesson]]) -> Tensor:
        imitation = torch.stack([lesson.loss(chooser) for lesson in batch[1]]).mean()
        return learner.loss(batch[0]) + _WEIGHT * imitation

    run.fit(chooser.network, Schedule.of(config), batches, loss)


@dataclass(frozen=True)
class _Lesson:
    inputs: tuple[Tensor, ...]
    """The network's, for one sentence."""
    wanted: Tensor
    """(places, skills), summing to one."""

    @staticmethod
    def of(chooser: LearnedChooser, shown: Shown, area: Workspace) -> "_Lesson":
        """Among the recorded place and those that the network now likes best."""
        order, scene = shown.order, shown.scene
        places = places_for([order], scene, area)
        misses = np.hypot(*(places.xy - shown.moved.xy).T)
        liked = np.argsort(-chooser.log_values([order], places, scene, area).max(-1))
        rows = np.union1d(liked[:_CANDIDATES], np.argsort(misses)[:8])
        around = features.neighbours(order.item, places[rows], scene)
        inputs = (
            features.looks(order.item),
            np.pad(around, ((0, 0), (0, 1), (0, 0))),
            chooser.vocabulary.encode([order.words]),
            features.bearings(order, places[rows], area)[None],
        )
        wanted = torch.zeros(len(rows), len(SKILLS))
        nearness = torch.from_numpy(-((misses[rows] / _SPREAD) ** 2) / 2).softmax(0)
        wanted[:, list(SKILLS).index(shown.skill)] = nearness
        return _Lesson(tuple(torch.as_tensor(each)[None] for each in inputs), wanted)

    def loss(self, chooser: LearnedChooser) -> Tensor:
        values = logsigmoid(chooser.network(*self.inputs)[0]).sum(1)
        return -(self.wanted.flatten() * (values.flatten() / _TEMPERATURE).log_softmax(0)).sum()


def _likes_pushing(shown: Sequence[Shown], profile: Profile) -> bool:
    """Whether, where either skill would have done, most moves were pushes."""
    free = [
        each.skill == "push"
        for each in shown
        if not any(objection(skill, profile.hand, each.scene, each.moved) for skill in SKILLS)
    ]
    return sum(free) > len(free) / 2


def _scores(
    chooser: LearnedChooser, shown: Sequence[Shown], profile: Profile, config: Config
) -> dict[str, float]:
    misses, agreed = [], []
    for each in shown:
        try:
            choice = chooser.follow([each.order], each.scene, profile)
        except VetoedError:
            place, skill = each.order.item, None  # It would stay where it is.
        else:
            place, skill = choice.placed, choice.skill
        misses.append(1000 * place.gap(each.moved))
        agreed.append(skill == SKILLS[each.skill])
    practice = Practice(chooser, profile, np.random.default_rng([config.seed, 0, 1]))
    for _ in range(math.ceil(config.steps * _SCORED_SCENES_A_STEP)):
        practice.step()
    return {
        "place_error_mm": fmean(misses),
        "same_skill": fmean(agreed),
        "practice_success": practice.report()["first_choice_right"],
    }
