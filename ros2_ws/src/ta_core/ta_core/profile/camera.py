"""The RGB-D camera. SI units, unless named."""

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy.spatial.transform import Rotation

from ta_core.documents import Section
from ta_core.scene import Vector
from ta_core.signals import Array


class Camera(Section):
    color_topic: str
    depth_topic: str
    info_topic: str
    frame: str
    """The optical frame: z forward, x right, y down."""
    rate: PositiveFloat
    width: PositiveInt
    height: PositiveInt
    fov: PositiveFloat
    """Vertical field of view, in degrees."""
    position: Vector
    rpy: Vector
    """Roll, pitch and yaw of the optical frame in the base frame, as in a URDF but in degrees."""

    @property
    def pose(self) -> Array:
        """(4, 4): the optical frame in the base frame."""
        pose = np.eye(4)
        pose[:3, :3] = Rotation.from_euler("xyz", self.rpy, degrees=True).as_matrix()
        pose[:3, 3] = self.position
        return pose

    @property
    def intrinsics(self) -> Array:
        """(3, 3): the ideal pinhole matrix, with pixel centres at whole numbers."""
        focal = self.height / 2 / np.tan(np.radians(self.fov) / 2)
        cx, cy = (self.width - 1) / 2, (self.height - 1) / 2
        return np.array([[focal, 0, cx], [0, focal, cy], [0, 0, 1]])
