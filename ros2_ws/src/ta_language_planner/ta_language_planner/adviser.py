"""Chooses among moves that geometry allows, by the outcome that the world model imagines."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from ta_core.checker import Condition, holds, unmet
from ta_core.errors import ErrorCode, TaskError
from ta_core.foresight import Imagination
from ta_core.placement import ROOM, Placer
from ta_core.scene import SceneObject

from ta_language_planner.search import Move

RISKY = 0.2
"""Below this imagined probability of harm, geometry's choice stands."""

_RADII = (0.005, 0.01, 0.02)
"""How far from the planned place to look for a safer one, in metres."""
_HEADINGS = 8
_ERROR = 0.0025
"""A place must keep the goal even if the object ends this much further out."""
_DETOUR_COST = 2.0
"""Risk for each metre from the planned place, which settles ties."""


class Adviser:
    """One for each task. While the world model does not answer, nothing seems risky."""

    def __init__(self, imagination: Imagination | None, placer: Placer) -> None:
        self.heeded = False
        """Whether the world model has had a say."""
        self._imagination, self._placer = imagination, placer

    def risk(self, moves: Sequence[Move]) -> float:
        """Of making the moves in turn."""
        return max(self._risks(moves), default=0.0)

    def safest(self, move: Move, conditions: Sequence[Condition]) -> tuple[Move, float]:
        """`move`, or one to a place nearby that does as much for `conditions`; and its risk."""
        if (risk := self.risk([move])) <= RISKY:
            return move, risk
        others = self._nearby(move, conditions)
        ranked = [(move, risk), *zip(others, self._risks(others, True), strict=False)]
        return min(ranked, key=lambda pair: pair[1] + _DETOUR_COST * pair[0].moved.gap(move.moved))

    def _risks(self, moves: Sequence[Move], alternatives: bool = False) -> list[float]:
        # The world model knows only the plain shapes.
        if not (self._imagination and moves and moves[0].before.is_plain):
            return []
        instructions = [move.instruction(self._placer.area) for move in moves]
        try:
            prospects = self._imagination.imagine(moves[0].before, instructions, alternatives)
        except TaskError as error:
            # A place that geometry found free has been taken, in fact or in imagination.
            return [1.0] * len(moves) if error.code == ErrorCode.IMPOSSIBLE else []
        self.heeded = True
        return [prospect.risk for prospect in prospects]

    def _nearby(self, move: Move, conditions: Sequence[Condition]) -> list[Move]:
        area, scene, target = self._placer.area, move.before, move.moved
        gained = [c for c in (*conditions, move.reason) if holds(c, move.after, area)]
        obstacles = scene.without(target.id).objects

        def shifted(radius: float, angle: float) -> SceneObject:
            x, y = target.xy + radius * np.array([np.cos(angle), np.sin(angle)])
            return target.placed(x, y, target.bottom, target.yaw)

        def is_allowed(placed: SceneObject, overshot: SceneObject) -> bool:
            room = self._placer.room(scene[target.id], placed, np.array([placed.xy]), obstacles)
            return bool(room[0] >= ROOM) and not unmet(gained, scene.with_objects(overshot), area)

        return [
            replace(move, moved=shifted(radius, angle))
            for radius in _RADII
            for angle in target.yaw + np.arange(_HEADINGS) * 2 * np.pi / _HEADINGS
            if is_allowed(shifted(radius, angle), shifted(radius + _ERROR, angle))
        ]
