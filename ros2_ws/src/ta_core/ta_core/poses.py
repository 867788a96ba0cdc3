"""Rigid transforms as (4, 4) matrices, and as people write them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

from ta_core.signals import Array


def pose_matrix(position: ArrayLike, turn: Rotation) -> Array:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = turn.as_matrix(), position
    return pose


def from_rpy(position: ArrayLike, rpy: ArrayLike) -> Array:
    """Roll, pitch and yaw are as in a URDF, but in degrees."""
    return pose_matrix(position, Rotation.from_euler("xyz", rpy, degrees=True))


def to_rpy(pose: Array) -> Array:
    """The inverse of `from_rpy`, at any pitch."""
    yaw = np.arctan2(pose[1, 0], pose[0, 0])
    rest = Rotation.from_euler("z", -yaw).as_matrix() @ pose[:3, :3]
    roll, pitch = np.arctan2(-rest[1, 2], rest[1, 1]), np.arctan2(-rest[2, 0], rest[0, 0])
    return np.degrees([roll, pitch, yaw])


def transform(pose: NDArray[np.floating], points: NDArray[np.floating]) -> Array:
    """Points (..., 3) of a frame, in the frame in which `pose` is given."""
    return np.asarray(points @ pose[:3, :3].T + pose[:3, 3])
