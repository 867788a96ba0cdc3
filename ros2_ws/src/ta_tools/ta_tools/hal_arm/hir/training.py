"""Trains `policy:=hir` on the kinematic table, with hindsight instruction relabelling.

An instruction is one move, so every episode ends after one step. From each scene the learner
tries many moves, and they are replayed under other instructions that one of them fulfilled.
"""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from numpy.random import Generator
from ta_core.profile import Profile
from ta_core.scene import Scene, SceneObject
from ta_core.workspace import Viewpoint
from ta_learning.devices import best_device, send
from ta_learning.dqn import DoubleDQN, Observation, Transitions
from ta_learning.replay import Replay, Steps
from ta_learning.run import Run, Schedule
from ta_learning.sentences import PADDING, Vocabulary
from ta_low_level.chooser import SKILLS
from ta_low_level.hir import features
from ta_low_level.hir.places import Places, places_for
from ta_low_level.hir.policy import LearnedChooser
from ta_sim.scenes import MAX_OBJECTS

from ta_tools.hal_arm.hir import table
from ta_tools.hal_arm.hir.lessons import Lesson, draw_lesson, lesson_to, practice_scene
from ta_tools.hal_arm.hir.presets import Config

_GREEDY, _LIKELY, _RANDOM = 8, 24, 32
"""The moves tried from one scene: the best, others that the network would propose, and any."""
_SENTENCES = 4
_MOST_WORDS = 28
_MOVES_A_SCENE = 10
_PUSH_SHARE = 0.2
_LESSER_REWARD = 0.2
"""Against 1 for the better skill. As a rule that is lifting: a push is slower and less exact."""
_REPORTS = 25
_REFILL = 400
"""The scenes that a resumed run plays before it learns, since replay is not checkpointed."""


def train(config: Config, profile: Profile, out: Path) -> dict[str, float]:
    run = Run(out, asdict(config) | {"robot": profile.name})
    torch.manual_seed(config.seed)
    chooser = LearnedChooser(_words(profile), config.width)
    chooser.network.to(device := best_device())

    def batches(first: int) -> Iterator[Transitions]:
        rng, replay = np.random.default_rng([config.seed, first, run.team.rank]), Replay(3000)
        practice = Practice(chooser, profile, rng)
        for _ in range(min(first, _REFILL)):
            replay.add(practice.step())
        while True:
            replay.add(practice.step())
            run.chart(_REPORTS, practice.report)
            yield transitions(replay.sample(config.batch_size, rng), device)

    OneMove(chooser.network).fit(run, Schedule.of(config), batches)
    if not run.team.leads:
        return {}
    chooser.save(out, {**asdict(config), "steps": run.step, "minutes": round(run.seconds / 60, 2)})
    run.curves.draw()
    return run.curves.latest


class OneMove(DoubleDQN):
    def next_value(self, observation: Observation) -> torch.Tensor:
        """No step follows, so the two passes that would value it are saved."""
        return torch.zeros(())


