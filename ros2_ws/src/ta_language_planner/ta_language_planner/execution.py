"""One accepted task: its plan, kept in step with what the camera sees."""

import math
from dataclasses import replace

import numpy as np
from ta_core import captioner
from ta_core.checker import unmet
from ta_core.errors import ErrorCode, TaskError
from ta_core.foresight import Belief
from ta_core.instruction import Instruction, Outcome, Subgoal, SubgoalState
from ta_core.scene import Scene

from ta_language_planner.adviser import RISKY, Adviser
from ta_language_planner.agenda import Agenda
from ta_language_planner.search import Move

_DRIFT = 0.006
"""An object this far from where the plan expects it, in metres, calls for a new plan."""
_SHOVE = 0.025
"""An anchor that moves this far while the arm works breaks off the instruction."""
_SETBACKS = 6
"""How many moves beyond the first plan's a task may take."""
_SECOND_THOUGHTS = 3
"""How many moves the world model may break off. They are not counted as setbacks."""
_ARRIVED = 0.01
_RECOVERABLE = (
    ErrorCode.GRASP_FAILED,
    ErrorCode.OBJECT_LOST,
    ErrorCode.NO_PATH,
    ErrorCode.IMPOSSIBLE,
    ErrorCode.CANCELLED,
)


class Execution:
    """Planning every stage comes first, so that a task is refused whole or not at all."""

    def __init__(self, agenda: Agenda, scene: Scene) -> None:
        self.start = scene
        self.moved: set[int] = set()
        self.vetoes = 0
        self.adviser = Adviser(None, agenda.placer)
        """The executive puts one here that has the world model."""
        self._risk, self._second_thoughts = 0.0, 0
        self._area = agenda.placer.area
        self._past: list[Subgoal] = []
        self._active: Move | None = None
        self._trouble = ""
        self._agenda, self._moves = agenda.next_stage(scene)
        self._final, self._later = self._forecast(scene)
        self._allowance = len(self._moves) + len(self._later) + _SETBACKS
        self._upcoming = self._describe()

    @property
    def planners(self) -> tuple[str, ...]:
        """The parts that chose the moves."""
        return ("search planner",)

    @property
    def subgoals(self) -> tuple[Subgoal, ...]:
        return (*self._past, *self._upcoming)

    @property
    def summary(self) -> str:
        """The goal in words, with objects named as they stood at the start."""
        conditions = self._final.conditions
        return "; ".join(
            dict.fromkeys(captioner.describe(c, self.start, self._area) for c in conditions)
        )

    def next_instruction(self, scene: Scene) -> Instruction | None:
        """Given a fresh, clear view: the next move, or None if that view shows the goal met."""
        self._require_objects(scene)
        self._update_plan(scene)
        if not self._moves:
            self._upcoming = []
            self._require_in_sight(scene)
            return None
        if len(self._past) >= self._allowance:
            left = unmet(self._agenda.conditions, scene, self._area)[0]
            wanted = captioner.describe(left, scene, self._area)
            message = (
                f"I gave up on getting {wanted} after {len(self._past)} tries. {self._trouble}"
            )
            raise TaskError(ErrorCode.GOAL_NOT_REACHED, message.strip())
        planned = _aimed(self._moves.pop(0), scene)
        self._active, self._risk = self.adviser.safest(planned, self._agenda.conditions)
        instruction = self._active.instruction(self._area)
        self._past.append(Subgoal(instruction, self._active.moved.id, SubgoalState.ACTIVE))
        self._upcoming = self._describe()
        self.moved.add(self._active.moved.id)
        return instruction

    def upset_by(self, scene: Scene) -> bool:
        """Whether what the running move is aimed at has been moved."""
        if not (move := self._active):
            return False
        anchors = [
            scene[i] for i in move.reason.anchors if i in scene and move.reason.name != "far"
        ]
        return any(o.visible and o.gap(move.before[o.id]) > _SHOVE for o in anchors)

    def reconsider(self, belief: Belief, scene: Scene) -> bool:
        """At a boundary or a surprise: whether to break off the running move and plan anew."""
        move = self._active
        if not move or not move.before.is_plain or self._second_thoughts >= _SECOND_THOUGHTS:
            return False
        item = move.moved
        if item.id in scene and math.dist(scene[item.id].position, item.position) < _ARRIVED:
            return False
        if not _relied_on(move).intersection(belief.surprising):
            # The move is imagined again, from its start but among the others as they stand now.
            now = replace(move, before=move.before.with_objects(*scene.without(item.id)))
            if self.adviser.risk([now]) <= self._risk + 2 * RISKY:
                return False
        self._second_thoughts, self._allowance = self._second_thoughts + 1, self._allowance + 1
        self.adviser.heeded = True
        return True

    def finish_instruction(self, outcome: Outcome) -> None:
        if self._active:
            state = SubgoalState.DONE if outcome.success else SubgoalState.FAILED
            self._past[-1], self._active = replace(self._past[-1], state=state), None
        if not outcome.success:
            self._moves, self._trouble = [], outcome.message
            if outcome.code not in _RECOVERABLE:
                raise TaskError(outcome.code, outcome.message)

    def _update_plan(self, scene: Scene) -> None:
        if not self._moves or not _as_expected(scene, self._moves[0].before):
            self._moves = self._agenda.moves(scene)
            while not self._moves and self._agenda.stages:
                self._agenda, self._moves = self._agenda.next_stage(scene)
            self._final, self._later = self._forecast(scene)

    def _forecast(self, scene: Scene) -> tuple[Agenda, list[Move]]:
        return self._agenda.forecast(self._moves[-1].after if self._moves else scene)

    def _describe(self) -> list[Subgoal]:
        return [
            Subgoal(m.instruction(self._area), m.moved.id) for m in (*self._moves, *self._later)
        ]

    def _require_objects(self, scene: Scene) -> None:
        for condition in self._agenda.conditions:
            for i in (i for i in (*condition.subjects, *condition.anchors) if i not in scene):
                name = captioner.name(self.start[i], self.start, self._area)
                raise TaskError(
                    ErrorCode.OBJECT_LOST, f"I lost sight of {name}. Put it in view and ask again."
                )

    def _require_in_sight(self, scene: Scene) -> None:
        """A remembered pose proves nothing, unless the object holds up one that is seen."""
        for i in {i for condition in self._agenda.conditions for i in condition.subjects}:
            if not any(o.visible for o in (scene[i], *scene.load(scene[i]))):
                name = captioner.name(scene[i], scene, self._area)
                raise TaskError(
                    ErrorCode.GOAL_NOT_REACHED,
                    f"I cannot confirm the goal, since {name} is hidden. Please check it.",
                )


def _as_expected(scene: Scene, expected: Scene) -> bool:
    same_objects = {o.id for o in scene} == {o.id for o in expected}
    return same_objects and all(
        math.dist(o.position, expected[o.id].position) <= _DRIFT for o in scene
    )


def _relied_on(move: Move) -> set[int]:
    """The object, what it is placed by, and all that is to bear it."""
    beneath = {o.id for o in move.after if move.moved in move.after.load(o)}
    return {move.moved.id, *beneath, *(() if move.reason.name == "far" else move.reason.anchors)}


def _aimed(move: Move, scene: Scene) -> Move:
    """The move as it applies to the scene seen now, in which its support may have drifted."""
    target = move.moved
    if support := move.after.support(target):
        base = scene[support.id]
        if target.form or base.form:
            (x, y), yaw = np.add(target.xy, base.xy) - support.xy, target.yaw
        else:
            (x, y), yaw = base.xy, base.yaw
        target = scene[target.id].placed(x, y, base.top, yaw)
    return Move(scene, target, move.reason)
