"""What the joint states say, and whether they can be trusted."""

import math

import numpy as np
from ta_core.errors import ErrorCode, TaskError
from ta_core.profile import Profile
from ta_core.signals import Array, JointState

from ta_low_level.driver.adapter import Adapter, RobotState

_MAX_AGE = 0.3
"""Seconds, beyond the period of the joint states."""
_ARM_TREMOR = 1e-3
"""Radians by which an arm that stands still may seem to move."""
_CREEP = 2e-3
"""Radians in one step: just over one count of a hobby servo's encoder."""


class _Rest:
    """For how long some values have stayed put."""

    def __init__(self, tremor: float, seconds: float) -> None:
        self.reached = False
        self._tremor, self._seconds = tremor, seconds
        self.since = math.inf
        self._values: Array | float = 0.0

    def update(self, stamp: float, values: Array | float) -> None:
        if stamp < self.since or np.abs(values - self._values).max() > self._tremor:
            self.since, self._values = stamp, values
        self.reached = stamp - self.since >= self._seconds


class Feedback:
    def __init__(self, profile: Profile, adapter: Adapter, hardware: bool) -> None:
        self._adapter = adapter
        self._max_age = _MAX_AGE + 1 / adapter.driver.joint_state_rate
        self.state = RobotState(-np.inf, np.array(profile.arm.home), 0.0)
        """The newest state that made sense. Call `check` before relying on it."""
        # Real encoders flicker by a count, and Franka's hand reports only 15 times a second.
        tremor = max(_ARM_TREMOR, adapter.driver.backlash / 5)
        self._arm = _Rest(tremor, 0.08 if hardware else 0.035)
        self._fingers = _Rest(6e-4, 0.15) if hardware else _Rest(3e-4, 0.035)
        self._exactly = _Rest(0.0, 0.05 if hardware else math.inf)
        self._last_change = 0.0
        self._fault: TaskError | None = None

    def may_be_frozen(self, set_off: float) -> bool:
        """Whether a real arm's positions repeat to the last digit, as a dead driver's may.

        So do those of a coarse encoder at rest. But an arm that was told to move at `set_off`,
        and was then blocked, has been seen to slow down first.
        """
        cut_short = self._exactly.reached and self._last_change > _CREEP
        return cut_short or self.repeats_since(set_off)

    def repeats_since(self, time: float) -> bool:
        """Whether the positions repeat to the last digit, and have not moved since `time`."""
        return self._exactly.reached and self._arm.since <= time

    def update(self, joints: JointState | None) -> None:
        if joints is None:
            return
        before = self.state.arm
        try:
            self.state, self._fault = self._adapter.read(joints), None
        except TaskError as fault:
            self._fault = fault
            return
        self._arm.update(self.state.stamp, self.state.arm)
        if change := float(np.abs(self.state.arm - before).max()):
            self._last_change = change
        self._exactly.update(self.state.stamp, self.state.arm)
        self._fingers.update(self.state.stamp, self.state.opening)

    def check(self, now: float) -> None:
        """Raises TaskError unless `state` is the robot's present state."""
        if self._fault:
            raise self._fault
        if not self._is_trusted(now):
            raise TaskError(
                ErrorCode.STALE_SENSOR,
                f"No joint state of the last {self._max_age:.1f} s has arrived on "
                f"{self._adapter.topics}. Check the robot's driver and the clocks.",
            )

    def arm_is_still(self, now: float) -> bool:
        return self._is_trusted(now) and self._arm.reached

    def is_still(self, now: float) -> bool:
        """Whether the fingers are, too."""
        return self.arm_is_still(now) and self._fingers.reached

    def _is_trusted(self, now: float) -> bool:
        return self._fault is None and abs(now - self.state.stamp) <= self._max_age
