"""Strokes through joint space, timed with limited jerk and blended into one motion."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import ruckig
from scipy.interpolate import CubicSpline
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from ta_core.kinematics import Kinematics
from ta_core.profile import Profile
from ta_core.signals import Array

from ta_low_level.routes.motion import TICK, Motion
from ta_low_level.routes.pace import pace_of

_STROKE_SHARE = np.array([0.92, 0.85, 0.4])
"""How much of the limits one stroke plans with. Strokes that overlap add up."""
_MOTION_SHARE = 0.93
"""How much the blend may use. The rest is kept for braking."""
_RISE_TIME = 0.06
"""Seconds to reach full acceleration. A maker's jerk limit alone would shake what is carried."""
_GENTLE = 0.4
"""The share of the acceleration limits that is planned with, where stops must be short."""
_STOPPABLE = 0.52
"""The speed that a stop sheds, as a share of what full deceleration throughout would."""
_CRUISE_SHARE, _TOOL_SHARE, _BRAKING_SHARE = 0.92, 0.93, 0.9
"""Of the tool's speed limit, as aimed for and at most, and of the joints' limits in a stop."""
_FINE_TICK, _SMOOTHING = 0.01, 5
"""Seconds between the points at which a path is slowed, and over how many that is smoothed."""

_Path = Callable[[Array], Array]
"""Joint positions (times, joints) at given times."""


@dataclass(frozen=True)
class Stroke:
    """A smooth path that, on its own, would start and end at rest."""

    waypoints: Array
    """(points, joints), evenly spaced."""
    max_rate: float = np.inf
    """A limit on speed besides those of the joints, in strokes per second."""
    max_rate_change: float = np.inf
    """The same for acceleration."""
    lead_in: float = 0.0
    """The fraction that may be covered while the stroke before is still under way."""
    lead_out: float = 0.0
    """The fraction that may be left when the next stroke begins."""

    def reversed(self) -> "Stroke":
        waypoints = self.waypoints[::-1]
        return replace(self, waypoints=waypoints, lead_in=self.lead_out, lead_out=self.lead_in)


class Timing:
    """Turns strokes into motions that keep to the robot's limits, and on hardware to its pace."""

    def __init__(self, profile: Profile, kinematics: Kinematics, hardware: bool = False) -> None:
        self._pace, self._kinematics = pace_of(profile, hardware), kinematics

    def blend(self, strokes: Sequence[Stroke]) -> Motion:
        """One motion through strokes that join end to end. Overlapping them rounds the corners."""
        pace = self._pace
        if pace.brake is None:
            return self._fitted(*_overlapped(strokes, pace.limits))
        gentle = pace.limits * np.array([[1], [_GENTLE], [1]])
        return self._fitted(*self._slowed(*_overlapped(strokes, gentle), pace.brake * TICK))

    def _slowed(self, path: _Path, duration: float, braking: float) -> tuple[_Path, float]:
        """The same path, slower only where the tool is too fast, or a joint too fast to stop."""
        times = np.linspace(0, duration, math.ceil(duration / _FINE_TICK) + 2)
        positions, step = path(times), times[1]
        joints = np.abs(np.diff(positions, axis=0)) / step
        stoppable = self._pace.limits[1] * braking * _STOPPABLE
        excess = np.maximum(
            tool_speeds(self._kinematics, positions, step)
            / (self._pace.tool_speed * _CRUISE_SHARE),
            (joints / stoppable).max(axis=1),
        )
        # Widened before it is smoothed, so that smoothing takes nothing off its peaks.
        stretch = maximum_filter1d(np.maximum(excess, 1.0), 2 * _SMOOTHING - 1)
        stretch = uniform_filter1d(uniform_filter1d(stretch, _SMOOTHING), _SMOOTHING)
        slow = np.append(0, np.cumsum(stretch * step))
        clock = CubicSpline(slow, times)
        # Splined, since a path that is stretched would show the seams between its pieces.
        smooth = CubicSpline(times, positions, bc_type="clamped")
        return lambda t: np.asarray(smooth(clock(np.minimum(t, slow[-1])))), float(slow[-1])

    def _fitted(self, path: _Path, duration: float) -> Motion:
        """Slowed down as a whole until it keeps to every limit."""
        pace, slowdown = self._pace, 1.0
        while True:
            times = np.arange(max(np.ceil(duration * slowdown / TICK), 1) + 1) * TICK
            positions = path(times / slowdown)
            velocities = CubicSpline(times, positions, bc_type="clamped")(times, 1)
            velocities[[0, -1]] = 0.0
            motion = Motion(positions, velocities)
            # Slowing down by k divides speed by k, acceleration by k^2 and jerk by k^3.
            excess = np.max((motion.load(pace.limits) / _MOTION_SHARE) ** (1 / np.array([1, 2, 3])))
            if pace.brake is not None:
                tool = (
                    tool_speeds(self._kinematics, positions, TICK).max()
                    / pace.tool_speed
                    / _TOOL_SHARE
                )
                braking = motion.braking_load(pace.limits, pace.brake) / _BRAKING_SHARE
                excess = max(excess, tool, braking)
            if excess <= 1:
                return motion
            slowdown *= excess * 1.005


