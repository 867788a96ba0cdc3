"""Feeds a motion to the arm in short pieces that end at rest, so that a dead sender stops it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from ta_core.profile import Arm
from ta_core.signals import Array, Trajectory

from ta_low_level.routes.motion import TICK, Motion
from ta_low_level.routes.pace import Pace

_PAST = 3
"""How many points that are already due a command repeats."""


@dataclass(frozen=True)
class _Course:
    """What has been commanded: `plan` up to the point `branch`, and then a stop."""

    origin: float
    """The time of the first point of both motions."""
    plan: Motion
    motion: Motion
    branch: int = 0
    stops_at: float = math.inf
    """The time in the plan at which it comes to rest; infinite if nothing more is to be sent."""


class Stream:
    """Commands are stamped and overlap exactly, so it does not matter when each one arrives.

    Each begins in the controller's past. One that began in its future would be joined to the
    measured state, which trails the motion, and the arm would jerk at every command.
    """

    def __init__(self, arm: Arm, pace: Pace, send: Callable[[Trajectory], None]) -> None:
        self._joints, self._pace, self._send = arm.joints, pace, send
        home = Motion.at_rest(np.array(arm.home), 1)
        self._course = self._previous = _Course(0.0, home, home)
        self._lead = math.floor(pace.latency / TICK + 1e-6) + 1

    @property
    def end_time(self) -> float:
        """When the arm comes to rest, unless more is sent."""
        return self._course.origin + self._course.motion.duration

    @property
    def end_position(self) -> Array:
        return np.asarray(self._course.motion.positions[-1])

    def finished(self, now: float) -> bool:
        return now >= self.end_time and self._course.stops_at == math.inf

    def play(self, now: float, motion: Motion) -> None:
        """Start a motion, with the arm at rest."""
        standing = Motion.at_rest(motion.positions[0], _PAST + self._lead)
        origin = now - (_PAST + self._pace.phase) * TICK
        waiting = _Course(origin, standing + motion, standing, stops_at=0.0)
        self._commit(now, waiting, _PAST + self._pace.horizon)

    def rest(self, now: float, position: Array) -> None:
        """Hold the arm at `position`, in place of whatever it has been sent."""
        held = Motion.at_rest(position, _PAST + self._pace.horizon)
        start = now - _PAST * TICK
        self._send(Trajectory(self._joints, held.times, held.positions, held.velocities, start))
        self._course = self._previous = _Course(now, held[:1], held[:1])

    def advance(self, now: float) -> None:
        course, pace = self._course, self._pace
        if course.stops_at == math.inf:
            return
        if course.branch >= self._first_open(now):
            if course.branch - self._point(now) <= pace.refill:
                self._commit(now, course, self._point(now) + pace.horizon)
        elif now >= self.end_time:
            # This call came too late to keep the arm from braking, and it has stopped on the path.
            self.play(now, course.plan.resumed(course.stops_at, pace.limits, pace.brake))

    def pause(self, now: float) -> None:
        """Stop as soon as the limits allow. `advance` carries on from there."""
        if now < self.end_time and self._first_open(now) < self._course.branch:
            self._commit(now, self._course, self._first_open(now))

    def repeat(self, now: float) -> None:
        """Send what is left of the last command again."""
        if now < self.end_time:
            self._send_from(now, self._course)

    def abandon(self) -> None:
        """Send nothing more of this motion. What has been sent ends at rest."""
        self._course, self._previous = (
            replace(course, branch=0, stops_at=math.inf)
            for course in (self._course, self._previous)
        )

    def retract(self) -> None:
        """The last command was not sent after all, so the arm follows the one before."""
        self._course = self._previous

    def deviation(self, earliest: float, latest: float, position: Array) -> Array:
        """(joints,): how far a position lies from all that was commanded between two times."""
        positions = self._course.motion.positions
        first, last = np.clip(
            [self._point(earliest), self._point(latest) + 1], 0, len(positions) - 1
        )
        recent = positions[first : last + 1]
        return np.abs(position - np.clip(position, recent.min(axis=0), recent.max(axis=0)))

    def _point(self, time: float) -> int:
        return math.floor((time - self._course.origin) / TICK + 1e-6)

    def _first_open(self, now: float) -> int:
        """The first point from which a command that is sent now may differ from the last."""
        return self._point(now + self._pace.latency) + 1

    def _commit(self, now: float, before: _Course, branch: int) -> None:
        """Send the plan up to `branch`, and a stop. If that is refused, nothing here changes."""
        plan = before.plan
        course = _Course(before.origin, plan, plan, len(plan) - 1)
        if branch < course.branch:
            stop, stops_at = plan.braked(branch, self._pace.limits, self._pace.brake)
            course = _Course(before.origin, plan, plan[:branch] + stop, branch, stops_at)
        self._send_from(now, course)
        self._previous, self._course = before, course

    def _send_from(self, now: float, course: _Course) -> None:
        first = max(math.floor((now - course.origin) / TICK) - _PAST, 0)
        piece, start = course.motion[first:], course.origin + first * TICK
        self._send(Trajectory(self._joints, piece.times, piece.positions, piece.velocities, start))
