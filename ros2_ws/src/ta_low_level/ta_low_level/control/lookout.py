"""Notices something new on a real table, such as a person's hand."""

import math

from ta_core.errors import ErrorCode, TaskError
from ta_core.scene import Scene, SceneObject
from ta_core.signals import Array

from ta_low_level.control.watch import MOVED
from ta_low_level.routes import Route

_TUMBLE = 0.15
"""How far from the hand something that it drops may come to lie."""
_HAND = 0.07
"""No person's hand is shorter. What is, may be a small thing that a move has uncovered."""


class Lookout:
    """Keeps watch from one look to the next."""

    def __init__(self, view: Scene, tool: Array, astray: SceneObject | None) -> None:
        """`astray` is what an interrupted move held. It may be in the hand or have fallen."""
        self.in_doubt = False
        """Whether the newest view shows something new. In one view alone it may be noise."""
        self._first, self._stamp = view, view.stamp
        self._began, self._astray = tool[:2], astray

    def check(self, route: Route, view: Scene, tool: Array) -> None:
        """While the arm works. Raises TaskError once two views in a row show something new."""
        if view.stamp == self._stamp:
            return
        # An arm that clears the view uncovers what was there all along.
        uncovered = view.arm_clear and not self._first.arm_clear
        new = [
            o
            for o in view
            if o.visible and o.id not in self._first and not uncovered
            # What the arm has just put down may be taken for another object.
            if not any(math.dist(o.position, known.position) < MOVED for known in route.scene)
        ]
        self._judge(view, [o for o in new if not self._may_be_astray(o, tool)])

    def check_at_rest(self, view: Scene) -> None:
        """The same for the next look, which sees more and may give known things new ids."""
        new = [o for o in view if o.visible and o.id not in self._first and self._first.arm_clear]
        self._judge(view, [o for o in new if o.width > max(_HAND, self._known_size(o, view))])

    def _judge(self, view: Scene, new: list[SceneObject]) -> None:
        if new and self.in_doubt and view.stamp != self._stamp:
            x, y = new[0].xy
            message = f"Something has entered the work area, at ({x:.2f}, {y:.2f})."
            raise TaskError(ErrorCode.STOPPED, message)
        self._stamp, self.in_doubt = view.stamp, bool(new)

    def _known_size(self, item: SceneObject, view: Scene) -> float:
        """How long a thing those could make up that have gone, or that it may be a piece of."""
        parts = [o for o in self._first if o.id not in view or item.gap(view[o.id]) < o.width]
        return _longest(parts)

    def _may_be_astray(self, item: SceneObject, tool: Array) -> bool:
        if self._astray is None or item.width > _longest([self._astray]):
            return False
        return min(math.dist(item.xy, place) for place in (self._began, tool[:2])) < _TUMBLE


def _longest(items: list[SceneObject]) -> float:
    """How long they can look, however they lie."""
    return sum(math.hypot(*o.extents) for o in items) + 2 * MOVED
