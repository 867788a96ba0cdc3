"""Translates between the low level, which knows an arm and an opening, and a robot's joints."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import CubicHermiteSpline
from ta_core.errors import ErrorCode, TaskError
from ta_core.fingers import Fingers
from ta_core.profile import Profile
from ta_core.profile.driver import driver_of
from ta_core.signals import Array, JointState, Trajectory

from ta_low_level.routes.motion import TICK, sample

_GRIPPER_RAMP = 0.02
"""Seconds in which the fingers reach their speed."""
_JAW_SETTLING, _JAW_STRAYED = 1.0, 0.1
"""Seconds after its last move, and radians from where that ended."""
_FRANKA_INSET = 0.001
"""Its hand refuses a width beyond the one found by homing, which falls a little short."""
_FRANKA_NEAR = 0.002
"""Fingers that stand no more than this too wide are left there."""
_FRANKA_WINDOW = 0.0045
"""It lets go of an object whose width is over 5 mm from the one that it was told."""


@dataclass(frozen=True)
class RobotState:
    stamp: float
    arm: Array
    """(joints,), in the profile's order."""
    opening: float
    """The gap between the fingers."""


class Adapter:
    """Commands come out as trajectories. For a gripper that is an action, each is one goal."""

    def __init__(self, profile: Profile, fingers: Fingers, hardware: bool) -> None:
        self.driver = driver_of(profile, hardware)
        self.topics = " and ".join(self.driver.joint_state_topics)
        self.grasp_window = _FRANKA_WINDOW if self.driver.gripper == "franka" else math.inf
        """How far an object's width may be from what is expected, for the gripper to hold it."""
        self._arm, self._gripper = profile.arm, profile.gripper
        self._fingers, self._widest = fingers, profile.hand.max_opening
        self._jaw: CubicHermiteSpline | None = None
        """What a jaw in the arm's controller is to do. Every command to the arm must repeat it."""

    def read(self, joints: JointState) -> RobotState:
        """Raises TaskError if the joint state cannot be trusted."""
        for name in (*self._arm.joints, *self._gripper.joints):
            if not math.isfinite(joints.positions.get(name, math.nan)):
                fault = "is not a number" if name in joints.positions else "is missing"
                raise TaskError(
                    ErrorCode.STALE_SENSOR,
                    f"The position of {name} on {self.topics} {fault}. Check the robot's driver.",
                )
        arm = np.array([joints.positions[name] for name in self._arm.joints])
        return RobotState(joints.stamp, arm, self._fingers.opening(joints.positions))

    def move_arm(self, command: Trajectory, opening: float, holding: bool) -> Trajectory:
        """`opening` is the measured one. An idle, empty jaw that is found elsewhere stays there."""
        if self.driver.gripper != "arm_joint":
            return command
        if self._jaw is None or (not holding and self._has_strayed(command.start, opening)):
            self._jaw = self._jaw_curve(command.start, opening, opening)
        last, jaw_ends = command.times[-1], self._jaw.x[-1] - command.start
        times = np.append(command.times, np.arange(last + TICK, jaw_ends + TICK, TICK))
        held = np.minimum(np.arange(len(times)), len(command.times) - 1)
        jaw = [sample(self._jaw, command.start + times, order) for order in (0, 1)]
        jaw[1][-1] = 0.0
        return replace(
            command,
            joints=(*command.joints, *self._gripper.joints),
            times=times,
            positions=np.hstack([command.positions[held], jaw[0]]),
            velocities=np.hstack([command.velocities[held], jaw[1]]),
        )

    def stops(self, present: float, goal: float) -> list[float]:
        """The openings to command in turn, to bring the empty fingers to `goal`."""
        if self.driver.gripper != "franka":
            return [goal]
        goal = min(goal, self._widest - _FRANKA_INSET)
        if goal >= present:
            return [goal]
        # To Franka's driver any narrowing is a grasp, which closes until it meets something.
        return [] if present - goal < _FRANKA_NEAR else [0.0, goal] if goal else [0.0]

    def grasp_opening(self, present: float, width: float, least: float) -> float:
        """The opening to command, to hold something about `width` and at least `least` wide."""
        if self.driver.gripper == "franka":
            return max(min(width, present - _FRANKA_INSET), 0.0)
        return max(least - (self.driver.squeeze or math.inf), 0.0)

    def move_fingers(self, start: float, openings: list[float]) -> list[Trajectory]:
        """Through `openings`, of which the first is the present one. A jaw waits for `move_arm`."""
        joints = self._gripper.joints
        if self.driver.gripper_is_action:
            goals = [self._fingers.command(opening)[None] for opening in openings[1:]]
            return [Trajectory(joints, np.zeros(1), goal, 0 * goal) for goal in goals]
        if self.driver.gripper == "arm_joint":
            self._jaw = self._jaw_curve(start, *openings)
            return []
        return [self._ramp(*openings)]

    def _ramp(self, present: float, goal: float) -> Trajectory:
        first, last = self._fingers.command(present), self._fingers.command(goal)
        travel = max(self.travel_time([present, goal]), 2 * _GRIPPER_RAMP)
        speed = (last - first) / travel
        ramp = speed * _GRIPPER_RAMP / 2
        times = np.array([_GRIPPER_RAMP, travel, travel + _GRIPPER_RAMP])
        positions = np.array([first + ramp, last - ramp, last])
        return Trajectory(self._gripper.joints, times, positions, np.outer([1, 1, 0], speed))

    def travel_time(self, openings: list[float]) -> float:
        return float(np.abs(np.diff(openings)).sum() / self._fingers.speed)

    def _has_strayed(self, now: float, opening: float) -> bool:
        if self._jaw is None or now < self._jaw.x[-1] + _JAW_SETTLING:
            return False
        error = np.abs(self._jaw(self._jaw.x[-1]) - self._fingers.command(opening)).max()
        return bool(error > _JAW_STRAYED)

    def _jaw_curve(self, start: float, present: float, goal: float) -> CubicHermiteSpline:
        ramp, first = self._ramp(present, goal), self._fingers.command(present)
        return CubicHermiteSpline(
            start + np.append(0, ramp.times),
            np.vstack([first, ramp.positions]),
            np.vstack([0 * first, ramp.velocities]),
        )
