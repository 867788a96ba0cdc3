"""Long tasks on the kinematic table, where the trained low level carries out each instruction."""

from dataclasses import dataclass
from itertools import pairwise

from numpy.random import Generator
from ta_core.checker import Condition, Fact, Pattern, unmet
from ta_core.errors import TaskError
from ta_core.profile import Profile
from ta_core.scene import Scene
from ta_language_planner.dqn.tasks import Task, recognise
from ta_low_level.chooser import require_free
from ta_low_level.hir.orders import order_for
from ta_low_level.hir.policy import LearnedChooser
from ta_sim.scenes import MAX_OBJECTS, MIXED, random_scene

_CRAMPED = 0.7
"""The share of draws in which a tower's members stand near its foot, where it may wall them in."""


@dataclass
class Chore:
    """One episode. Its only reward is that it is `done`."""

    task: Task
    goal: list[Condition]
    scene: Scene
    profile: Profile

    @property
    def done(self) -> bool:
        return not unmet(self.goal, self.scene, self.profile.workspace)

    def instruct(self, action: int, low_level: LearnedChooser) -> bool:
        """Whether the low level made a move. If it refuses, nothing changes."""
        scene, area = self.scene, self.profile.workspace
        fact = self.task.instruction(action, scene, area)
        try:
            require_free(scene[fact.subject], scene, self.profile)
            choice = low_level.follow([order_for(fact, scene, area)], scene, self.profile)
        except TaskError:
            return False
        self.scene = scene.with_objects(choice.placed)
        return True


def draw_chore(rng: Generator, profile: Profile, name: str, size: int) -> Chore:
    """A task that is not done yet, for `size` objects among bystanders, bowls and piles."""
    area = profile.workspace
    while True:
        bowls = int(rng.choice([1, 2, 2, 3] if name == "bowls" else [0, 0, 1, 2]))
        count = int(rng.integers(size + bowls, MAX_OBJECTS + 1))
        stacks = int(rng.choice([0, 0, 1, 2, 3]))
        try:
            spec = random_scene(rng, area, count, shapes=MIXED, bowls=bowls, stacks=stacks)
            goal = _goal(rng, name, size, scene := spec.as_scene())
            if unmet(goal, scene, area):
                return Chore(recognise(goal, scene, area), goal, scene, profile)
        except (TaskError, ValueError):  # The objects do not fit the table, or the task them.
            continue


def _goal(rng: Generator, name: str, size: int, scene: Scene) -> list[Condition]:
    """Empty if the objects that it draws do not lend themselves to the task."""
    members = rng.permutation([o.id for o in scene if o.movable]).tolist()
    if name == "row":
        return [Pattern("line", (tuple(members[:size]),), str(rng.choice(["right", "horizontal"])))]
    if name == "bowls":
        bowls = [o.id for o in scene if o.is_container]
        return [Fact("in", i, (int(rng.choice(bowls)),)) for i in members[:size]]
    if rng.random() < _CRAMPED:
        foot = scene[members[0]]
        nearest = sorted(members[1:], key=lambda i: foot.gap(scene[i]))[: size - 1]
        members = [foot.id, *rng.permutation(nearest).tolist()]
    levels = [i for i in members[:-1] if scene[i].has_flat_top][: size - 1] + members[-1:]
    joints = pairwise(levels) if len(levels) == size else ()
    return [Fact("on", upper, (lower,)) for lower, upper in joints]
