"""Turns the world model's boundaries, and the scenes around them, into captioned moves."""

import math
from dataclasses import dataclass, field, replace

from ta_core import captioner
from ta_core.checker import on_table
from ta_core.scene import SHAPES, Scene, SceneObject, Vector
from ta_core.workspace import Workspace

from ta_tools.bags.segmenting.changes import describe
from ta_tools.bags.segments import Segment

_MOVED = 0.015
"""An object that ends nearer than this to where it began, in metres, has stayed."""
_STILL, _STILL_FOR = 0.004, 0.35
"""It is at rest once it has kept within that many metres for that many seconds."""
_LINGERING = 0.04
"""While the tool is this near an object's side, the move may still go on."""
_KNOCK = 0.12
"""What starts moving this near the tool, in metres, was not moved by hand."""
_PATIENCE = 4.0
"""Seconds for which an object that the arm has left may stay out of sight."""
_GONE = 60.0
"""Seconds after which an object that has vanished is forgotten."""
_HALF_VIEW = 0.1
"""What a view is the first to show happened about this many seconds before it."""
_ALIKE = 0.01
_CHANGED_FOR = 1.2
"""Seconds before an object is believed to look otherwise. A hand blurs it for a moment."""


@dataclass(frozen=True)
class Moment:
    scene: Scene
    tool: Vector
    handled: dict[int, str]
    """The skill under way, for each object whose abstract state says that the arm has it."""
    picture: bytes


@dataclass
class _Rest:
    """Where an object last stood, and what has become of it since."""

    item: SceneObject
    seen: Moment
    """The last one that showed it there."""
    skill: str = ""
    start: float = math.inf
    end: float = math.inf
    """Of the arm's work on it."""


