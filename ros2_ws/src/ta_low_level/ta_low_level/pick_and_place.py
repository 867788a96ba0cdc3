"""The skill of lifting an object and putting it down somewhere else."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from ta_core.clearance import body_clearance
from ta_core.errors import ErrorCode, TaskError
from ta_core.scene import Scene, SceneObject
from ta_core.signals import Array

from ta_low_level.attempts import first_feasible
from ta_low_level.collision import Grip, upright_pose
from ta_low_level.grasps import Grasp, grasps, seated
from ta_low_level.robot import Action, Robot
from ta_low_level.routes import Route, hand_pose
from ta_low_level.watch import Watch

_DROP = 0.0005
"""Objects are let go this far above the surface, rather than pressed into it."""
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
    approach, grip, placing = _plan(robot, scene, item, placed)
    watch = Watch(robot.router, scene, item, *_beneath(placed, scene))
    yield from robot.planned()
    robot.set_fingers(approach.opening)
    # The fingers cross the first half of their slack during the last millimetres of the descent.
    crossing = (approach.opening - grip.width) / 2 / robot.profile.gripper.speed
    yield from robot.follow("approach", approach, watch, early=min(crossing / 2, _MAX_EARLY))
    yield from robot.grasp(grip)
    watch.hand_over(item)
    yield from _place(robot, placing, watch)


def put_down(robot: Robot, scene: Scene, grip: Grip) -> Action[None]:
    """Return what is in the hand to where it came from, or else to the nearest free spot."""
    placed, placing = first_feasible(
        _free_spots(robot, scene, grip.item),
        lambda spot: (spot, _plan_placing(robot, scene, robot.position, grip, spot)),
        TaskError(ErrorCode.NO_PATH, "There is no free spot to put the object. Clear one."),
    )
    yield from robot.planned()
    yield from _place(robot, placing, Watch(robot.router, scene, *_beneath(placed, scene)))


def _place(robot: Robot, placing: _Placing, watch: Watch) -> Action[None]:
    yield from robot.follow("carry", placing.carry, watch)
    yield from robot.release(placing.retreat.opening)
    watch.rely_on_nothing()
    yield from robot.follow("retreat", placing.retreat, watch)


def _plan(
    robot: Robot, scene: Scene, item: SceneObject, placed: SceneObject
) -> tuple[Route, Grip, _Placing]:
    def plan(grasp: Grasp) -> tuple[Route, Grip, _Placing]:
        pose = hand_pose(*item.xy, robot.profile.hand.grasp_height(item), grasp.yaw)
        grip = Grip(item, grasp.width, np.linalg.inv(pose) @ upright_pose(item.position, item.yaw))
        approach = robot.router.to_pose(robot.position, pose, scene, _opening(robot, grip))
        rest = scene.without(item.id)
        return approach, grip, _plan_placing(robot, rest, approach.end, grip, placed)

    return first_feasible(_ranked(robot, item, scene), plan, _no_room(item))


def _plan_placing(
    robot: Robot, scene: Scene, start: Array, grip: Grip, placed: SceneObject
) -> _Placing:
    def plan(grasp: Grasp) -> _Placing:
        pose = hand_pose(*placed.xy, robot.profile.hand.grasp_height(placed) + _DROP, grasp.yaw)
        # The fingers are checked as they will be once open, since they open at the far end.
        opening = _opening(robot, grip)
        carry = robot.router.to_pose(start, pose, scene, opening, grip)
        return _Placing(carry, robot.router.to_home(carry.end, scene.with_objects(placed), opening))

    options = [grasp for grasp in _ranked(robot, placed, scene) if grasp.spans(grip.width)]
    return first_feasible(options, plan, _no_room(placed))


def _ranked(robot: Robot, item: SceneObject, scene: Scene) -> list[Grasp]:
    def cost(grasp: Grasp) -> float:
        return _TURN_COST * robot.router.wrist_turn(item.xy, grasp.yaw) - grasp.room

    return sorted(grasps(robot.profile.hand, item, scene), key=cost)


def _opening(robot: Robot, grip: Grip) -> float:
    hand = robot.profile.hand
    return min(grip.width + hand.slack, hand.max_opening)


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
    message = f"The hand has no room around the {item.color} {item.label} at {place}. Make some."
    return TaskError(ErrorCode.IMPOSSIBLE, message)
