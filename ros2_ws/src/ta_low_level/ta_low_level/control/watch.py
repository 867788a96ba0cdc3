"""Notices when the table stops being what a move was planned for."""

import math
from dataclasses import replace

from ta_core.errors import ErrorCode, TaskError
from ta_core.scene import Scene, SceneObject
from ta_core.signals import Array

from ta_low_level.routes import Route, Router

_MOVED = 0.01
"""Metres. An object that the arm half hides is perceived a few millimetres off."""
_TUMBLE = 0.15
"""How far from the hand something that it drops may come to lie."""


class Watch:
    """An object counts as moved once two views in a row show it away from its planned place."""

    def __init__(self, router: Router, scene: Scene, *relied_on: SceneObject) -> None:
        self._router, self._planned = router, scene
        self._relied_on = {o.id for o in relied_on}
        self._stamp = scene.stamp
        self._suspects: set[int] = set()
        self._moved: dict[int, SceneObject] = {}
        self._cleared: Route | None = None

    def hand_over(self, item: SceneObject) -> None:
        """From now on it is the hand that moves `item`."""
        self._planned = self._planned.without(item.id)
        self._relied_on.discard(item.id)

    def rely_on_nothing(self) -> None:
        self._relied_on.clear()

    def check(self, route: Route, view: Scene | None) -> None:
        """Raises TaskError if an object that is relied on has moved, or another is in the way."""
        if view is not None and view.stamp != self._stamp:
            self._compare(view)
        for lost in self._relied_on & self._moved.keys():
            raise _lost(self._moved[lost], "has moved")
        if self._moved and route is not self._cleared:
            for intruder in self._moved.values():
                if not self._router.is_clear(replace(route, scene=Scene((intruder,)))):
                    raise _lost(intruder, "has moved into the arm's way")
            self._cleared = route

    def _compare(self, view: Scene) -> None:
        known = self._planned.with_objects(*self._moved.values())
        astray = [o for o in view if o.visible and o.id in known and o.gap(known[o.id]) > _MOVED]
        if moved := {o.id: o for o in astray if o.id in self._suspects}:
            self._moved |= moved
            self._cleared = None
        self._stamp, self._suspects = view.stamp, {o.id for o in astray}


class Lookout:
    """Notices something new on the table, such as a person's hand, while the arm works."""

    def __init__(self, view: Scene, tool: Array, astray: SceneObject | None) -> None:
        """`astray` is what an interrupted move held. It may be in the hand or have fallen."""
        self.in_doubt = False
        """Whether the newest view shows something new. In one view alone it may be noise."""
        self._first, self._stamp = view, view.stamp
        self._began, self._astray = tool[:2], astray

    def check(self, route: Route, view: Scene, tool: Array) -> None:
        """Raises TaskError once two views in a row show it."""
        if view.stamp == self._stamp:
            return
        # An arm that clears the view uncovers what was there all along.
        uncovered = view.arm_clear and not self._first.arm_clear
        new = [
            o
            for o in view
            if o.visible and o.id not in self._first and not uncovered
            # What the arm has just put down may be taken for another object.
            if not any(math.dist(o.position, known.position) < _MOVED for known in route.scene)
        ]
        new = [o for o in new if not self._may_be_astray(o, tool)]
        if new and self.in_doubt:
            x, y = new[0].xy
            message = f"Something has entered the work area, at ({x:.2f}, {y:.2f})."
            raise TaskError(ErrorCode.STOPPED, message)
        self._stamp, self.in_doubt = view.stamp, bool(new)

    def _may_be_astray(self, item: SceneObject, tool: Array) -> bool:
        if self._astray is None or item.width > math.hypot(*self._astray.extents) + 2 * _MOVED:
            return False
        return min(math.dist(item.xy, place) for place in (self._began, tool[:2])) < _TUMBLE


def _lost(item: SceneObject, event: str) -> TaskError:
    message = f"The {item.color} {item.label} {event}. Let things settle and try again."
    return TaskError(ErrorCode.OBJECT_LOST, message)
