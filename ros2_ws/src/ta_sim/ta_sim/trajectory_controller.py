"""What ros2_control's joint_trajectory_controller does with a command on its topic.

It is set up with `interpolate_from_desired_state`. Like the real one, it checks neither limits
nor speed, and finishes a trajectory whose sender has gone.
"""

import numpy as np
from ta_core.signals import Array, Trajectory

from ta_sim.spline import AT_REST, Spline


class TrajectoryController:
    def __init__(self, joints: tuple[str, ...], positions: Array) -> None:
        self.joints = joints
        rest = np.array([positions, np.zeros_like(positions)])
        self._spline = _cubic(0.0, rest, np.zeros(1), rest[:1], rest[1:])

    def command(self, now: float, trajectory: Trajectory) -> str:
        """Follow `trajectory` from here on, or say why not and go on with the one before."""
        if fault := self._fault(now, trajectory):
            return fault
        order = [trajectory.joints.index(joint) for joint in self.joints]
        state = np.concatenate(self.sample(np.array([now]))[:2])
        times = (trajectory.start or now) + trajectory.times
        positions, velocities = trajectory.positions[:, order], trajectory.velocities[:, order]
        self._spline = _cubic(now, state, times, positions, velocities)
        return ""

    def sample(self, times: Array) -> tuple[Array, Array, Array]:
        """The desired positions, velocities and accelerations, each (times, joints)."""
        positions, velocities, accelerations = (self._spline.sample(times, k) for k in range(3))
        return positions, velocities, accelerations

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
        if np.abs(trajectory.velocities[-1]).max() > AT_REST:
            return "its last velocity is not zero"
        if (np.diff((trajectory.start or now) + times) <= 0).any():
            return "its times do not rise"
        if trajectory.start and trajectory.start + times[-1] < now:
            return "it ends in the past"
        return ""


def _cubic(now: float, state: Array, times: Array, positions: Array, velocities: Array) -> Spline:
    values = np.stack([positions, velocities, np.zeros_like(positions)], axis=1)
    return Spline(now, state, times, values, np.ones(len(times), int))
