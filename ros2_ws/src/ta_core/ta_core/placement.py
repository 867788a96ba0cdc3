"""Chooses where to put one object so that its facts hold and the hand has room."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np

from ta_core import bulk, captioner
from ta_core.binding import bind, ids
from ta_core.checker import Fact, margin
from ta_core.clearance import Hand, Hold, body_clearance, hold_clearance, holds, releases
from ta_core.errors import ErrorCode, TaskError
from ta_core.grammar import parse
from ta_core.grounding import Grounder
from ta_core.instruction import Instruction
from ta_core.preferences import COMFORT, dislike, hidden
from ta_core.scene import CONTACT, Scene, SceneObject, Vector
from ta_core.selection import AmbiguousError, Resolver
from ta_core.signals import Array
from ta_core.workspace import Workspace

ROOM = 0.004
"""The least planned gap between what moves and what stands, in metres."""
_PITCH = 0.005
_BATCH = 400
_MARGIN = 0.004
"""How far inside a relation's bounds to aim, so that it survives the error of placing."""
_PUSHER = 0.05
"""The room that the hand needs behind what it pushes."""
_UNSEEN = 0.5
"""The cost of a place that the camera cannot see, as metres from the ideal one."""
_NOT_MOVES = ("keep", "clear", "swap", "line", "tower", "group", "spread", "corners", "sort")


@dataclass(frozen=True)
class Placer:
    area: Workspace
    hand: Hand
    eye: Vector | None = None
    """Where the camera is. A place that it sees is preferred, since only that can be confirmed."""

    def place(
        self,
        item: SceneObject,
        facts: Sequence[Fact],
        scene: Scene,
        obstacles: Collection[SceneObject],
    ) -> SceneObject | None:
        """`item` at its best pose, or None. `scene` holds the anchors of the facts."""
        obstacles = [o for o in obstacles if o.id != item.id]
        for pose, xy, cost in self._levels(item, facts, scene, obstacles):
            if self.eye:
                cost = cost + _UNSEEN * hidden(pose, xy, obstacles, self.eye)
            best = np.argsort(cost, kind="stable")
            for start in range(0, len(best), _BATCH):
                batch = best[start : start + _BATCH]
                room = self.room(item, pose, xy[batch], obstacles)
                if (room >= ROOM).any():
                    # In a bowl, room left beside this object is room taken from the next.
                    packed = any(f.name == "in" and not scene[f.anchors[0]].form for f in facts)
                    comfort = 0 if packed else np.minimum(room, COMFORT)
                    score = np.where(room >= ROOM, cost[batch] - 2 * comfort, np.inf)
                    x, y = xy[batch[np.argmin(score)]]
                    return pose.placed(x, y, pose.bottom, pose.yaw)
        return None

    def room(
        self, item: SceneObject, pose: SceneObject, xy: Array, obstacles: Collection[SceneObject]
    ) -> Array:
        """The least gap to the obstacles when `item` is set down like `pose` at each of `xy`."""
        if not self.hand.fits(item):
            # It is pushed, so the whole way must be free, and the place where the hand starts.
            start = np.array(item.xy)
            heading = (xy - start) / np.maximum(np.linalg.norm(xy - start, axis=-1), 1e-9)[
                ..., None
            ]
            way = [start + (xy - start) * share for share in np.linspace(0.1, 1, 10)]
            way.append(start - heading * (_PUSHER if item.form else item.width))
            return np.asarray(np.min([body_clearance(item, at, obstacles) for at in way], axis=0))
        ways = self._holds(item, obstacles) if item.form else holds(self.hand, pose)[:4]
        x, y = xy.reshape(-1, 2)[0]
        gentle, *dropped = (
            np.max([hold_clearance(self.hand, at, xy, way, obstacles) for way in ways], axis=0)
            for at in releases(pose.placed(x, y, pose.bottom, pose.yaw), obstacles)
        )
        # A drop will do, but is no comfort.
        room = np.max([gentle, *(np.minimum(room, ROOM) for room in dropped)], axis=0)
        if pose.form:
            # The low level lets the box of what it carries overlap another thing by only so much.
            box = replace(pose, label="cylinder" if pose.is_round else "cube", points=None)
            room = np.minimum(room, body_clearance(box, xy, obstacles) + CONTACT)
        return np.minimum(body_clearance(pose, xy, obstacles), room)

    def _holds(self, item: SceneObject, obstacles: Collection[SceneObject]) -> list[Hold]:
        """It is put down as it was taken, so only those count that have room where it stands."""
        ways, xy = holds(self.hand, item), np.array(item.xy)
        real = [o for o in obstacles if o.id >= 0]
        free = [way for way in ways if hold_clearance(self.hand, item, xy, way, real) >= ROOM / 2]
        return (free or ways)[:6]

    def _levels(
        self, item: SceneObject, facts: Sequence[Fact], scene: Scene, obstacles: list[SceneObject]
    ) -> Iterator[tuple[SceneObject, Array, Array]]:
        """Heights and yaws to try, each with the points where the facts hold and their costs."""
        exact = [f.point for f in facts if f.name == "spot"]
        bases = [scene[f.anchors[0]] for f in facts if f.name == "on"]
        bowls = [scene[f.anchors[0]] for f in facts if f.name == "in"]
        bowls += [o for o in scene for xy in exact if item.placed(*xy, 0).is_inside(o)]
        pushable = item.slides and item.bottom <= CONTACT and not (bases or bowls)
        if not (self.hand.fits(item) or pushable):
            return
        if not bases:
            # What fits in a bowl must not depend on where the bowl stands.
            grid = _grid(self.area) + (bulk.middle(bowls[0]) - self.area.centre if bowls else 0)
            xy = np.concatenate([np.reshape(exact, (-1, 2)), grid])
            xy = xy[self.area.inset(xy) >= _MARGIN]
            for bowl in (o for o in scene if o.is_container and o.id != item.id):
                # The container may itself stand in another.
                if not (bowls and bowls[0].is_inside(bowl)):
                    xy = xy[bulk.over_mouth(bowl, xy) == (bowl in bowls)]
            yaws = self._yaws(item, facts, scene)
            for yaw in yaws:
                pose = item.placed(*item.xy, bowls[0].floor if bowls else 0.0, yaw)
                yield pose, *self._rate(pose, facts, scene, xy)
            for height, yaw in product(_ledges(item, bowls[0]) if bowls else [], yaws):
                pose = item.placed(*item.xy, height, yaw)
                central = np.linalg.norm(xy - bulk.middle(bowls[0]), axis=-1) < 2.5 * _PITCH
                yield pose, *self._rate(pose, facts, scene, xy[central])
            # A full bowl takes a second layer.
            bases = [
                o
                for o in obstacles
                for bowl in bowls
                if o.is_inside(bowl) and o.bottom < bowl.floor + CONTACT / 2
            ]
        for base in (o for o in bases if o.has_flat_top and self.area.inset(np.array(o.xy)) >= 0):
            for yaw in self._yaws(item, facts, scene) if item.form else [base.yaw]:
                pose = item.placed(*item.xy, base.top, yaw)
                xy = (bulk.middle(base) - bulk.balance(pose))[None]
                if base.form:
                    xy = xy + _grid(self.area) - self.area.centre
                    xy = xy[(bulk.footing(pose, xy, base) > 0) & (self.area.inset(xy) >= _MARGIN)]
                yield pose, *self._rate(pose, facts, scene, xy)

    def _yaws(self, item: SceneObject, facts: Sequence[Fact], scene: Scene) -> list[float]:
        """A plain shape is squared up. Anything else is turned only if it must be."""
        if not item.form:
            touching = [scene[f.anchors[0]].yaw for f in facts if f.name == "against"]
            return list(dict.fromkeys([*touching, 0.0, item.yaw]))
        if item.is_round or not self.hand.fits(item):
            return [item.yaw]
        square = next((scene[f.anchors[0]].yaw for f in facts if f.anchors), 0.0)
        turns = (square - item.yaw + np.arange(1, 5) * np.pi / 4 + np.pi / 2) % np.pi - np.pi / 2
        return [item.yaw, *(item.yaw + turn for turn in sorted(turns, key=abs))]

    def _rate(
        self, item: SceneObject, facts: Sequence[Fact], scene: Scene, xy: Array
    ) -> tuple[Array, Array]:
        """`item` stands where it starts from, at the height and the yaw that it is to have."""
        scene = scene.with_objects(item)
        for fact in facts:
            xy = xy[margin(fact, xy, scene, self.area) >= _MARGIN]
        overhang = np.maximum(item.width / 2 - self.area.inset(xy), 0)
        cost = 0.05 * np.linalg.norm(xy - item.xy, axis=-1) + 5 * overhang
        for fact in facts:
            cost += dislike(fact, xy, scene, self.area, self.eye)
        return xy, cost


