"""What the low level needs of a robot, and the adapter for JointTrajectory topics."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from ta_core.errors import ErrorCode, TaskError
from ta_core.profile import Profile
from ta_core.signals import Array, JointState, Trajectory

_GRIPPER_RAMP = 0.02
"""Seconds in which the fingers reach their speed."""


@dataclass(frozen=True)
class RobotState:
    stamp: float
    arm: Array
    """(joints,), in the profile's order."""
    opening: float
    """The gap between the fingers."""


class Driver(Protocol):
    """Translates between the low level and one kind of robot interface."""

    def read(self, joints: JointState) -> RobotState:
        """Raises TaskError if the joint state cannot be trusted."""

    def move_arm(self, trajectory: Trajectory) -> list[Trajectory]:
        """The messages that make the arm follow `trajectory`."""

    def move_fingers(self, present: float, goal: float) -> list[Trajectory]:
        """The messages that take the opening to `goal`, or press on whatever is in the way."""


class TrajectoryTopics:
    """An arm and a gripper that each have a joint_trajectory_controller."""

    def __init__(self, profile: Profile) -> None:
        self._arm, self._gripper = profile.arm, profile.gripper

    def read(self, joints: JointState) -> RobotState:
        for name in (*self._arm.joints, *self._gripper.joints):
            if not math.isfinite(joints.positions.get(name, math.nan)):
                fault = "is not a number" if name in joints.positions else "is missing"
                raise TaskError(
                    ErrorCode.STALE_SENSOR,
                    f"The position of {name} on {self._arm.joint_state_topic} {fault}. "
                    "Check the robot's driver.",
                )
        arm = np.array([joints.positions[name] for name in self._arm.joints])
        opening = sum(joints.positions[name] for name in self._gripper.joints)
        return RobotState(joints.stamp, arm, opening)

    def move_arm(self, trajectory: Trajectory) -> list[Trajectory]:
        return [trajectory]

    def move_fingers(self, present: float, goal: float) -> list[Trajectory]:
        fingers = np.ones(len(self._gripper.joints))
        first, last = present / len(fingers), goal / len(fingers)
        travel = max(abs(last - first) / self._gripper.speed, 2 * _GRIPPER_RAMP)
        speed = (last - first) / travel
        ramp = speed * _GRIPPER_RAMP / 2
        times = np.array([_GRIPPER_RAMP, travel, travel + _GRIPPER_RAMP])
        positions = np.outer([first + ramp, last - ramp, last], fingers)
        velocities = np.outer([speed, speed, 0.0], fingers)
        return [Trajectory(self._gripper.joints, times, positions, velocities)]
