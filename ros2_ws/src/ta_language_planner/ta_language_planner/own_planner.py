"""`planner:=package.module:Class`: a user's planner proposes, and geometry vetoes."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from ta_core.checker import Condition, Fact
from ta_core.plugins import blamed_on
from ta_core.scene import Scene

from ta_language_planner.agenda import Agenda
from ta_language_planner.execution import Execution
from ta_language_planner.search import Move, single_move


class OwnPlanner(Protocol):
    def propose(
        self, scene: Scene, conditions: Sequence[Condition], searched: Sequence[Move]
    ) -> Iterable[Fact]:
        """What the next move should make true, the best first. `searched` is the search's plan."""


class OwnExecution(Execution):
    """The search still refuses the impossible, and steps in when every proposal is vetoed."""

    def __init__(self, agenda: Agenda, scene: Scene, planner: OwnPlanner) -> None:
        self._planner, self._deciders = planner, list[str]()
        super().__init__(agenda, scene)

    @property
    def planners(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._deciders)) or super().planners

    def _update_plan(self, scene: Scene) -> None:
        super()._update_plan(scene)
        if not self._moves:
            return
        conditions = self._agenda.conditions
        facts = [c for c in conditions if isinstance(c, Fact)]
        kept = {fact.subject for fact in facts if fact.name == "keep"}
        with blamed_on(self._planner):
            for fact in self._planner.propose(scene, conditions, tuple(self._moves)):
                allowed = fact.subject not in kept and {fact.subject, *fact.anchors} <= _ids(scene)
                known = list(dict.fromkeys([*facts, fact]))
                if allowed and (move := single_move(fact, known, scene, self._agenda.placer)):
                    self._moves = [move]
                    self._deciders.append(type(self._planner).__name__)
                    return
                self.vetoes += 1
        self._deciders += super().planners


def _ids(scene: Scene) -> set[int]:
    return {o.id for o in scene}
