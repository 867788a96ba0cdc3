"""The long tasks that the high level is trained on, and the instructions that it may give."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from ta_core import captioner
from ta_core.checker import Condition, Fact, Pattern, holds, region_margin
from ta_core.errors import ErrorCode, TaskError
from ta_core.scene import Scene
from ta_core.workspace import SIDES, Workspace

from ta_language_planner.layouts import layouts

MOST_MEMBERS = {"tower": 6, "row": 6, "bowls": 8}
MOST_IN_A_BOWL = 4
_KNOWN = (
    f"one tower of up to {MOST_MEMBERS['tower']} objects",
    f"one row of up to {MOST_MEMBERS['row']} across the table",
    f"sorting up to {MOST_MEMBERS['bowls']} into bowls, with at most {MOST_IN_A_BOWL} in each",
)
SOLO = 1 + len(SIDES)
"""An object's instructions that name no other: to its mark, and to each side of the table."""


@dataclass(frozen=True)
class Task:
    name: str
    aims: tuple[Fact, ...]
    """Where each member belongs: on another, in a bowl, or at a mark in the row."""

    @property
    def members(self) -> set[int]:
        return {i for aim in self.aims for i in (aim.subject, *aim.anchors)}

    def instructions(self, scene: Scene, area: Workspace) -> NDArray[np.bool_]:
        """(objects, SOLO + objects): which are in this task's set, whether or not they help.

        Any object may be sent to a side, and any member onto any other or into any bowl. As in
        the paper, an instruction that is true already is not given: it would be for ever.
        """
        members, marked = self.members, {a.subject for a in self.aims if a.name == "spot"}
        movable = np.array([o.movable for o in scene])
        named = np.array([o.id in members for o in scene])
        bases = {
            "tower": named & [o.has_flat_top for o in scene],
            "bowls": ~movable,
            "row": np.zeros_like(named),
        }[self.name]
        xy, upright = np.array([o.xy for o in scene]), Workspace(area.x, area.y)
        allowed = np.column_stack(
            [
                [o.id in marked for o in scene],
                *(movable & (region_margin(side, xy, upright) < 0) for side in SIDES),
                np.outer(named & movable, bases) & ~np.eye(len(named), dtype=bool),
            ]
        )
        for row, item in enumerate(scene):
            under = (j for j, o in enumerate(scene, SOLO) if item.gap(o) < o.width / 2)
            for column in (j for j in (0, *under) if allowed[row, j]):
                fact = self.instruction(row * allowed.shape[1] + column, scene, area)
                allowed[row, column] = not holds(fact, scene, area)
        return allowed

    def instruction(self, action: int, scene: Scene, area: Workspace) -> Fact:
        """What an index into `instructions`, flattened, asks for."""
        row, column = divmod(action, SOLO + len(scene.objects))
        subject = scene.objects[row].id
        if not column:
            return next(aim for aim in self.aims if aim.subject == subject)
        if column < SOLO:
            # The network sees the table in the robot's base frame, whoever gives the task.
            axis = Workspace(area.x, area.y).axis(SIDES[column - 1])
            return Fact("at", subject, word=max(SIDES, key=lambda side: area.axis(side) @ axis))
        base = scene.objects[column - SOLO]
        return Fact("in" if base.is_container else "on", subject, (base.id,))


def recognise(conditions: Sequence[Condition], scene: Scene, area: Workspace) -> Task:
    """Raises TaskError, listing the known tasks, for a goal that is none of them."""
    aims = [c for c in conditions if isinstance(c, Fact)]
    match conditions:
        case [Pattern("tower") | Pattern("line", _, "" | "horizontal" | "left" | "right") as whole]:
            if not (ways := layouts(whole, [], scene, area)):
                wanted = captioner.describe(whole, scene, area)
                raise TaskError(ErrorCode.IMPOSSIBLE, f"I find no room to get {wanted}. Make some.")
            name = "tower" if whole.name == "tower" else "row"
            task = Task(name, tuple(aim for aim in ways[0] if aim.name != "table"))
        case _ if {c.name for c in conditions} == {"on"} and _is_chain(aims):
            task = Task("tower", tuple(aims))
        case _ if {c.name for c in conditions} == {"in"} and _bowls_suffice(aims):
            task = Task("bowls", tuple(aims))
        case _:
            raise unknown_task()
    if sum(scene[i].movable for i in task.members) > MOST_MEMBERS[task.name]:
        raise unknown_task()
    return task


def unknown_task() -> TaskError:
    message = (
        f"The learned high level was not trained for that. It knows {'; '.join(_KNOWN)}. "
        "Ask for one of those alone, or use `planner:=search`."
    )
    return TaskError(ErrorCode.IMPOSSIBLE, message)


def levels(aims: Sequence[Fact]) -> dict[int, int]:
    """For each subject, how many of the aims lead from it down to the foot of its tower."""
    below, found = {aim.subject: aim.anchors[0] for aim in aims if aim.name == "on"}, {}
    for subject in below:
        level, at = 0, subject
        while at in below and level <= len(below):
            level, at = level + 1, below[at]
        found[subject] = level
    return found


def _is_chain(joints: Sequence[Fact]) -> bool:
    return sorted(levels(joints).values()) == list(range(1, len(joints) + 1))


def _bowls_suffice(aims: Sequence[Fact]) -> bool:
    bowls = [aim.anchors for aim in aims]
    return max(map(bowls.count, bowls)) <= MOST_IN_A_BOWL
