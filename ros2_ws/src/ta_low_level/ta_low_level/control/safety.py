"""The one gate between the low level and the driver. Controllers check none of this."""

import math

import numpy as np
from scipy.interpolate import CubicHermiteSpline
from ta_core.errors import ErrorCode, TaskError
from ta_core.kinematics import Kinematics
from ta_core.profile import Profile
from ta_core.profile.driver import driver_of
from ta_core.signals import Array, Trajectory

from ta_low_level.driver.adapter import RobotState
from ta_low_level.routes.collision import CollisionModel, Grip
from ta_low_level.routes.motion import TICK, peaks, sample
from ta_low_level.routes.pace import pace_of
from ta_low_level.routes.timing import tool_speeds

AT_REST = 0.005
"""How far, in radians and beyond its backlash, a command may begin from an arm at rest."""

_SEAM = 1e-4
"""How far it may stray from a command that is still running."""
_SETTLING = 0.05
"""How much further than at rest the arm may be from the end of a command that has just ended."""
_MAX_DURATION = 3.0
"""A controller finishes a trajectory whose sender has died, so none may be long."""


class SafetyFilter:
    """Raises TaskError for a command that must not be sent."""

    def __init__(self, profile: Profile, kinematics: Kinematics, hardware: bool = False) -> None:
        self._profile, self._kinematics = profile, kinematics
        self._pace = pace = pace_of(profile, hardware)
        self._longest = (pace.horizon + pace.brake + 1) * TICK if pace.brake else _MAX_DURATION
        self._at_rest = AT_REST + driver_of(profile, hardware).backlash
        self._settling = self._at_rest + _SETTLING
        self._collisions = CollisionModel(profile)
        self._running: CubicHermiteSpline | None = None
        self._previous: CubicHermiteSpline | None = None

    def check_arm(
        self,
        now: float,
        command: Trajectory,
        state: RobotState,
        grip: Grip | None = None,
        stalled: bool = False,
    ) -> None:
        """`stalled` says that the arm stands still, whatever it has been sent."""
        self._check_form(now, command)
        self._check_rates(command)
        curve = CubicHermiteSpline(
            command.start + command.times, command.positions, command.velocities
        )
        self._check_continuity(now, curve, state, stalled)
        ahead = max(curve.x[-1] - now, TICK)
        times = now + np.linspace(0, ahead, math.ceil(ahead / TICK) + 1)
        path = sample(curve, times)
        self.check_path(path, state.opening, grip)
        self._check_tool_speed(path, times[1] - times[0])
        self._previous, self._running = self._running, curve

    def check_path(self, path: Array, opening: float, grip: Grip | None) -> None:
        """Where a path (points, joints) leads, whatever its timing."""
        self.check_range(path)
        self._check_clashes(path, opening)
        self._check_keep_out(path, opening, grip)

    def retract(self) -> None:
        """The last command that passed was not sent after all."""
        self._running = self._previous

    def check_fingers(self, opening: float) -> None:
        widest = self._profile.hand.max_opening
        if not 0 <= opening <= widest:
            raise _unsafe(f"opens the fingers to {opening:g} m, outside 0 to {widest:g} m")

    def _check_form(self, now: float, command: Trajectory) -> None:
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
        if command.velocities[-1].any() or command.start + command.times[-1] > now + self._longest:
            raise _unsafe(f"does not end at rest within {self._longest:g} s")

    def _check_rates(self, command: Trajectory) -> None:
        shares = peaks(command.times, command.positions, command.velocities) / self._pace.limits
        for quantity, share in zip(("speed", "acceleration", "jerk"), shares, strict=True):
            if share.max() > 1:
                joint = command.joints[share.argmax()]
                raise _unsafe(f"drives {joint} to {share.max():.0%} of its {quantity} limit")

    def _check_continuity(
        self, now: float, curve: CubicHermiteSpline, state: RobotState, stalled: bool
    ) -> None:
        """Whenever the command arrives, the arm must already be doing what it says."""
        arrivals = now + np.linspace(0, self._pace.latency, 7)
        path, running = sample(curve, arrivals), self._running
        if running is not None:
            left_behind = now >= running.x[-1] and np.abs(path - state.arm).max() > self._settling
            if np.abs(path - sample(running, arrivals)).max() <= _SEAM and not left_behind:
                return
            left = sample(running, np.linspace(now, max(now, running.x[-1]), 7))
            if np.ptp(left, axis=0).max() > _SEAM and not stalled:
                raise _unsafe("is not continuous with the motion under way")
        if np.abs(path - state.arm).max() > self._at_rest or np.ptp(path, axis=0).max() > _SEAM:
            raise _unsafe("is not continuous with the arm standing where it is")

    def check_range(self, path: Array) -> None:
        # An arm that was left just past a limit must be able to hold, and to come back.
        lower = np.minimum(self._kinematics.lower, path[0] - _SEAM)
        upper = np.maximum(self._kinematics.upper, path[0] + _SEAM)
        outside = ((path < lower) | (path > upper)).any(axis=0)
        if outside.any():
            joint = self._profile.arm.joints[outside.argmax()]
            raise _unsafe(f"takes {joint} past its position limit")

    def _check_clashes(self, path: Array, opening: float) -> None:
        if clash := self._collisions.clash(path, opening):
            raise _unsafe(f"takes {clash}")
        # An arm that touches the table already must be able to hold, and to rise.
        if "the table" in self._collisions.clash(path[:1], opening):
            heights = [self._kinematics.forward(point)[2, 3] for point in path]
            if min(heights) < heights[0] - _SEAM:
                raise _unsafe("takes the arm further into the table")

    def _check_tool_speed(self, path: Array, step: float) -> None:
        limit = self._pace.tool_speed
        if limit < math.inf and (speed := tool_speeds(self._kinematics, path, step).max()) > limit:
            raise _unsafe(f"moves the tool at {speed:.2f} m/s, over the limit of {limit:g} m/s")

    def _check_keep_out(self, path: Array, opening: float, grip: Grip | None) -> None:
        for box in self._profile.safety.keep_out:
            sweep = self._collisions.sweep(path, opening, [box.obstacle], grip)
            gaps = np.minimum(sweep.arm, sweep.carried)
            if gaps.min() < min(0.0, gaps[0] - _SEAM):
                raise _unsafe(f"enters the keep-out box {box.name!r}")


def _unsafe(fault: str) -> TaskError:
    return TaskError(ErrorCode.UNSAFE_COMMAND, f"The safety filter refused a command that {fault}.")