class Practice:
    """One table. The move that came off best stays, so piles grow and bowls fill."""

    def __init__(
        self, chooser: LearnedChooser, profile: Profile, rng: Generator, likes_pushing: bool = False
    ) -> None:
        self._chooser, self._profile, self._rng = chooser, profile, rng
        self._likes_pushing = likes_pushing
        self._area, self._scene, self._age = profile.workspace, Scene(()), 0
        self._first_choices: list[tuple[bool, bool]] = []

    def step(self) -> Steps:
        """One row of replay: an object's tried moves, and how each fared under each sentence."""
        if not self._age % _MOVES_A_SCENE:
            viewpoint: Viewpoint = "viewer" if self._rng.random() < 0.5 else "robot"
            self._area = replace(self._area, viewpoint=viewpoint)
            self._scene = practice_scene(self._rng, self._area)
        self._age += 1
        scene, area, rng = self._scene, self._area, self._rng
        free = [o for o in scene if o.movable and not scene.load(o)]
        item = free[rng.integers(len(free))]
        lesson = draw_lesson(rng, item, scene, area)
        tried, pushed = self._tries(lesson)
        made = np.zeros(len(tried), bool)
        made[pushed] = table.can_push(item, tried[pushed], scene)
        made[~pushed] = table.can_lift(item, tried[~pushed], scene, self._profile)
        lessons = [lesson, *self._in_hindsight(lesson, tried[made])]
        fulfilled = np.stack([table.fulfils(fact, tried, scene, area) for fact, _ in lessons], -1)
        if (right := made & fulfilled[:, 0]).any():
            self._first_choices.append((made[0], right[0]))
            self._scene = scene.with_objects(tried.pose(item, int(right.argmax())))
        worth = made * np.where(pushed == self._likes_pushing, 1.0, _LESSER_REWARD)
        # A move that was not made says nothing about the words.
        told = made[:, None] & (np.arange(_SENTENCES) < len(lessons))
        spare = [0] * (_SENTENCES - len(lessons))
        row = {
            **self._observe(item, [*lessons, *(lessons[i] for i in spare)], tried, scene),
            "action": pushed * list(SKILLS).index("push"),
            "reward": np.column_stack([worth, fulfilled, fulfilled[:, spare]]).astype("f"),
            "weight": np.column_stack([np.full(len(tried), 2), told]).astype("f"),
        }
        return {name: values[None] for name, values in row.items()}

    def report(self) -> dict[str, float]:
        """How its first choices fared since the last report, where any try succeeded."""
        made, right = zip(*self._first_choices or [(False, False)], strict=True)
        self._first_choices = []
        return {"first_choice_right": fmean(right), "first_choice_vetoed": 1 - fmean(made)}

    def _tries(self, lesson: Lesson) -> tuple[Places, table.Mask]:
        """Places, and whether the object is pushed to each. The first is the greedy choice."""
        orders, rng = [lesson[1]], self._rng
        places = places_for(orders, self._scene, self._area)
        values = self._chooser.log_values(orders, places, self._scene, self._area)
        best = values.max(-1)
        chance = rng.random(len(places))
        likely = np.argsort(-chance - np.isfinite(best))[:_LIKELY]
        anywhere = rng.integers(len(places), size=_RANDOM)
        anywhere[0] = 0  # The fan's centre is one place, where each of its rings has many.
        rows = np.concatenate([np.lexsort([-chance, -best])[:_GREEDY], likely, anywhere])
        pushed = rng.random(len(rows)) < _PUSH_SHARE
        pushed[:_GREEDY] = values[rows[:_GREEDY]].argmax(-1) == list(SKILLS).index("push")
        return places[rows], pushed

    def _in_hindsight(self, lesson: Lesson, reached: Places) -> list[Lesson]:
        """Other instructions that a move to one of these places fulfilled."""
        (fact, order), scene, area, rng = lesson, self._scene, self._area, self._rng
        found: list[Lesson] = []
        for _ in range(2 * _SENTENCES if len(reached) else 0):
            other = draw_lesson(rng, order.item, scene, area, fact.anchors)
            if other[0].name == "spot":
                mark = reached.pose(order.item, int(rng.integers(len(reached))))
                other = lesson_to(mark, scene, area)
            if table.fulfils(other[0], reached, scene, area).any():
                found.append(other)
            if len(found) == _SENTENCES - 1:
                break
        return found

    def _observe(
        self, item: SceneObject, lessons: list[Lesson], places: Places, scene: Scene
    ) -> Steps:
        """The network's inputs, padded to the most objects and words."""
        around = features.neighbours(item, places, scene)
        neighbours = np.zeros((len(around), MAX_OBJECTS - 1, features.NEIGHBOUR), np.float16)
        neighbours[:, : around.shape[1]] = around
        words = self._chooser.vocabulary.encode([order.words for _, order in lessons])
        tokens = np.full((len(lessons), _MOST_WORDS), PADDING)
        tokens[:, : words.shape[1]] = words[:, :_MOST_WORDS]
        bearings = np.stack([features.bearings(order, places, self._area) for _, order in lessons])
        return {
            "item": features.looks(item),
            "neighbours": neighbours,
            "tokens": tokens,
            "bearings": bearings,
        }


def transitions(steps: Steps, device: torch.device) -> Transitions:
    longest = (steps["tokens"] != PADDING).sum(-1).max()
    steps["tokens"] = steps["tokens"][..., :longest]
    seen = {name: send(values, device) for name, values in steps.items()}
    seen["neighbours"] = seen["neighbours"].float()
    action, reward, weight = seen.pop("action"), seen.pop("reward"), seen.pop("weight")
    return Transitions(seen, action, reward, torch.zeros_like(reward), {}, weight)


def _words(profile: Profile) -> list[str]:
    """Those of a fixed sample of instructions. Any other word reads as unknown."""
    rng, area, sentences = np.random.default_rng(0), profile.workspace, []
    for scene in (practice_scene(rng, area) for _ in range(40)):
        item = next(o for o in scene if o.movable)
        sentences += [draw_lesson(rng, item, scene, area)[1].words for _ in range(25)]
    return Vocabulary(sentences).words