def tool_speeds(kinematics: Kinematics, path: Array, step: float) -> Array:
    """(points - 1,): metres a second, along a path (points, joints) with `step` between points."""
    places = np.array([kinematics.forward(point)[:3, 3] for point in path])
    return np.asarray(np.linalg.norm(np.diff(places, axis=0), axis=1) / step)


def _overlapped(strokes: Sequence[Stroke], limits: Array) -> tuple[_Path, float]:
    """The sum of the strokes, each begun as early as it allows, and its duration."""
    timed = [_TimedStroke(stroke, limits) for stroke in strokes]
    starts, free = [], 0.0
    for stroke in timed:
        starts.append(max(free - stroke.head, 0.0))
        free = starts[-1] + stroke.duration - stroke.tail
    pairs = list(zip(starts, timed, strict=True))

    def path(times: Array) -> Array:
        shifts = [stroke.shift(times - start) for start, stroke in pairs]
        return np.asarray(strokes[0].waypoints[0] + np.sum(shifts, axis=0))

    return path, max(start + stroke.duration for start, stroke in pairs)


class _TimedStroke:
    def __init__(self, stroke: Stroke, limits: Array) -> None:
        knots = np.linspace(0, 1, len(stroke.waypoints))
        self._path = CubicSpline(knots, stroke.waypoints - stroke.waypoints[0])
        slope = np.abs(self._path(knots, 1)).max(axis=0) + 1e-3
        speed, acceleration, jerk = (limits / slope).min(axis=1) * _STROKE_SHARE
        acceleration = min(acceleration, stroke.max_rate_change)

        request, self._progress = ruckig.InputParameter(1), ruckig.Trajectory(1)
        request.current_position, request.target_position = [0.0], [1.0]
        request.max_velocity = [min(speed, stroke.max_rate)]
        request.max_acceleration = [acceleration]
        request.max_jerk = [min(jerk, acceleration / _RISE_TIME)]
        ruckig.Ruckig(1).calculate(request, self._progress)

        self.duration: float = self._progress.duration
        times = np.linspace(0, self.duration, 32)
        # From rest to rest the profile is symmetric, so its tail can be measured at its head.
        self.head, self.tail = np.interp(
            [stroke.lead_in, stroke.lead_out], self._fractions(times), times
        )

    def shift(self, times: Array) -> Array:
        """(times, joints): how far the joints have come."""
        return np.asarray(self._path(self._fractions(np.clip(times, 0, self.duration))))

    def _fractions(self, times: Array) -> Array:
        return np.array([self._progress.at_time(t)[0][0] for t in times])
