"""Strokes through joint space, timed with limited jerk and blended into one motion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import ruckig
from scipy.interpolate import CubicSpline
from ta_core.signals import Array

from ta_low_level.motion import TICK, Motion

_STROKE_SHARE = np.array([0.92, 0.85, 0.4])
"""How much of the limits one stroke plans with. Strokes that overlap add up."""
_MOTION_SHARE = 0.93
"""How much the blend may use. The rest is kept for braking."""
_RISE_TIME = 0.06
"""Seconds to reach full acceleration. A maker's jerk limit alone would shake what is carried."""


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


def blend(strokes: Sequence[Stroke], limits: Array) -> Motion:
    """One motion through strokes that join end to end. Overlapping them rounds the corners."""
    timed = [_TimedStroke(stroke, limits) for stroke in strokes]
    starts, free = [], 0.0
    for stroke in timed:
        starts.append(max(free - stroke.head, 0.0))
        free = starts[-1] + stroke.duration - stroke.tail
    duration = max(start + stroke.duration for start, stroke in zip(starts, timed, strict=True))

    slowdown = 1.0
    while True:
        times = np.arange(np.ceil(duration * slowdown / TICK) + 1) * TICK
        shifts = [s.shift(times / slowdown - t) for t, s in zip(starts, timed, strict=True)]
        positions = strokes[0].waypoints[0] + np.sum(shifts, axis=0)
        velocities = CubicSpline(times, positions, bc_type="clamped")(times, 1)
        velocities[[0, -1]] = 0.0
        motion = Motion(positions, velocities)
        # Slowing down by k divides speed by k, acceleration by k^2 and jerk by k^3.
        excess = np.max((motion.load(limits) / _MOTION_SHARE) ** (1 / np.array([1, 2, 3])))
        if excess <= 1:
            return motion
        slowdown *= excess * 1.005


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
