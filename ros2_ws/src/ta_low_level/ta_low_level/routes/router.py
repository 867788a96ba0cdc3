"""Collision-free ways for the hand: straight up, across, and straight down."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, product

import numpy as np
from ta_core.errors import ErrorCode, TaskError
from ta_core.kinematics import Kinematics
from ta_core.profile import Profile
from ta_core.scene import CONTACT, Scene
from ta_core.signals import Array

from ta_low_level.routes.attempts import first_feasible
from ta_low_level.routes.collision import CollisionModel, Grip
from ta_low_level.routes.lines import Lines
from ta_low_level.routes.motion import Motion
from ta_low_level.routes.reach import check_reach, working_posture
from ta_low_level.routes.timing import Stroke, Timing

_MARGIN = 0.008
"""The least gap to any object in transit, in metres."""
_GRAZE = 0.001
"""Perception is no better than this, so an overlap this small may not be real."""
_HEADROOM = 0.012
"""The hand moves sideways only when this far above its neighbours."""
_CORNERS = (0.05, 0.015)
"""Heights over which to round a corner. The low one is for the edge of the arm's reach."""
_SWING, _SWING_STEPS = 0.35, 6
"""Radians between the postures that are tried, and how many each way."""
_JAW_GAP = 0.001
"""How near a fixed jaw comes to an object, before the other jaw presses that against it."""


@dataclass(frozen=True)
class Route:
    """A motion from rest to rest, and the obstacles and the hand that it was checked for."""

    motion: Motion
    scene: Scene
    opening: float
    grip: Grip | None = None
    sidesteps: tuple[float, float] = (0.0, 0.0)
    """How far the hand moves aside before it rises, and after it has come down."""

    @property
    def end(self) -> Array:
        return np.asarray(self.motion.positions[-1])


