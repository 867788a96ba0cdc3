"""The skill of sliding an object over the table, in strokes, with a fresh look after each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation
from ta_core.clearance import body_clearance
from ta_core.errors import ErrorCode, TaskError
from ta_core.form import turned
from ta_core.scene import CONTACT, Scene, SceneObject
from ta_core.signals import Array

from ta_low_level.control.robot import Action, Robot
from ta_low_level.control.watch import Watch
from ta_low_level.routes import Route, hand_pose
from ta_low_level.routes.attempts import first_feasible

TOLERANCE = 0.005
"""How near to its target an object must end, in metres."""

_MAX_STROKES = 12
_LONGEST_STROKE = 0.15
_SPEED = 0.12
_RUN_UP = 0.012
"""The gap behind the object at which the hand comes down and goes up."""
_TIP_HEIGHT = 0.008
"""Of the fingertips over the table, unless the object is lower than twice this."""
_TILT = np.radians(35)
"""For an object that reaches up to the palm. Pushed there, it would topple. An arm of five
joints cannot tilt its hand every way, and keeps it upright."""
_MAX_SLANT = np.radians(30)
"""Friction holds a flat side to the fingers up to this angle between them and the stroke."""


@dataclass(frozen=True)
class _Stroke:
    approach: Route
    push: Route
    back_off: Route
    retreat: Route


def why_not_push(scene: Scene, placed: SceneObject) -> str:
    """What rules out pushing an object to where `placed` is; empty if nothing does."""
    item = scene[placed.id]
    if not item.slides:
        return "it would roll away" if item.form or item.is_round else "its shape is unknown"
    if any(o.bottom > CONTACT or any(map(o.is_inside, scene)) for o in (item, placed)):
        return "it would have to be lifted"
    if not any(_shifts(item, placed, scene)):
        return "other objects are in its way"
    return ""


def push(robot: Robot, scene: Scene, placed: SceneObject) -> Action[None]:
    """Slide an object to where `placed` is. It ends at whatever yaw it slides to."""
    for _ in range(_MAX_STROKES):
        item = scene[placed.id]
        if item.gap(placed) <= TOLERANCE:
            return
        stroke = yield from robot.plan(_plan, robot, scene, item, placed)
        watch = Watch(robot.router, scene, item)
        robot.set_fingers(0.0)
        yield from robot.follow("approach", stroke.approach, watch)
        watch.hand_over(item)
        yield from robot.follow("push", stroke.push, watch)
        yield from robot.follow("retreat", stroke.back_off, watch)
        yield from robot.follow("retreat", stroke.retreat, watch)
        scene = yield from robot.look()
        if placed.id not in scene:
            message = f"The {item.kind} is no longer in view. Try again."
            raise TaskError(ErrorCode.OBJECT_LOST, message)
    if (gap := scene[placed.id].gap(placed)) > TOLERANCE:
        message = f"After {_MAX_STROKES} pushes the object is still {gap:.3f} m away. Try again."
        raise TaskError(ErrorCode.GOAL_NOT_REACHED, message)


def _plan(robot: Robot, scene: Scene, item: SceneObject, placed: SceneObject) -> _Stroke:
    def yaws(facing: float) -> list[float]:
        either_way = (facing + np.pi / 2, facing - np.pi / 2)
        return sorted(either_way, key=lambda yaw: robot.router.wrist_turn(item.xy, yaw))

    shifts = _shifts(item, placed, scene)
    return first_feasible(
        ((shift, facing, yaw) for shift, facing in shifts for yaw in yaws(facing)),
        lambda option: _plan_stroke(robot, scene, item, *option),
        TaskError(ErrorCode.NO_PATH, "Other objects block the push. Move them first."),
    )


def _shifts(item: SceneObject, placed: SceneObject, scene: Scene) -> Iterator[tuple[Array, float]]:
    """First strokes (2,) of ways with a free corridor, each with the direction to face in."""
    start, whole = np.array(item.xy), np.subtract(placed.xy, item.xy)
    for shift, facing in _legs(item, whole):
        length, turn = float(np.linalg.norm(shift)), start + shift
        corridor = np.vstack([np.linspace(start, turn, 40), np.linspace(turn, start + whole, 40)])
        room = body_clearance(item, corridor, scene)
        # It may start and end as close to its neighbours as it is, or is meant to be.
        if length > TOLERANCE / 2 and room.min() >= min(room[0], room[-1], TOLERANCE) - 1e-4:
            yield shift / np.ceil(length / _LONGEST_STROKE), facing


def _legs(item: SceneObject, whole: Array) -> Iterator[tuple[Array, float]]:
    """The whole way, or else either of two legs that add up to it. Straighter ways come first."""
    heading = float(np.arctan2(whole[1], whole[0]))
    slant = 0.0 if item.is_round else (heading - item.yaw + np.pi / 4) % (np.pi / 2) - np.pi / 4
    side, sense = heading - slant, np.copysign(1, slant)
    for limit in (_MAX_SLANT, 0.0):
        if abs(slant) <= limit:
            yield whole, side
            continue
        sides = (side, side + sense * np.pi / 2)
        axes = np.array([_unit(sides[0] + sense * limit), _unit(sides[1] - sense * limit)])
        yield from zip(axes * np.linalg.solve(axes.T, whole)[:, None], sides, strict=True)


def _plan_stroke(
    robot: Robot, scene: Scene, item: SceneObject, shift: Array, facing: float, yaw: float
) -> _Stroke:
    hand, router, forward = robot.profile.hand, robot.router, _unit(facing)
    tip_height = min(_TIP_HEIGHT, item.top / 2)
    under_palm = item.top < tip_height + hand.finger_reach + hand.palm_height - CONTACT / 2
    tilt = 0.0 if under_palm or robot.kinematics.can_lean else _TILT
    # How far the fingertips' edges lie ahead of the tool frame, and below it.
    ahead = hand.finger_reach * np.sin(tilt) + hand.finger_width / 2 * np.cos(tilt)
    below = hand.finger_reach * np.cos(tilt) + hand.finger_width / 2 * np.sin(tilt)
    depth = item.width if item.is_round else item.extents[round(abs(np.sin(facing - item.yaw)))]
    play = 0.0
    if form := item.form:
        # Under a flaring wall, the fingertips travel further before they touch.
        depth, own = 2 * item.reach(-forward), turned(form.points[:, :2], item.yaw)
        rise = np.maximum(form.points[:, 2] - form.bottom - tip_height, 0)
        in_line = np.abs(own @ _unit(facing + np.pi / 2)) < hand.finger_thickness
        play = depth / 2 + (own @ forward + rise * np.tan(tilt))[in_line].min(initial=0.0)
    # The stroke runs through the object's centre, so that it does not turn the object.
    along = shift / (shift @ forward)
    x, y = item.xy - along * (depth / 2 + _RUN_UP) - forward * ahead
    pose = hand_pose(x, y, tip_height + below, yaw)
    lean = Rotation.from_rotvec(tilt * np.array([forward[1], -forward[0], 0]))
    pose[:3, :3] = lean.as_matrix() @ pose[:3, :3]

    approach = router.to_pose(robot.position, pose, scene, 0.0)
    rest, run_up = scene.without(item.id), np.append(along * (_RUN_UP + play), 0)
    pushing = router.straight(approach.end, run_up + np.append(shift, 0), _SPEED, rest, 0.0)
    back_off = router.straight(pushing.end, -run_up, _SPEED, rest, 0.0)
    pushed = item.placed(item.xy[0] + shift[0], item.xy[1] + shift[1], item.bottom, item.yaw)
    retreat = router.to_home(back_off.end, scene.with_objects(pushed), 0.0)
    return _Stroke(approach, pushing, back_off, retreat)


def _unit(angle: float) -> Array:
    return np.array([np.cos(angle), np.sin(angle)])
