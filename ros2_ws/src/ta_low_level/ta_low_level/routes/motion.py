"""Timed joint motions: how hard they drive the joints, and how to brake along them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicHermiteSpline
from ta_core.profile import Arm
from ta_core.signals import Array

TICK = 0.02
"""Seconds between the points of a motion."""

_SERVO_CYCLE = 0.001
"""A step in acceleration counts as jerk spread over this many seconds."""
_RAMP_TICKS = (4, 6, 8, 11, 14, 18, 24, 32, 48, 80)
_RAMP_SHARE = 0.95


def joint_limits(arm: Arm) -> Array:
    """(3, joints): the greatest speed, acceleration and jerk."""
    return np.array([arm.max_velocity, arm.max_acceleration, arm.max_jerk])


def peaks(times: Array, positions: Array, velocities: Array) -> Array:
    """(3, joints): the greatest speed, acceleration and jerk, between the points too.

    A trajectory controller joins the points with cubics, and then rests at the last.
    """
    step, v0, v1 = np.diff(times)[:, None], velocities[:-1], velocities[1:]
    mean = np.diff(positions, axis=0) / step
    a0, a1 = (6 * mean - 4 * v0 - 2 * v1) / step, (2 * v0 + 4 * v1 - 6 * mean) / step
    turn = np.divide(a0, a0 - a1, out=np.zeros_like(a0), where=a0 * a1 < 0)
    speeds = np.vstack([velocities, v0 + a0 * turn * step / 2])
    jumps = np.vstack([a0[1:] - a1[:-1], a1[-1:]])
    jerks = np.vstack([(a1 - a0) / step, jumps / _SERVO_CYCLE])
    return np.array([np.abs(rates).max(axis=0) for rates in (speeds, np.vstack([a0, a1]), jerks)])


@dataclass(frozen=True)
class Motion:
    """Joint positions and velocities, each (points, joints), one point every `TICK`."""

    positions: Array
    velocities: Array

    @classmethod
    def at_rest(cls, position: Array, points: int) -> "Motion":
        return cls(np.tile(position, (points, 1)), np.zeros((points, len(position))))

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, points: slice) -> "Motion":
        return Motion(self.positions[points], self.velocities[points])

    def __add__(self, later: "Motion") -> "Motion":
        positions = np.vstack([self.positions, later.positions])
        return Motion(positions, np.vstack([self.velocities, later.velocities]))

    @property
    def times(self) -> Array:
        return np.arange(len(self), dtype=float) * TICK

    @property
    def duration(self) -> float:
        return (len(self) - 1) * TICK

    @cached_property
    def curve(self) -> CubicHermiteSpline:
        return CubicHermiteSpline(self.times, self.positions, self.velocities)

    def load(self, limits: Array) -> Array:
        """(3,): the largest share of any joint's limit on speed, acceleration and jerk."""
        shares = peaks(self.times, self.positions, self.velocities) / limits
        return np.asarray(shares.max(axis=1))

    def braked(self, point: int, limits: Array, ticks: int | None) -> tuple["Motion", float]:
        """A stop from `point` on, and the time in this motion at which it rests.

        It takes `ticks` points, or if that is None as few as the limits allow. The time is
        infinite if running to the end is no slower.
        Only the clock slows down, so the arm stays on the path that was checked for collisions.
        """
        # No stop is shorter than one at full deceleration throughout, so those are not tried.
        fewest = (np.abs(self.velocities[point]) / limits[1]).max() / (_RAMP_SHARE * TICK)
        lengths = [ticks] if ticks else [t for t in _RAMP_TICKS if t >= fewest]
        for length in (t for t in lengths if point + t < len(self) - 1):
            elapsed, gained, rate = _ramp(length)
            clock = point * TICK + elapsed - gained
            stop = self._retimed(clock, 1 - rate)
            if ticks or (self[point - 1 : point] + stop).load(limits).max() <= _RAMP_SHARE:
                return stop, float(clock[-1])
        return self[point:], np.inf

    def braking_load(self, limits: Array, ticks: int) -> float:
        """The largest share of any limit that a stop of `ticks` points takes, from any point."""
        if len(self) - 1 - ticks <= 1:
            return 0.0
        elapsed, gained, rate = _ramp(ticks)
        # The point before each stop is included, for the step in acceleration between the two.
        clock = np.add.outer([-TICK, *(elapsed - gained)], self.times[1 : -1 - ticks])
        positions = self.curve(clock)
        velocities = self.curve(clock, 1) * np.append(1, 1 - rate)[:, None, None]
        stops = Motion(*(values.reshape(len(clock), -1) for values in (positions, velocities)))
        return float(stops.load(np.tile(limits, clock.shape[1])).max())

    def resumed(self, time: float, limits: Array, brake: int | None) -> "Motion":
        """The rest of this motion, for an arm that stands still where it would be at `time`.

        It can still be stopped within `brake` points, unless that is None.
        """
        for ticks in (t for t in _RAMP_TICKS if t >= 2 * (brake or 0) or t == _RAMP_TICKS[-1]):
            _, gained, rate = _ramp(ticks)
            after = np.arange(time + gained[-1] + TICK, self.duration + 2 * TICK, TICK)
            clock = np.concatenate([time + gained, after])
            rest = self._retimed(clock, np.concatenate([rate, np.ones_like(after)]))
            braking = rest[: ticks + brake + 3].braking_load(limits, brake) if brake else 0.0
            if max(rest.load(limits).max(), braking) <= _RAMP_SHARE:
                break
        return rest

    def _retimed(self, clock: Array, rate: Array) -> "Motion":
        running = clock < self.duration
        clock = np.minimum(clock, self.duration)
        return Motion(self.curve(clock), self.curve(clock, 1) * (rate * running)[:, None])


def _ramp(ticks: int) -> tuple[Array, Array, Array]:
    """A clock whose rate rises smoothly from 0 to 1: true time, its own time, and that rate."""
    u, duration = np.linspace(0, 1, ticks + 1), ticks * TICK
    return duration * u, duration * (u**3 - u**4 / 2), 3 * u**2 - 2 * u**3


def sample(curve: CubicHermiteSpline, times: Array, order: int = 0) -> Array:
    """(times, joints) of a curve that starts and ends at rest, and stays there."""
    return np.asarray(curve(np.clip(times, curve.x[0], curve.x[-1]), order))