class Router:
    """The scenes that it is given hold only obstacles: never the object in the hand.

    The poses that it is given are those of the point midway between the pads. It raises
    DocumentError for a profile whose work area or home pose the arm cannot reach.
    """

    def __init__(self, profile: Profile, kinematics: Kinematics, hardware: bool = False) -> None:
        self._hand, self.kinematics = profile.hand, kinematics
        self._collisions = CollisionModel(profile)
        self.timing = Timing(profile, kinematics, hardware)
        self._home, self._scale = np.array(profile.arm.home), profile.workspace.scale
        self._lines = Lines(profile, kinematics)
        self._keep_out = [box.obstacle for box in profile.safety.keep_out]
        self._ready = working_posture(profile, kinematics)
        check_reach(profile, kinematics, self._collisions)

    def wrist_turn(self, xy: tuple[float, float], yaw: float) -> float:
        """How far the wrist turns from its relaxed angle, to close along `yaw` at `xy`."""
        home = self.kinematics.forward(self._ready)
        swing = np.arctan2(xy[1], xy[0]) - np.arctan2(home[1, 3], home[0, 3])
        relaxed = np.arctan2(home[1, 1], home[0, 1]) + swing
        return float(abs((yaw - relaxed + np.pi) % (2 * np.pi) - np.pi))

    def to_pose(
        self, start: Array, pose: Array, scene: Scene, opening: float, grip: Grip | None = None
    ) -> Route:
        """Raises TaskError if there is no way."""
        middle = self.kinematics.fingers.middle(grip.width if grip else opening)
        pose = pose @ np.linalg.inv(middle)
        relaxed = self.kinematics.inverse(pose, self._ready)
        if relaxed is None:
            raise _no_path("the arm cannot reach", pose)
        return first_feasible(
            islice(self._postures(pose, relaxed, scene, opening), 2),
            lambda goal: self._travel(
                start, goal, scene, opening, grip, last=self._step_up(goal, opening, grip)
            ),
            _no_path("the arm has no room at", pose),
        )

    def to_home(self, start: Array, scene: Scene, opening: float) -> Route:
        return self._travel(
            start, self._home, scene, opening, None, self._step_off(start, scene, opening)
        )

    def straight(
        self, start: Array, shift: Array, speed: float, scene: Scene, opening: float
    ) -> Route:
        """Move the hand by `shift` (3,) in a line, without turning it."""
        if stroke := self._lines.along(start, shift, speed, acceleration=4 * speed):
            route = Route(self.timing.blend([stroke]), scene, opening)
            path = route.motion.positions
            gap = self._collisions.sweep(path, opening, scene, None).arm.min()
            if gap > 0 and self._is_allowed(path, route):
                return route
        raise _no_path("the hand cannot move in a line from", self.kinematics.forward(start))

    def is_clear(self, route: Route) -> bool:
        """Whether the whole arm, and what it carries, keep their distance from every object."""
        motion = route.motion
        path = motion.curve(np.linspace(0, motion.duration, 2 * len(motion)))
        sweep = self._collisions.sweep(path, route.opening, route.scene, route.grip)
        left, to_go = (np.linalg.norm((sweep.tool - sweep.tool[i])[:, :2], axis=1) for i in (0, -1))
        left, to_go = np.maximum([left, to_go] - np.array(route.sidesteps)[:, None], 0)
        # Straight above either end, things may be as close as the grasp was chosen to have them.
        aside = np.minimum(left, to_go)
        needed = np.minimum(aside, _MARGIN) - _GRAZE
        # An interrupted hand may start in contact. It must be able to rise out of that.
        rising = (left < _GRAZE) & (np.arange(len(path)) <= sweep.tool[:, 2].argmax())
        arm_needs = np.where(rising, min(sweep.arm[0], 0) - 2 * _GRAZE, needed)
        carried = np.minimum(sweep.carried, sweep.lifted)
        carried_clear = (carried >= np.where(aside < _GRAZE, -CONTACT, needed)) | rising
        clear = (sweep.arm >= arm_needs).all() and carried_clear.all()
        return bool(clear) and self._is_allowed(path, route)

    def _is_allowed(self, path: Array, route: Route) -> bool:
        """Whether the arm keeps out of itself, the table and the keep-out boxes."""
        if self._keep_out:
            sweep = self._collisions.sweep(path, route.opening, self._keep_out, route.grip)
            gaps = np.minimum(sweep.arm, sweep.carried)
            # An arm that has been left too near a box may still move away.
            if gaps.min() < min(_MARGIN, gaps[0] - _GRAZE / 10):
                return False
        return not self._collisions.clash(path[::2], route.opening)

    def _step_up(self, goal: Array, opening: float, grip: Grip | None) -> Stroke | None:
        """A fixed jaw comes up to the object, which the other would otherwise shove over to it."""
        if grip or not self._has_jaw_open(opening):
            return None
        return self._lines.sidestep(goal, self._hand.slack / 2 - _JAW_GAP)

    def _step_off(self, start: Array, scene: Scene, opening: float) -> Stroke | None:
        """A fixed jaw still touches what the hand has let go, and would drag it up."""
        step = self._hand.slack / 2
        if not (self._has_jaw_open(opening) and (stroke := self._lines.sidestep(start, -step))):
            return None
        gaps = self._collisions.sweep(stroke.waypoints, opening, scene, None).arm
        return stroke if gaps[0] < min(step / 2, gaps[-1]) else None

    def _has_jaw_open(self, opening: float) -> bool:
        return self.kinematics.fingers.has_fixed_jaw and opening > self._hand.slack

    def _postures(
        self, pose: Array, relaxed: Array, scene: Scene, opening: float
    ) -> Iterator[Array]:
        """Ways to hold `pose`, roomiest first. Swinging the elbow takes the wrist past a tower."""
        if self._collisions.sweep(relaxed[None], opening, scene, None).arm[0] >= _MARGIN / 2:
            yield relaxed
            return
        postures = [relaxed]
        for spare in self.kinematics.self_motion(relaxed).T:
            for direction in (spare, -spare):
                postures += islice(self._swing(pose, relaxed, direction), _SWING_STEPS)
        postures.sort(key=lambda posture: float(np.linalg.norm(posture - relaxed)))
        gaps = self._collisions.sweep(np.array(postures), opening, scene, None).arm
        ranks = np.argsort(-np.round(np.minimum(gaps, _MARGIN) / _GRAZE), kind="stable")
        yield from (postures[rank] for rank in ranks if gaps[rank] >= -_GRAZE)

    def _swing(self, pose: Array, posture: Array, direction: Array) -> Iterator[Array]:
        while (swung := self.kinematics.inverse(pose, posture + _SWING * direction)) is not None:
            posture, direction = swung, (swung - posture) / _SWING
            yield posture

    def _travel(
        self,
        start: Array,
        goal: Array,
        scene: Scene,
        opening: float,
        grip: Grip | None,
        first: Stroke | None = None,
        last: Stroke | None = None,
    ) -> Route:
        """`first` is a sidestep from `start`, and `last` one from `goal`."""
        step = self._hand.slack / 2
        sidesteps = step * bool(first), step * bool(last)
        start = first.waypoints[-1] if first else start
        ends = [self.kinematics.forward(positions) for positions in (start, goal)]
        heights = list(self._transit_heights(ends[0][:2, 3], ends[1][:2, 3], scene, grip))
        # A box that is too tall to cross may be passed by drawing the arm in.
        detours = [[], [self._home]] if self._keep_out else [[]]
        for via, (leave, arrive) in product(detours, heights):
            for corner in self._scale * np.array(_CORNERS):
                up = self._lines.rise(start, leave, corner)
                down = self._lines.rise(goal, arrive, corner)
                if up is None or down is None:
                    continue
                hover = up[0].waypoints[-1] if up else start
                target = down[0].waypoints[-1] if down else goal
                across = [Stroke(np.array(leg)) for leg in pairwise([hover, *via, target])]
                strokes = [first, *up, *across, *(stroke.reversed() for stroke in down), last]
                motion = self.timing.blend([stroke for stroke in strokes if stroke])
                if self.is_clear(route := Route(motion, scene, opening, grip, sidesteps)):
                    return route
                break
        raise _no_path("the arm finds no way, clear of all obstacles, to", ends[1])

    def _transit_heights(
        self, start: Array, goal: Array, scene: Scene, grip: Grip | None
    ) -> Iterator[tuple[float, float]]:
        """Heights of the tool at which to leave `start` and arrive over `goal`, lowest first."""
        hanging = self._hand.finger_reach
        if grip:
            hanging = max(hanging, grip.offset[2, 3] + grip.item.extents[2] / 2)

        def above(points: Array) -> float:
            reach = np.hypot(self._hand.palm_length, self._hand.palm_width) / 2 + _MARGIN
            near = [
                o.top for o in scene if np.hypot(*(points - o.xy).T).min() < reach + o.width * 0.71
            ]
            return float(max(near, default=0.0) + hanging + _HEADROOM)

        local, level = (above(start), above(goal)), above(np.linspace(start, goal, 20))
        everything = above(np.array([start, *(o.xy for o in scene)]))
        levels = [level, *(everything + self._scale * np.array([0, 0.04, 0.1])).tolist()]
        levels += sorted(box.top + hanging + 2 * _HEADROOM for box in self._keep_out)
        yield from dict.fromkeys([local, *((height, height) for height in levels)])


def _no_path(reason: str, pose: Array) -> TaskError:
    place = ", ".join(f"{value:.2f}" for value in pose[:3, 3])
    return TaskError(
        ErrorCode.NO_PATH,
        f"{reason.capitalize()} ({place}). Clear that part of the table, or choose another place.",
    )