@dataclass
class MoveFinder:
    area: Workspace
    moves: list[Segment] = field(default_factory=list)
    _rests: dict[int, _Rest] = field(default_factory=dict)
    _still: dict[int, tuple[SceneObject, float]] = field(default_factory=dict)
    """Each visible object's pose, and since when it has kept it."""
    _last: Moment | None = None

    @property
    def arrangement(self) -> Scene:
        """What stands on the table at the last view."""
        scene = self._last.scene if self._last else Scene(())
        resting = [r.item for i, r in self._rests.items() if i in scene and not r.skill]
        return Scene(tuple(o for o in resting if _distance(o, scene[o.id]) < _MOVED), scene.stamp)

    @property
    def unsettled(self) -> str:
        """The name of an object that the last view shows in the hand, or fails to show at rest."""
        scene, standing = self._last.scene if self._last else Scene(()), self.arrangement
        # With the table in full view, what is not on it has been taken away.
        loose = (r for i, r in self._rests.items() if i in scene or not scene.arm_clear)
        astray = next((rest.item for rest in loose if rest.item.id not in standing), None)
        return captioner.name(astray, scene, self.area) if astray else ""

    def add(self, moment: Moment) -> None:
        # What perception only boxes in passing, such as a person's arm, is no object.
        boxes = (o.id for o in moment.scene if o.label not in SHAPES and o.points is None)
        moment = replace(moment, scene=(scene := moment.scene.without(*boxes)))
        self._still = {o.id: self._stillness(o, scene.stamp) for o in scene if o.visible}
        for i, skill in moment.handled.items():
            if i in scene:
                self._rests.setdefault(i, _Rest(scene[i], moment))
            if rest := self._rests.get(i):
                rest.skill = rest.skill if rest.skill == "pick_and_place" else skill
                rest.start, rest.end = min(rest.start, scene.stamp - _HALF_VIEW), math.inf
        for i, rest in list(self._rests.items()):
            if rest.skill and i not in moment.handled:
                rest.end = min(rest.end, scene.stamp - _HALF_VIEW)
                if self._is_over(rest, moment):
                    self._end_handling(rest, moment)
            elif i not in scene and not rest.skill and scene.stamp - rest.seen.scene.stamp > _GONE:
                del self._rests[i]
        for item, since in self._still.values():
            self._notice(scene[item.id], since, moment)
        self._last = moment

    def finish(self) -> None:
        for rest in [rest for rest in self._rests.values() if rest.skill]:
            assert self._last
            if rest.end < math.inf:
                self._end_handling(rest, self._last)
            else:
                self._emit(rest, None, rest.start, self._last.scene.stamp, self._last)
        self.moves.sort(key=lambda move: move.start)

    def _stillness(self, item: SceneObject, now: float) -> tuple[SceneObject, float]:
        old = self._still.get(item.id)
        same = old and _distance(old[0], item) < _STILL and _alike(old[0], item)
        return old if old and same else (item, now)

    def _is_over(self, rest: _Rest, moment: Moment) -> bool:
        """A push that pauses, or a grip that is mended, is one move."""
        i, scene = rest.item.id, moment.scene
        if moment.handled:
            return True
        if i in scene and math.dist(moment.tool, scene[i].position) < _reach(scene[i]):
            return False
        if i in self._still and scene.stamp - self._still[i][1] >= _STILL_FOR:
            return True
        return scene.stamp - rest.end > _PATIENCE and (i in scene or scene.arm_clear)

    def _end_handling(self, rest: _Rest, moment: Moment) -> None:
        i, scene = rest.item.id, moment.scene
        moved = next((o for o in scene if o.id == i), None)
        if moved is None or _distance(moved, rest.item) >= _MOVED:
            self._emit(rest, moved, rest.start, rest.end, moment)
        del self._rests[i]
        if moved:
            self._rests[i] = _Rest(moved, moment)

    def _notice(self, item: SceneObject, since: float, moment: Moment) -> None:
        """An object in plain view is where it was, or has come to rest without the arm."""
        scene, rest = moment.scene, self._rests.get(item.id)
        if rest and rest.skill:
            return
        if rest and _distance(rest.item, item) < _STILL and _alike(rest.item, item):
            rest.item, rest.seen = item, moment
            return
        stands = on_table(item, scene) or scene.support(item) or any(map(item.is_inside, scene))
        rest = rest or self._former_self(item, scene)
        wait = _STILL_FOR if not rest or _alike(rest.item, item) else _CHANGED_FOR
        if not stands or (self._last and scene.stamp - since < wait):
            return
        if rest and _distance(rest.item, item) >= _MOVED:
            near = math.dist(rest.seen.tool, rest.item.position) < _KNOCK
            rest.skill = "knock" if near else "by_hand"
            start, end = rest.seen.scene.stamp + _HALF_VIEW, since - _HALF_VIEW
            self._emit(rest, item, start, max(start, end), moment)
        if rest:
            del self._rests[rest.item.id]
        self._rests[item.id] = _Rest(item, moment)

    def _former_self(self, item: SceneObject, scene: Scene) -> _Rest | None:
        """Of an object that has turned up under a new id."""
        gone = [r for i, r in self._rests.items() if i not in scene and not r.skill]
        alike = [rest for rest in gone if _alike(rest.item, item)]
        return min(alike, key=lambda rest: _distance(rest.item, item), default=None)

    def _emit(
        self, rest: _Rest, moved: SceneObject | None, start: float, end: float, moment: Moment
    ) -> None:
        present = (r.item for i, r in self._rests.items() if i in moment.scene or r is rest)
        before = Scene(tuple(present))
        name = captioner.name(rest.item, before, self.area)
        caption, change = f"{'push' if rest.skill == 'push' else 'take'} {name} away", None
        if moved:
            same = replace(moved, id=rest.item.id)
            caption, change = describe(same, before, self.area, rest.skill)
            change = replace(change, later_id=moved.id)
        pictures = rest.seen.picture, moment.picture
        self.moves.append(Segment(start, end, rest.skill, caption, name, change, pictures))


def _distance(a: SceneObject, b: SceneObject) -> float:
    return math.dist(a.position, b.position)


def _alike(a: SceneObject, b: SceneObject) -> bool:
    return (a.color, a.label) == (b.color, b.label) and abs(a.width - b.width) < _ALIKE


def _reach(item: SceneObject) -> float:
    return max(item.extents) / 2 + _LINGERING
