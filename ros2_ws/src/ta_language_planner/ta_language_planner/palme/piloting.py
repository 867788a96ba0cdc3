"""`planner:=palme`: the model writes each step from the newest observation, and geometry vetoes.

A step is vetoed if it cannot be read or cannot be done, if it leads away from the goal, or if it
is "done" when the checker disagrees. The search planner then takes that one step.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from ta_core.checker import Condition, Fact, Pattern, unmet
from ta_core.errors import TaskError
from ta_core.scene import Scene
from ta_core.tokens import Tokens

from ta_language_planner.agenda import Agenda
from ta_language_planner.execution import Execution
from ta_language_planner.palme.aims import aims_for, task_text
from ta_language_planner.palme.sentence import SCENE, Prompt, Writer
from ta_language_planner.palme.steps import DONE, parse_step, phrase, spoken
from ta_language_planner.search import Move, plan, single_move

_DETOURS = 2
"""How many steps in a row may leave the rest of the plan no shorter."""


@dataclass
class Pilot:
    """Makes the executive's executions, and counts the model's steps over all of them."""

    model: Writer
    look: Callable[[Scene], Tokens]
    """The encoder's tokens for a scene that the executive was handed."""
    steps: int = 0
    vetoes: int = 0

    def __call__(self, agenda: Agenda, scene: Scene) -> Execution:
        return PilotedExecution(agenda, scene, self)


class PilotedExecution(Execution):
    def __init__(self, agenda: Agenda, scene: Scene, pilot: Pilot) -> None:
        super().__init__(agenda, scene)
        self._pilot, self._detours, self._asked = pilot, 0, False
        self._brief(self._moves, scene)

    @property
    def planners(self) -> tuple[str, ...]:
        """A dry run has nothing to observe, so its plan is the search planner's."""
        if not self._asked:
            return super().planners
        return ("embodied language model", *(super().planners if self.vetoes else ()))

    def _update_plan(self, scene: Scene) -> None:
        self._moves = self._steer(scene)
        while not self._moves and self._agenda.stages:
            self._agenda, moves = self._agenda.next_stage(scene)
            self._brief(moves, scene)
            self._moves = self._steer(scene)
        self._final, self._later = self._forecast(scene)

    def _brief(self, moves: list[Move], scene: Scene) -> None:
        """Marks stay where this puts them for as long as they lead to the goal."""
        self._aims = aims_for(self._agenda.conditions, scene, moves[-1].after if moves else scene)
        self._reasons = {move.moved.id: move.reason for move in moves}

    def _steer(self, scene: Scene) -> list[Move]:
        """The next move, then those that geometry foresees. None if the stage is done."""
        met = not unmet(self._agenda.conditions, scene, self._area)
        foreseen = [] if met else self._foresee(scene)
        if foreseen is None:
            self._brief(foreseen := self._agenda.moves(scene), scene)
        prompt = Prompt(f"{SCENE} {task_text(self._aims, scene)}", (self._pilot.look(scene),))
        step = spoken(self._pilot.model.write(prompt).text)
        self._pilot.steps, self._asked = self._pilot.steps + 1, True
        if met and step == DONE:
            return []
        if not met and (moves := self._allowed(parse_step(step), scene, foreseen)):
            return moves
        self._pilot.vetoes, self.vetoes, self._detours = self._pilot.vetoes + 1, self.vetoes + 1, 0
        return foreseen

    def _foresee(self, scene: Scene) -> list[Move] | None:
        """Geometry's way to the aims; None if there is none, or if they no longer meet the goal."""
        if not all(i in scene for aim in self._aims for i in (aim.subject, *aim.anchors)):
            return None
        with suppress(TaskError):
            moves = plan(self._spelled_out(), scene, self._agenda.placer)
            if not unmet(self._agenda.conditions, moves[-1].after if moves else scene, self._area):
                return list(map(self._explained, moves))
        return None

    def _spelled_out(self) -> list[Condition]:
        kept = [c for c in self._agenda.conditions if c.name == "keep"]
        return [
            *(Pattern(a.name, (a.subjects,)) if a.name == "clear" else a for a in self._aims),
            *kept,
        ]

    def _allowed(self, step: Fact | None, scene: Scene, foreseen: list[Move]) -> list[Move]:
        if not step or not all(i in scene for i in (step.subject, *step.anchors)):
            return []
        aim = next((a for a in self._aims if phrase(a) == phrase(step)), None)
        if not aim and step.name != "table":
            return []
        facts = [c for c in self._spelled_out() if isinstance(c, Fact)]
        move = single_move(aim or step, facts, scene, self._agenda.placer)
        if not move or (rest := self._foresee(move.after)) is None:
            return []
        if len(rest) < len(foreseen):
            self._detours = 0
        elif (
            len(rest) == len(foreseen)
            and self._detours < _DETOURS
            and any(m.moved.id == step.subject for m in foreseen)
        ):
            self._detours, self._allowance = self._detours + 1, self._allowance + 1
        else:
            return []
        return [self._explained(move), *rest]

    def _explained(self, move: Move) -> Move:
        """A move to a mark, named for the user by what the mark stands for."""
        if move.reason.name != "spot":
            return move
        return replace(move, reason=self._reasons.get(move.moved.id, move.reason))
