"""The skill of lifting an object and putting it down somewhere else."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from ta_core.clearance import Hold, body_clearance
from ta_core.errors import ErrorCode, TaskError
from ta_core.scene import Scene, SceneObject
from ta_core.signals import Array

from ta_low_level.control.robot import Action, Robot
from ta_low_level.control.watch import Watch
from ta_low_level.routes import Route, hand_pose
from ta_low_level.routes.attempts import first_feasible
from ta_low_level.routes.collision import Grip, upright_pose
from ta_low_level.skills.grasps import Grasp, grasps, placings, seated

_DROP = 0.0005
"""Objects are let go this far above the surface, rather than pressed into it."""
_ROUGH_DROP = 0.002
"""The same where the object or the surface is known only by its points."""
_DROP_COST = 0.5
_MAX_EARLY = 0.08
_TURN_COST = 0.002
"""The room, in metres, that is worth turning the wrist by one radian."""
_FREE_SPOT_ROOM, _FREE_SPOT_SPACING = 0.03, 0.02


@dataclass(frozen=True)
class _Placing:
    carry: Route
    retreat: Route


def pick_and_place(robot: Robot, scene: Scene, placed: SceneObject) -> Action[None]:
    """Move an object to where `placed` is. The whole move is checked before the arm sets off."""
    item = seated(scene[placed.id], scene) or scene[placed.id]
    approach, grip, placing = yield from robot.plan(_plan, robot, scene, item, placed)
    watch = Watch(robot.router, scene, item, *_beneath(placed, scene))
    robot.set_fingers(approach.opening)
    # The fingers cross the first half of their slack during the last millimetres of the descent.
    crossing = (approach.opening - grip.width) / robot.kinematics.fingers.speed
    yield from robot.follow("approach", approach, watch, early=min(crossing / 2, _MAX_EARLY))
    yield from robot.grasp(grip)
    watch.hand_over(item)
    yield from _place(robot, placing, watch)


def put_down(robot: Robot, scene: Scene, grip: Grip) -> Action[None]:
    """Return what is in the hand to where it came from, or else to the nearest free spot."""
    placed, placing = yield from robot.plan(
        first_feasible,
        _free_spots(robot, scene, grip.item),
        lambda spot: (spot, _plan_placing(robot, scene, robot.position, grip, spot)),
        TaskError(ErrorCode.NO_PATH, "There is no free spot to put the object. Clear one."),
    )
    yield from _place(robot, placing, Watch(robot.router, scene, *_beneath(placed, scene)))


def _place(robot: Robot, placing: _Placing, watch: Watch) -> Action[None]:
    yield from robot.follow("carry", placing.carry, watch)
    yield from robot.release(placing.retreat.opening)
    watch.rely_on_nothing()
    yield from robot.follow("retreat", placing.retreat, watch)


def _plan(
    robot: Robot, scene: Scene, item: SceneObject, placed: SceneObject
) -> tuple[Route, Grip, _Placing]:
    hand, rest = robot.profile.hand, scene.without(item.id)

    def plan(grasp: Grasp) -> tuple[Route, Grip, _Placing]:
        x, y, z = grasp.point
        pose, width = hand_pose(x, y, z, grasp.yaw), grasp.hold.width
        grip = Grip(item, width, np.linalg.inv(pose) @ upright_pose(item.position, item.yaw))
        approach = robot.router.to_pose(robot.position, pose, scene, hand.opening(item, width))
        return approach, grip, _plan_placing(robot, rest, approach.end, grip, placed)

    def cost(grasp: Grasp) -> float:
        """A thing of any form must be put down as it was taken, so both ends count."""
        ends = placings(hand, grasp.hold, placed, rest)
        drops = [_cost(robot, end) + _DROP_COST * (end.item.bottom - placed.bottom) for end in ends]
        return _cost(robot, grasp) + min(drops, default=np.inf)

    ranked = sorted(grasps(hand, item, scene), key=cost if item.form else partial(_cost, robot))
    return first_feasible(ranked, plan, _no_room(item))


def _plan_placing(
    robot: Robot, scene: Scene, start: Array, grip: Grip, placed: SceneObject
) -> _Placing:
    # The fingers are checked as they will be once open, since they open at the far end.
    opening = robot.profile.hand.opening(grip.item, grip.width)
    drop = _ROUGH_DROP if any(o.form for o in (placed, *_beneath(placed, scene))) else _DROP

    def plan(grasp: Grasp) -> _Placing:
        x, y, z = grasp.point
        carry = robot.router.to_pose(
            start, hand_pose(x, y, z + drop, grasp.yaw), scene, opening, grip
        )
        after = scene.with_objects(replace(placed, yaw=grasp.item.yaw))
        return _Placing(carry, robot.router.to_home(carry.end, after, opening))

    options = placings(robot.profile.hand, _hold(grip, opening), placed, scene)
    return first_feasible(sorted(options, key=partial(_cost, robot)), plan, _no_room(placed))


def _cost(robot: Robot, grasp: Grasp) -> float:
    turn = robot.router.wrist_turn(grasp.item.xy, grasp.yaw)
    return _TURN_COST * turn + grasp.hold.cost - grasp.room


def _hold(grip: Grip, opening: float) -> Hold:
    tool = np.linalg.inv(grip.offset)
    return Hold(np.arctan2(tool[1, 1], tool[0, 1]), grip.width, opening, tuple(tool[:3, 3]))


def _beneath(placed: SceneObject, scene: Scene) -> list[SceneObject]:
    return [o for o in scene.without(placed.id) if placed.rests_on(o) or placed.is_inside(o)]


def _free_spots(robot: Robot, scene: Scene, item: SceneObject) -> Iterator[SceneObject]:
    hand, workspace = robot.profile.hand, robot.profile.workspace
    back, support = seated(item, scene), scene.support(item)
    centred = support is None or item.gap(support) < support.width / 4
    if back and centred and body_clearance(back, np.array(back.xy), scene) >= 0:
        yield back
    axes = (np.arange(low, high, _FREE_SPOT_SPACING) for low, high in (workspace.x, workspace.y))
    spots = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    room = body_clearance(item.placed(*item.xy, 0.0, item.yaw), spots, scene)
    spots = spots[(room >= _FREE_SPOT_ROOM) & (workspace.inset(spots) >= item.width / 2)]
    for x, y in spots[np.argsort(np.linalg.norm(spots - item.xy, axis=1))]:
        placed = seated(item.placed(x, y, 0.0, item.yaw), scene)
        if placed and not _beneath(placed, scene) and grasps(hand, placed, scene):
            yield placed


def _no_room(item: SceneObject) -> TaskError:
    place = f"({item.xy[0]:.2f}, {item.xy[1]:.2f})"
    message = f"The hand has no room around the {item.kind} at {place}. Make some."
    return TaskError(ErrorCode.IMPOSSIBLE, message)