def read_instruction(
    instruction: Instruction, scene: Scene, area: Workspace
) -> tuple[SceneObject, list[Fact]]:
    """The object that an instruction moves, and what must hold of it unless a target is given."""
    try:
        goal = bind(parse(instruction.statement), Resolver(scene, area))
    except AmbiguousError as error:
        message = f"That could mean {error.options}. Name one by its id in `scene`, as in #3."
        raise TaskError(error.code, message) from error
    stage, *later = goal.stages
    subjects = {i for statement in stage for i in ids(statement.args[0])}
    if later or len(subjects) != 1 or any(s.name in _NOT_MOVES for s in stage):
        message = "An instruction moves one object. Send this to execute_task instead."
        raise TaskError(ErrorCode.BAD_INPUT, message)
    item = scene[subjects.pop()]
    if instruction.target:
        return item, []
    return item, [c for c in Grounder(scene, area).conditions(stage) if isinstance(c, Fact)]


def resolve_instruction(
    instruction: Instruction, scene: Scene, area: Workspace, hand: Hand
) -> SceneObject:
    """The object that an instruction moves, at the pose where it should end."""
    item, facts = read_instruction(instruction, scene, area)
    if instruction.target:
        return replace(item, position=instruction.target.position, yaw=instruction.target.yaw)
    if placed := Placer(area, hand).place(item, facts, scene, scene.objects):
        return placed
    wanted = captioner.describe(facts[0], scene, area)
    raise TaskError(
        ErrorCode.IMPOSSIBLE, f"There is no room to put {wanted}. Clear the place first."
    )


def _ledges(item: SceneObject, container: SceneObject) -> list[float]:
    """Heights at which what is too long for the floor may lie on the wall."""
    if not (container.form and item.is_squat):
        return []
    if container.top - container.floor < bulk.SHALLOW:
        return [container.top]
    return np.arange(container.floor + 0.01, container.top - 1.5 * CONTACT, 0.01).tolist()


@cache
def _grid(area: Workspace) -> Array:
    axes = [np.arange(low, high + _PITCH / 2, _PITCH) for low, high in (area.x, area.y)]
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
