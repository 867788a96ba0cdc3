"""The gripper actions: ros2_control's two controllers, and Franka's own server."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from ta_core.signals import Array

_GOAL_TOLERANCE, _STALL_SPEED, _STALL_TIMEOUT = 0.01, 0.001, 1.0
"""The controllers' defaults, in the joint's own unit and in seconds."""
_SAME_WIDTH, _GRASP_EPSILON, _GRASP_TIME = 1e-4, 0.005, 0.1
"""Franka's, in metres; and how long its fingers stand before it answers."""


@dataclass(frozen=True)
class Result:
    position: float
    reached_goal: bool = False
    """Any other goal is aborted, a good grasp included."""
    stalled: bool = False


Report = Callable[[Result], None]


class GripperController:
    """A `state` is (2, joints): the measured positions and velocities."""

    def __init__(self, joints: tuple[str, ...], state: Array) -> None:
        self.joints = joints
        self._report: Report | None = None
        self._desired = self._goal = float(state[0, 0])
        self._still_for = 0.0

    def command(self, position: float, state: Array, report: Report) -> None:
        self._end(Result(float(state[0, 0])))
        self._report, self._desired, self._goal, self._still_for = report, position, position, 0.0

    def cancel(self, state: Array) -> None:
        """It holds the measured position, and so stops pressing."""
        self._report, self._desired = None, float(state[0, 0])

    def restart(self, state: Array) -> None:
        self._end(Result(float(state[0, 0])))
        self.cancel(state)

    def run(self, periods: Array) -> Array:
        """(steps, joints): the desired positions."""
        self._still_for += periods.sum()
        return np.full((len(periods), len(self.joints)), self._desired)

    def supervise(self, state: Array) -> None:
        if abs(state[1, 0]) > _STALL_SPEED:
            self._still_for = 0.0
        if self._report and (result := self._verdict(float(state[0].mean()))):
            self._end(result)

    def _verdict(self, position: float) -> Result | None:
        if abs(position - self._goal) < _GOAL_TOLERANCE:
            return Result(position, reached_goal=True)
        return Result(position, stalled=True) if self._still_for > _STALL_TIMEOUT else None

    def _end(self, result: Result) -> None:
        report, self._report = self._report, None
        if report is not None:
            report(result)


class FrankaGripper(GripperController):
    """It takes half the width and reports the whole. To narrow is to grasp: it closes until it
    meets something, and only then compares the width with the request. If they differ, it stops
    pressing.
    """

    def __init__(self, joints: tuple[str, ...], state: Array, widest: float) -> None:
        super().__init__(joints, state)
        self._widest = widest

    def command(self, position: float, state: Array, report: Report) -> None:
        width = 2 * float(state[0].mean())
        if not 0 <= 2 * position <= self._widest:
            report(Result(0.0))
        elif abs(2 * position - width) < _SAME_WIDTH:
            report(Result(width, reached_goal=True))
        else:
            super().command(position, state, report)
            if 2 * position < width:
                self._desired = 0.0

    def _verdict(self, position: float) -> Result | None:
        if self._still_for < _GRASP_TIME:
            return None
        if not (reached := 2 * abs(position - self._goal) < _GRASP_EPSILON):
            self._desired = position
        return Result(2 * position, reached)
