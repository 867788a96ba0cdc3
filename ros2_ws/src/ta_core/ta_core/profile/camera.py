"""The RGB-D camera. SI units, unless named."""

from typing import Literal, Self

import numpy as np
from pydantic import (
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ta_core.documents import Section
from ta_core.poses import from_rpy
from ta_core.profile.driver import Name
from ta_core.scene import Vector
from ta_core.signals import Array

PoseSource = Literal["calibration", "tf", "profile"]

_FARTHEST = {"position": 5.0, "depth_position": 0.2}
"""Metres. A longer vector is surely in another unit."""


class Simulated(Section):
    """How the simulator's hardware mode sends its images. A real camera's messages say so."""

    color_encoding: Literal["rgb8", "bgr8", "bgra8", "yuv422", "yuv422_yuy2"] = "rgb8"
    depth_encoding: Literal["16UC1", "32FC1"] = "16UC1"
    row_padding: int = Field(default=0, ge=0, le=256)
    """Bytes."""
    distortion: tuple[float, float, float, float, float] = (0.0, 0.0, 0.0, 0.0, 0.0)
    """k1, k2, p1, p2 and k3 of the colour lens."""
    reliable: bool = True


class Camera(Section):
    color_topic: Name
    """One that ends in `/compressed` or `/compressedDepth` carries compressed images."""
    depth_topic: Name
    info_topic: Name
    depth_info_topic: Name | None = None
    """Only for depth that the driver does not align to colour."""
    depth_position: Vector | None = None
    """Of such depth's optical frame, in that of colour. Left out, it comes from tf."""
    depth_rpy: Vector = (0.0, 0.0, 0.0)
    depth_scale: PositiveFloat = 1.0
    """Multiplies every depth. Whole numbers are first read as millimetres, floats as metres."""
    frame: str
    """The optical frame: z forward, x right, y down."""
    rate: PositiveFloat
    """How many frames a second are used. The driver may send more."""
    latency: float = Field(0.06, ge=0, le=1)
    """From exposure to arrival. Stamps that are far from that are taken to be another clock's."""
    width: PositiveInt
    height: PositiveInt
    """Taller images are scaled down to it."""
    fov: float = Field(gt=5, lt=170)
    """Vertical field of view, in degrees."""
    mount: str | None = None
    """The link that carries the camera. Left out, it is fixed in the work frame."""
    position: Vector
    rpy: Vector
    """Roll, pitch and yaw of the optical frame in its mount, as in a URDF but in degrees."""
    pose_from: PoseSource = "calibration"
    """Where a real camera's pose comes from. The simulator's is `position` and `rpy`."""
    simulated: Simulated = Simulated()

    @field_validator("position", "depth_position")
    @classmethod
    def _in_metres(cls, vector: Vector | None, info: ValidationInfo) -> Vector | None:
        if vector and (length := np.linalg.norm(vector)) > _FARTHEST[str(info.field_name)]:
            raise ValueError(f"is {length:.4g} m long: give it in metres")
        return vector

    @model_validator(mode="after")
    def _offset_only_if_unaligned(self) -> Self:
        if self.depth_position and not self.depth_info_topic:
            raise ValueError("depth_position is for unaligned depth, and needs depth_info_topic")
        if any(self.depth_rpy) and not self.depth_position:
            raise ValueError("depth_rpy needs depth_position")
        return self

    @property
    def topics(self) -> tuple[str, ...]:
        """Colour, depth, camera_info and, if there is one, the depth's own camera_info."""
        topics = (self.color_topic, self.depth_topic, self.info_topic)
        return (*topics, self.depth_info_topic) if self.depth_info_topic else topics

    @property
    def pose(self) -> Array:
        """(4, 4): the optical frame in its mount, which for a fixed camera is the work frame."""
        return from_rpy(self.position, self.rpy)

    @property
    def depth_pose(self) -> Array | None:
        """(4, 4): the depth's optical frame in that of colour, if the profile gives it."""
        return from_rpy(self.depth_position, self.depth_rpy) if self.depth_position else None

    @property
    def intrinsics(self) -> Array:
        """(3, 3): the ideal pinhole matrix, with pixel centres at whole numbers."""
        focal = self.height / 2 / np.tan(np.radians(self.fov) / 2)
        cx, cy = (self.width - 1) / 2, (self.height - 1) / 2
        return np.array([[focal, 0, cx], [0, focal, cy], [0, 0, 1]])
