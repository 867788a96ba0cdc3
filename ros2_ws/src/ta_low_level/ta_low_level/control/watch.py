"""Notices when the table stops being what a move was planned for."""

from dataclasses import replace

from ta_core.errors import ErrorCode, TaskError
from ta_core.scene import Scene, SceneObject

from ta_low_level.routes import Route, Router

MOVED = 0.01
"""Metres. An object that the arm half hides is perceived a few millimetres off."""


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
        astray = [o for o in view if o.visible and o.id in known and o.gap(known[o.id]) > MOVED]
        if moved := {o.id: o for o in astray if o.id in self._suspects}:
            self._moved |= moved
            self._cleared = None
        self._stamp, self._suspects = view.stamp, {o.id for o in astray}


def _lost(item: SceneObject, event: str) -> TaskError:
    message = f"The {item.color} {item.label} {event}. Let things settle and try again."
    return TaskError(ErrorCode.OBJECT_LOST, message)
