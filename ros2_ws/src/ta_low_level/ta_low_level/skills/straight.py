"""Straight moves, for a policy that says for itself where the arm goes."""

import math
from collections.abc import Collection

import numpy as np
from ta_core.errors import ErrorCode, TaskError
from ta_core.scene import Scene
from ta_core.signals import Array

from ta_low_level.control.robot import Action, Robot
from ta_low_level.control.watch import Watch
from ta_low_level.routes import Route
from ta_low_level.routes.collision import Grip, upright_pose
from ta_low_level.routes.timing import Stroke

_NO_MOVE = 1e-4


def move_to(
    robot: Robot, target: Array, opening: float | None = None, touching: Collection[int] = ()
) -> Action[None]:
    """Move straight to joint positions (joints,) or a tool pose (4, 4), and come to rest.

    Then take the fingers to `opening`, if given. Closing them on an object grasps it.
    The arm keeps clear of every object, but for those whose ids are in `touching`.
    """
    yield from robot.steady()
    scene = without_load(robot, (yield from robot.look()))
    obstacles, present = scene.without(*touching), robot.fingers.opening
    if opening is not None:
        robot.arm.filter.check_fingers(opening)
    if route := (yield from robot.plan(_route_to, robot, target, obstacles, present)):
        # Asked now, so that a move into the table is refused whole, and not broken off above it.
        robot.arm.filter.check_path(route.motion.positions, present, robot.grip)
        yield from robot.follow("move", route, Watch(robot.router, obstacles))
    if opening is None or abs(opening - present) <= robot.fingers.tolerance:
        return
    if opening < present and robot.grip:
        return
    if opening < present and (grip := _grip_within(robot, scene, opening)):
        yield from robot.grasp(grip)
    else:
        yield from robot.move_fingers(opening)


def without_load(robot: Robot, scene: Scene) -> Scene:
    """What stands on the table. The hand's load is left out, whatever id perception gave it."""
    if (grip := robot.grip) is None:
        return scene
    centre, radius = (
        (_between_pads(robot, grip.width) @ grip.offset)[:3, 3],
        min(grip.item.extents) / 2,
    )
    ghosts = [o.id for o in scene if o.movable and math.dist(o.position, centre) < radius]
    return scene.without(grip.item.id, *ghosts)


def _route_to(robot: Robot, target: Array, obstacles: Scene, opening: float) -> Route | None:
    """A straight line in joint space; None if the arm is there. Raises TaskError if it is unfit."""
    start, goal = robot.position, _posture(robot, np.asarray(target, dtype=float))
    if np.abs(goal - start).max() < _NO_MOVE:
        return None
    motion = robot.router.timing.blend([Stroke(np.array([start, goal]))])
    route = Route(motion, obstacles, opening, robot.grip)
    if not robot.router.is_clear(route):
        raise TaskError(ErrorCode.NO_PATH, "The policy's move would run into something.")
    return route


def _grip_within(robot: Robot, scene: Scene, opening: float) -> Grip | None:
    """What the fingers meet before they have closed to `opening`, if anything."""
    tool = _between_pads(robot, robot.fingers.opening)
    for item in scene:
        offset = np.linalg.inv(tool) @ upright_pose(item.position, item.yaw)
        spans = np.abs(offset[:3, :3]) @ item.extents
        width = float(item.width if item.is_round else spans[1])
        between = np.abs(offset[:3, 3]) < spans / 2 + (0, 0, robot.profile.hand.finger_reach)
        if item.movable and between.all() and opening < width:
            offset[1, 3] = 0.0  # Closing fingers bring it to the middle.
            return Grip(item, width, offset)
    return None


def _between_pads(robot: Robot, opening: float) -> Array:
    return robot.kinematics.forward(robot.position) @ robot.kinematics.fingers.middle(opening)


def _posture(robot: Robot, target: Array) -> Array:
    count = len(robot.profile.arm.joints)
    if target.shape not in ((count,), (4, 4)) or not np.isfinite(target).all():
        message = f"The policy's target is neither {count} finite joint positions nor a 4x4 pose."
        raise TaskError(ErrorCode.UNSAFE_COMMAND, message)
    if target.ndim == 1:
        # Checked before it is timed, which for a wild target would take very long.
        robot.arm.filter.check_range(np.array([robot.position, target]))
        return target
    rotation = target[:3, :3]
    if not np.allclose(rotation @ rotation.T, np.eye(3), atol=1e-3) or np.linalg.det(rotation) < 0:
        raise TaskError(ErrorCode.UNSAFE_COMMAND, "The policy's pose does not hold a rotation.")
    if (posture := robot.router.kinematics.inverse(target, robot.position)) is None:
        raise TaskError(ErrorCode.NO_PATH, "The policy's pose is out of the arm's reach.")
    return posture
