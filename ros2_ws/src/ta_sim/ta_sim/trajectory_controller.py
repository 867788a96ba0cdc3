"""What ros2_control's joint_trajectory_controller does with a command on its topic.

It is set up with `interpolate_from_desired_state`. Like the real one, it checks neither limits
nor speed, and finishes a trajectory whose sender has gone.
"""

import numpy as np
from scipy.interpolate import CubicHermiteSpline, PPoly
from ta_core.signals import Array, Trajectory

_AT_REST = float(np.finfo(np.float32).eps)
_INSTANT = 1e-6
"""A point due within this many seconds counts as already passed."""


class TrajectoryController:
    def __init__(self, joints: tuple[str, ...], positions: Array) -> None:
        self.joints = joints
        self._end = -np.inf
        self._final = positions.copy()
        self._spline: PPoly | None = None

    def command(self, now: float, trajectory: Trajectory) -> str:
        """Follow `trajectory` from here on, or say why not and go on with the one before."""
        if fault := self._fault(now, trajectory):
            return fault
        order = [trajectory.joints.index(joint) for joint in self.joints]
        times = (trajectory.start or now) + trajectory.times
        positions, velocities = trajectory.positions[:, order], trajectory.velocities[:, order]
        if times[0] > now + _INSTANT:
            position, velocity, _ = self.sample(np.array([now]))
            times = np.concatenate([[now], times])
            positions = np.concatenate([position, positions])
            velocities = np.concatenate([velocity, velocities])
        self._spline = CubicHermiteSpline(times, positions, velocities) if len(times) > 1 else None
        self._end, self._final = times[-1], positions[-1]
        return ""

    def sample(self, times: Array) -> tuple[Array, Array, Array]:
        """The desired positions, velocities and accelerations, each (times, joints)."""
        desired = np.zeros((3, len(times), len(self.joints)))
        desired[0] = self._final
        moving = times < self._end
        if self._spline is not None and moving.any():
            desired[:, moving] = [self._spline(times[moving], order) for order in range(3)]
        return desired[0], desired[1], desired[2]

    def _fault(self, now: float, trajectory: Trajectory) -> str:
        times, shape = trajectory.times, (len(trajectory.times), len(self.joints))
        if sorted(trajectory.joints) != sorted(self.joints):
            return f"its joints are not {', '.join(self.joints)}"
        if not len(times):
            return "it is empty"
        if trajectory.positions.shape != shape or trajectory.velocities.shape != shape:
            return "a point lacks a position or a velocity"
        # The real controller passes NaN on, and the robot's firmware then faults.
        values = (trajectory.start, times, trajectory.positions, trajectory.velocities)
        if not all(np.isfinite(v).all() for v in values):
            return "it holds a number that is not finite"
        if np.abs(trajectory.velocities[-1]).max() > _AT_REST:
            return "its last velocity is not zero"
        if (np.diff((trajectory.start or now) + times) <= 0).any():
            return "its times do not rise"
        if trajectory.start and trajectory.start + times[-1] < now:
            return "it ends in the past"
        return ""
