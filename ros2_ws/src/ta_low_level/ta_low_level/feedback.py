"""What the joint states say, and whether they can be trusted."""

import numpy as np
from ta_core.errors import ErrorCode, TaskError
from ta_core.profile import Profile
from ta_core.signals import JointState

from ta_low_level.driver import Driver, RobotState

_MAX_AGE = 0.3
"""Seconds, beyond the period of the joint states."""
_STILL_FOR = 0.035
_ARM_TREMOR, _FINGER_TREMOR = 1e-3, 3e-4
"""Radians and metres by which a robot that stands still may seem to move."""


class Feedback:
    def __init__(self, profile: Profile, driver: Driver) -> None:
        self._driver, self._topic = driver, profile.arm.joint_state_topic
        self._max_age = _MAX_AGE + 1 / profile.arm.joint_state_rate
        self.state = RobotState(-np.inf, np.array(profile.arm.home), 0.0)
        """The newest state that made sense. Call `check` before relying on it."""
        self._resting = self.state
        """The first state since which nothing has moved."""
        self._fault: TaskError | None = None

    def update(self, joints: JointState | None) -> None:
        if joints is None:
            return
        try:
            self.state, self._fault = self._driver.read(joints), None
        except TaskError as fault:
            self._fault = fault
        if (
            not self._resting.stamp > -np.inf
            or np.abs(self.state.arm - self._resting.arm).max() > _ARM_TREMOR
            or abs(self.state.opening - self._resting.opening) > _FINGER_TREMOR
        ):
            self._resting = self.state

    def check(self, now: float) -> None:
        """Raises TaskError unless `state` is the robot's present state."""
        if self._fault:
            raise self._fault
        if not self._is_fresh(now):
            raise TaskError(
                ErrorCode.STALE_SENSOR,
                f"No joint state of the last {self._max_age:.1f} s has arrived on {self._topic}. "
                "Check the robot's driver and the clocks.",
            )

    def is_still(self, now: float) -> bool:
        trusted = self._fault is None and self._is_fresh(now)
        return trusted and self.state.stamp - self._resting.stamp >= _STILL_FOR

    def _is_fresh(self, now: float) -> bool:
        return now - self.state.stamp <= self._max_age
