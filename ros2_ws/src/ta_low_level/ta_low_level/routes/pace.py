"""How fast the arm may go, and how far ahead it is commanded. Together they decide its stops."""

import math
from dataclasses import dataclass

import numpy as np
from ta_core.documents import DocumentError
from ta_core.profile import Profile
from ta_core.profile.driver import driver_of
from ta_core.signals import Array

from ta_low_level.routes.motion import TICK, joint_limits

TRAIL = 0.06
"""Radians by which a real arm that follows may seem to trail. That caps the joints' speed."""

_SPARE = 3
"""Points beyond the latency: one for the control period, and two for a step that comes late."""
_QUICKEST_BRAKE = 3
_SIMULATED_HORIZON, _SIMULATED_REFILL = 11, 7


@dataclass(frozen=True)
class Pace:
    limits: Array
    """(3, joints): the greatest speed, acceleration and jerk."""
    latency: float
    """The longest that a command may take to reach the controller, in seconds."""
    horizon: int
    """How many points ahead a command begins to brake."""
    refill: int
    """The next command goes out when this few are left."""
    phase: float = 0.0
    """Where between two points the steps fall. At a half, their jitter skips or repeats none."""
    brake: int | None = None
    """Within how many points every motion must be able to stop. None sets no bound."""
    tool_speed: float = math.inf


def pace_of(profile: Profile, hardware: bool) -> Pace:
    """On hardware, `safety.stop_time` is shared out: what the link and the servos leave, brakes."""
    driver, safety = driver_of(profile, hardware), profile.safety
    limits = joint_limits(profile.arm)
    if not hardware:
        return Pace(limits, driver.latency, _SIMULATED_HORIZON, _SIMULATED_REFILL)
    horizon = math.ceil(driver.latency / TICK) + _SPARE
    # One more point is for noticing that the planner has died.
    spent = (horizon + 1) * TICK + 2 * driver.servo_lag
    brake = math.floor((safety.stop_time - spent) / TICK + 1e-6)
    if brake < _QUICKEST_BRAKE:
        raise DocumentError(
            f"safety.stop_time: must be at least {spent + _QUICKEST_BRAKE * TICK:.2f} s "
            "with this driver.latency and driver.servo_lag"
        )
    limits[0] = np.minimum(limits[0], TRAIL / (driver.servo_lag + driver.latency + TICK))
    return Pace(limits, driver.latency, horizon, horizon - 1, 0.5, brake, safety.max_tool_speed)
