"""What joint_trajectory_controller makes of a message: a reason to reject it, or a course."""

from collections.abc import Sequence

import numpy as np
from ta_core.signals import Array
from ta_ros.conversions import to_seconds
from trajectory_msgs.msg import JointTrajectory

from ta_sim.spline import AT_REST, Spline


def malformed(message: JointTrajectory, joints: Sequence[str]) -> str:
    """Why the controller would reject it at any time, or "". NaN, limits and speed all pass."""
    points, count = message.points, len(joints)
    if sorted(message.joint_names) != sorted(joints):
        return f"its joints are not {', '.join(joints)}"
    if not points:
        return "it is empty"
    if any(abs(velocity) > AT_REST for velocity in points[-1].velocities):
        return "its last velocity is not zero"
    if (np.diff([to_seconds(point.time_from_start) for point in points]) <= 0).any():
        return "its times do not rise"
    for point in points:
        optional = {len(point.velocities), len(point.accelerations)}
        if len(point.positions) != count or not optional <= {0, count}:
            return f"a point does not have one value for each of {count} joints"
        if point.effort:
            return "it has efforts, which the controller does not command"
    return ""


class Course(Spline):
    """Times count from the message's arrival."""

    def __init__(
        self, message: JointTrajectory, joints: Sequence[str], now: float, state: Array
    ) -> None:
        """`state` is (2, joints): the positions and the velocities at `now`."""
        points, order = message.points, [message.joint_names.index(joint) for joint in joints]
        stamp, absent = to_seconds(message.header.stamp), [0.0] * len(joints)
        times = np.array([to_seconds(p.time_from_start) for p in points]) + ((stamp or now) - now)
        values = np.array(
            [[p.positions, p.velocities or absent, p.accelerations or absent] for p in points]
        )
        given = np.array([bool(p.velocities) * (1 + bool(p.accelerations)) for p in points])
        super().__init__(0.0, state, times, values[..., order], given)
