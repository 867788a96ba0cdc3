"""Feeds a motion to the arm in short pieces that end at rest, so that a dead sender stops it."""

import math
from collections.abc import Callable

import numpy as np
from ta_core.profile import Arm
from ta_core.signals import Array, Trajectory

from ta_low_level.motion import TICK, Motion, joint_limits
from ta_low_level.safety import LATENCY

_LEAD = round(LATENCY / TICK) + 1
"""How many points ahead the running command can no longer be changed."""
_HORIZON = 20
"""How many points ahead a command begins to brake."""
_REFILL = 14
"""The next command goes out when this few are left."""
_SERVO_LAG = 5
"""How many points the arm may trail its command."""


class Stream:
    """Commands are stamped and overlap exactly, so it does not matter when each one arrives."""

    def __init__(self, arm: Arm, send: Callable[[Trajectory], None]) -> None:
        self._joints, self._limits, self._send = arm.joints, joint_limits(arm), send
        self._origin = -math.inf
        """The time of the first point of both the plan and the course."""
        self._plan = self._course = Motion.at_rest(np.array(arm.home), 1)
        """The course is what has been commanded: the plan up to `_branch`, and then a stop."""
        self._branch = 0
        self._stops_at = math.inf
        """The time in the plan at which the course comes to rest; infinite if at its end."""

    @property
    def end_time(self) -> float:
        """When the arm comes to rest, unless more is sent."""
        return self._origin + self._course.duration

    @property
    def end_position(self) -> Array:
        return np.asarray(self._course.positions[-1])

    def finished(self, now: float) -> bool:
        return now >= self.end_time and not self._unsent

    def play(self, now: float, motion: Motion) -> None:
        """Start a motion, with the arm at rest."""
        plan = Motion.at_rest(motion.positions[0], _LEAD) + motion
        self._commit(now, plan, now, _HORIZON)

    def rest(self, now: float, position: Array) -> None:
        self.play(now, Motion.at_rest(position, 1))

    def advance(self, now: float) -> None:
        if not self._unsent:
            return
        left = self._branch - self._point(now)
        if _LEAD <= left <= _REFILL:
            self._commit(now, self._plan, self._origin, _HORIZON)
        elif left < _LEAD and now >= self.end_time:
            # This call came too late to keep the arm from braking, and it has stopped on the path.
            self.play(now, self._plan.resumed(self._stops_at, self._limits, None))

    def brake(self, now: float) -> None:
        """Stop as soon as the limits allow, and drop the rest of the motion."""
        if now < self.end_time and self._point(now) + _LEAD < self._branch:
            self._commit(now, self._plan, self._origin, _LEAD)
        self.abandon()

    def abandon(self) -> None:
        """Send nothing more of this motion. What has been sent ends at rest."""
        self._branch, self._stops_at = 0, math.inf

    def deviation(self, stamp: float, position: Array) -> Array:
        """(joints,): how far a measured position lies from what was commanded at about then."""
        point = min(max(self._point(stamp), 0), len(self._course) - 1)
        recent = self._course.positions[max(point - _SERVO_LAG, 0) : point + 3]
        return np.abs(position - np.clip(position, recent.min(axis=0), recent.max(axis=0)))

    @property
    def _unsent(self) -> bool:
        return self._stops_at < math.inf

    def _point(self, time: float) -> int:
        return math.floor((time - self._origin) / TICK)

    def _commit(self, now: float, plan: Motion, origin: float, horizon: int) -> None:
        """Send `horizon` points and a stop. If the command is refused, nothing here changes."""
        point = max(math.floor((now - origin) / TICK), 0)
        branch, course, stops_at = len(plan) - 1, plan, math.inf
        if point + horizon < branch:
            branch = point + horizon
            stop, stops_at = plan.braked(branch, self._limits, None)
            course = plan[:branch] + stop
        piece = course[point:]
        start = origin + point * TICK
        self._send(Trajectory(self._joints, piece.times, piece.positions, piece.velocities, start))
        self._plan, self._origin, self._course = plan, origin, course
        self._branch, self._stops_at = branch, stops_at
