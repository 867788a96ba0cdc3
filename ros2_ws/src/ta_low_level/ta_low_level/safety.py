"""The one gate between the low level and the driver. Controllers check none of this."""

import numpy as np
from scipy.interpolate import CubicHermiteSpline
from ta_core.errors import ErrorCode, TaskError
from ta_core.kinematics import Kinematics
from ta_core.profile import Profile
from ta_core.signals import Array, Trajectory

from ta_low_level.driver import Driver, RobotState
from ta_low_level.motion import TICK, joint_limits, peaks

LATENCY = 0.06
"""The longest that a command may take to reach the controller, in seconds."""
AT_REST = 0.005
"""How far, in radians, a command may begin from an arm that stands still."""

_SEAM = 1e-4
"""How far it may stray from a command that is still running."""
_TABLE_MARGIN = 0.001
_MAX_DURATION = 3.0
"""A controller finishes a trajectory whose sender has died, so none may be long."""


class SafetyFilter:
    """Passes a command on to the driver, or raises TaskError and passes nothing."""

    def __init__(self, profile: Profile, kinematics: Kinematics, driver: Driver) -> None:
        self._profile, self._kinematics, self._driver = profile, kinematics, driver
        self._limits = joint_limits(profile.arm)
        self._running: CubicHermiteSpline | None = None

    def move_arm(self, now: float, command: Trajectory, state: RobotState) -> list[Trajectory]:
        self._check_form(command)
        self._check_rates(command)
        curve = CubicHermiteSpline(
            command.start + command.times, command.positions, command.velocities
        )
        self._check_continuity(now, curve, state)
        path = curve(np.linspace(curve.x[0], curve.x[-1], round(np.ptp(curve.x) / TICK) + 2))
        self._check_range(np.vstack([command.positions, path]))
        self._check_table(path, state.opening)
        self._running = curve
        return self._driver.move_arm(command)

    def move_fingers(self, opening: float, state: RobotState) -> list[Trajectory]:
        widest = self._profile.hand.max_opening
        if not 0 <= opening <= widest:
            raise _unsafe(f"opens the fingers to {opening:g} m, outside 0 to {widest:g} m")
        return self._driver.move_fingers(float(np.clip(state.opening, 0, widest)), opening)

    def _check_form(self, command: Trajectory) -> None:
        shape = (len(command.times), len(self._profile.arm.joints))
        if command.joints != self._profile.arm.joints:
            raise _unsafe("does not name the arm's joints in the profile's order")
        if shape[0] < 2 or command.positions.shape != shape or command.velocities.shape != shape:
            raise _unsafe("lacks two points with a position and a velocity for every joint")
        numbers = (command.start, command.times, command.positions, command.velocities)
        if not all(np.isfinite(values).all() for values in numbers):
            raise _unsafe("holds a value that is not a number")
        if command.times[0] < 0 or (np.diff(command.times) <= 0).any():
            raise _unsafe("has times that do not rise")
        if command.velocities[-1].any() or command.times[-1] > _MAX_DURATION:
            raise _unsafe(f"does not end at rest within {_MAX_DURATION:g} s")

    def _check_rates(self, command: Trajectory) -> None:
        shares = peaks(command.times, command.positions, command.velocities) / self._limits
        for quantity, share in zip(("speed", "acceleration", "jerk"), shares, strict=True):
            if share.max() > 1:
                joint = command.joints[share.argmax()]
                raise _unsafe(f"drives {joint} to {share.max():.0%} of its {quantity} limit")

    def _check_continuity(self, now: float, curve: CubicHermiteSpline, state: RobotState) -> None:
        """Whenever the command arrives, the arm must already be doing what it says."""
        arrivals = now + np.linspace(0, LATENCY, 7)
        path, running = _sample(curve, arrivals), self._running
        if running is not None and np.abs(path - _sample(running, arrivals)).max() <= _SEAM:
            return
        if running is not None and now < running.x[-1]:
            raise _unsafe("is not continuous with the motion under way")
        if np.abs(path - state.arm).max() > AT_REST or np.ptp(path, axis=0).max() > _SEAM:
            raise _unsafe("is not continuous with the arm standing where it is")

    def _check_range(self, path: Array) -> None:
        outside = ((path < self._kinematics.lower) | (path > self._kinematics.upper)).any(axis=0)
        if outside.any():
            joint = self._profile.arm.joints[outside.argmax()]
            raise _unsafe(f"takes {joint} past its position limit")

    def _check_table(self, path: Array, opening: float) -> None:
        arm, fingers = self._profile.arm.joints, self._profile.gripper.joints
        hand = dict.fromkeys(fingers, opening / len(fingers))
        poses = [self._kinematics.link_boxes(hand | dict(zip(arm, q, strict=True))) for q in path]
        upright = np.abs([boxes.rotations[:, 2] for boxes in poses])
        heights = np.array([boxes.centres[:, 2] for boxes in poses])
        bottoms = heights - (upright * poses[0].half_sizes).sum(axis=-1)
        lowest = bottoms[:, [link != self._profile.base_frame for link in poses[0].links]].min(1)
        # An arm that is already too low must be able to hold, and to rise.
        if lowest.min() < min(_TABLE_MARGIN, lowest[0] - 1e-5):
            raise _unsafe("takes the arm into the table")


def _sample(curve: CubicHermiteSpline, times: Array) -> Array:
    return np.asarray(curve(np.clip(times, curve.x[0], curve.x[-1])))


def _unsafe(fault: str) -> TaskError:
    return TaskError(ErrorCode.UNSAFE_COMMAND, f"The safety filter refused a command that {fault}.")
