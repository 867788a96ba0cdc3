"""Every fact about one robot and its camera, read from a YAML file. SI units, unless named."""

from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Literal, Self, get_args

import numpy as np
from pydantic import PositiveFloat, PositiveInt, field_validator, model_validator
from scipy.spatial.transform import Rotation

from ta_core.clearance import Hand
from ta_core.documents import DocumentError, Section, read_document, validate
from ta_core.scene import Vector
from ta_core.signals import Array
from ta_core.workspace import Viewpoint, Workspace


class Arm(Section):
    joints: tuple[str, ...]
    home: tuple[float, ...]
    """A pose that hides no part of the work area from the camera."""
    tool_frame: str
    """The link at the grasp point: z points out of the hand, and the fingers close along y."""
    max_velocity: tuple[PositiveFloat, ...]
    max_acceleration: tuple[PositiveFloat, ...]
    max_jerk: tuple[PositiveFloat, ...]
    command_topic: str
    joint_state_topic: str
    joint_state_rate: PositiveFloat

    @model_validator(mode="after")
    def _one_value_per_joint(self) -> Self:
        for field in ("home", "max_velocity", "max_acceleration", "max_jerk"):
            if len(getattr(self, field)) != len(self.joints):
                raise ValueError(f"{field} needs one value for each of {len(self.joints)} joints")
        return self


class Gripper(Section):
    joints: tuple[str, ...]
    """One sliding joint a finger; their positions add up to the opening."""
    command_topic: str
    speed: PositiveFloat
    """Of each finger."""
    force: PositiveFloat
    """The most that each finger presses with."""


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


class Profile(Section):
    version: Literal[1]
    name: str
    base_frame: str
    urdf: Path
    """In the file: a path from the profile's folder, or from that of `urdf_distribution`."""
    urdf_distribution: str | None = None
    """The installed Python distribution that ships the URDF, if one does."""
    workspace: Workspace
    hand: Hand
    arm: Arm
    gripper: Gripper
    camera: Camera

    @field_validator("workspace")
    @classmethod
    def _has_area(cls, workspace: Workspace) -> Workspace:
        if min(workspace.half_size) <= 0:
            raise ValueError("x and y must each be [low, high]")
        return workspace


def load_profile(path: Path | str, viewpoint: str = "viewer") -> Profile:
    """Read a profile. Raises DocumentError, naming the file and the field."""
    path = Path(path)
    views: dict[str, Viewpoint] = {view: view for view in get_args(Viewpoint)}
    if viewpoint not in views:
        raise DocumentError(f"viewpoint: {viewpoint!r} is not one of {', '.join(views)}")
    try:
        profile = validate(Profile, read_document(path))
        urdf = _find_urdf(profile, path.parent)
    except DocumentError as error:
        raise DocumentError(f"{path}: {error}") from None
    workspace = replace(profile.workspace, viewpoint=views[viewpoint])
    return profile.model_copy(update={"urdf": urdf, "workspace": workspace})


def _find_urdf(profile: Profile, folder: Path) -> Path:
    if name := profile.urdf_distribution:
        try:
            folder = Path(str(metadata.distribution(name).locate_file("")))
        except metadata.PackageNotFoundError:
            raise DocumentError(f"urdf_distribution: run `pip install {name}`") from None
    urdf = (folder / profile.urdf.expanduser()).resolve()
    if not urdf.is_file():
        raise DocumentError(f"urdf: there is no file {urdf}")
    return urdf
