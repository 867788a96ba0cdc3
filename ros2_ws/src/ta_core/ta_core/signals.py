"""What travels between the robot and the components, as plain data. Times are in seconds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Frame:
    """One aligned RGB-D image."""

    stamp: float
    color: NDArray[np.uint8]
    """(height, width, 3), RGB."""
    depth: NDArray[np.float32]
    """(height, width), metres along the optical axis; 0 where unknown."""
    intrinsics: Array
    """(3, 3) pinhole matrix."""
    pose: Array | None = None
    """(4, 4): the optical frame in the work frame at `stamp`. None stands for the profile's."""


@dataclass(frozen=True)
class JointState:
    """Measured joint positions by name, in radians or metres."""

    stamp: float
    positions: dict[str, float]


@dataclass(frozen=True)
class Trajectory:
    """A command for one trajectory controller. It replaces the one before it."""

    joints: tuple[str, ...]
    times: Array
    """(points,), rising, counted from `start`."""
    positions: Array
    """(points, joints)."""
    velocities: Array
    """(points, joints); the last row is zero."""
    start: float = 0.0
    """When it begins; zero means on arrival."""
