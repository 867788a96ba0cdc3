"""ros2_control's joint_trajectory_controller as the makers' drivers set it up.

Unlike the ideal one, it starts every trajectory from the measured state, counts the trajectory's
time at the robot's speed scaling, and gives up when the arm strays.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from ta_core.signals import Array
from ta_ros.conversions import to_seconds
from trajectory_msgs.msg import JointTrajectory

from ta_sim.hardware.course import Course, malformed


class Ending(IntEnum):
    """The error codes of FollowJointTrajectory."""

    SUCCESSFUL = 0
    INVALID_GOAL = -1
    PATH_TOLERANCE_VIOLATED = -4


Report = Callable[[Ending, str], None]


@dataclass(frozen=True)
class Tolerances:
    """In radians. No driver limits the time, so a goal that is never reached never ends."""

    path: float = np.inf
    goal: float = np.inf


class JointTrajectoryController:
    """A `state` is (2, joints): the measured positions and velocities."""

    def __init__(self, joints: tuple[str, ...], state: Array, tolerances: Tolerances) -> None:
        self.joints, self._tolerances = joints, tolerances
        self.active = True
        self._report: Report | None = None
        self._elapsed = 0.0
        self._course: Course | None = None
        self._desired = state[0].copy()

    def rejection(self, now: float, message: JointTrajectory) -> str:
        """Why it does not take `message`, or "". What it was doing then goes on."""
        if not self.active:
            return "the controller is not active"
        if fault := malformed(message, self.joints):
            return fault
        stamp = to_seconds(message.header.stamp)
        if stamp and stamp + to_seconds(message.points[-1].time_from_start) < now:
            return "it ends in the past"
        return ""

    def follow(
        self, now: float, message: JointTrajectory, state: Array, report: Report | None = None
    ) -> None:
        """With `report` it is an action's goal, and preempts the goal before it.

        A message on the topic replaces a goal's trajectory, and that goal then ends with it.
        """
        if report is not None:
            self._end(Ending.INVALID_GOAL, "preempted by a new goal")
            self._report = report
        self._course, self._elapsed = Course(message, self.joints, now, state), 0.0

    def cancel(self, state: Array) -> None:
        """It does not brake: the set point drops to where the arm is."""
        self._report = None
        self._hold(state[0])

    def switch(self, active: bool, state: Array) -> None:
        if active != self.active:
            self.active = active
            self.restart(state)

    def restart(self, state: Array) -> None:
        self._end(Ending.INVALID_GOAL, "the controller was deactivated")
        self._hold(state[0])

    def run(self, periods: Array) -> Array:
        """(steps, joints): the set points, given each step's period times the speed scaling."""
        if self._course is None:
            return np.tile(self._desired, (len(periods), 1))
        times = self._elapsed + np.cumsum(periods)
        set_points = self._course.sample(times)
        self._elapsed, self._desired = times[-1], set_points[-1]
        return set_points

    def supervise(self, state: Array) -> None:
        if self._course is None:
            return
        error = np.abs(self._desired - state[0]).max()
        if self._elapsed < self._course.end:
            if error > self._tolerances.path:
                self._end(Ending.PATH_TOLERANCE_VIOLATED, "the arm strayed from the path")
                self._hold(state[0])
        elif error <= self._tolerances.goal:
            self._end(Ending.SUCCESSFUL, "")
            self._hold(self._course.final)

    def _hold(self, position: Array) -> None:
        self._course, self._desired = None, position.copy()

    def _end(self, ending: Ending, reason: str) -> None:
        report, self._report = self._report, None
        if report is not None:
            report(ending, reason)
