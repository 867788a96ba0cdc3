"""The path that joint_trajectory_controller lays through the points of a message."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import PPoly
from ta_core.signals import Array
from ta_ros.conversions import to_seconds
from trajectory_msgs.msg import JointTrajectory

_AT_REST = float(np.finfo(np.float32).eps)
_INSTANT = 1e-6


def malformed(message: JointTrajectory, joints: Sequence[str]) -> str:
    """Why the controller would reject it at any time, or "". NaN, limits and speed all pass."""
    points, count = message.points, len(joints)
    if sorted(message.joint_names) != sorted(joints):
        return f"its joints are not {', '.join(joints)}"
    if not points:
        return "it is empty"
    if any(abs(velocity) > _AT_REST for velocity in points[-1].velocities):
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


class Course:
    """Linear, cubic or quintic between two points, by the derivatives that both of them have.

    Times count from the message's arrival.
    """

    def __init__(
        self, message: JointTrajectory, joints: Sequence[str], now: float, state: Array
    ) -> None:
        """`state` is (2, joints): the position and velocity from which it makes for a first point
        that is not yet due. One that is overdue is joined midway, however far off that is.
        """
        points, order = message.points, [message.joint_names.index(joint) for joint in joints]
        stamp, absent = to_seconds(message.header.stamp), [0.0] * len(joints)
        times = np.array([to_seconds(p.time_from_start) for p in points]) + ((stamp or now) - now)
        values = np.array(
            [[p.positions, p.velocities or absent, p.accelerations or absent] for p in points]
        )[..., order]
        given = np.array([bool(p.velocities) * (1 + bool(p.accelerations)) for p in points])
        self.times: Array = times
        """(points,)."""
        self.final: Array = values[-1, 0]
        if times[0] > _INSTANT:
            times = np.concatenate([[0.0], times])
            values = np.concatenate([[[*state, absent]], values])
            given = np.concatenate([given[:1], given])
        self._spline = _spline(times, values, given) if len(times) > 1 else None

    @property
    def end(self) -> float:
        return float(self.times[-1])

    def sample(self, times: Array, derivative: int = 0) -> Array:
        """(times, joints). After its end it holds the last position."""
        samples = np.tile(self.final * (derivative == 0), (len(times), 1))
        moving = times < self.end
        if self._spline is not None and moving.any():
            samples[moving] = self._spline(times[moving], derivative)
        return samples


def _spline(times: Array, values: Array, given: Array) -> PPoly:
    """`values` is (points, 3, joints), and `given` counts each point's derivatives."""
    span = np.diff(times)[:, None]
    (p0, v0, a0), (p1, v1, a1) = values[:-1].swapaxes(0, 1), values[1:].swapaxes(0, 1)
    slope, zero = (p1 - p0) / span, np.zeros_like(p0)
    linear = [zero, zero, zero, zero, slope, p0]
    cubic = [zero, zero, (v0 + v1 - 2 * slope) / span**2, (3 * slope - 2 * v0 - v1) / span, v0, p0]
    quintic = [
        (6 * slope - 3 * (v0 + v1) + (a1 - a0) * span / 2) / span**4,
        (8 * v0 + 7 * v1 - 15 * slope + (3 * a0 / 2 - a1) * span) / span**3,
        (10 * slope - 6 * v0 - 4 * v1 + (a1 - 3 * a0) * span / 2) / span**2,
        a0 / 2,
        v0,
        p0,
    ]
    shared = np.minimum(given[:-1], given[1:])[:, None]
    return PPoly(np.choose(shared, np.array([linear, cubic, quintic])), times)
