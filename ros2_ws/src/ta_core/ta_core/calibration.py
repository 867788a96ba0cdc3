"""A camera's measured pose: the file that `./ta calibrate` saves, and the profile that uses it."""

from pathlib import Path
from typing import Literal
from urllib.parse import quote

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from ta_core.documents import (
    DocumentError,
    Section,
    read_document,
    user_folder,
    validate,
    within,
    write_document,
    write_safely,
)
from ta_core.mount import CameraMount
from ta_core.poses import from_rpy, to_rpy, transform
from ta_core.profile import Profile
from ta_core.scene import Vector
from ta_core.signals import Array, Frame

DEPTH_TOLERANCE = 0.05
"""The largest share by which a calibration corrects depth."""
_FARTHEST, _FARTHEST_ON_A_LINK = 5.0, 0.5
_OFF_AXIS = 60.0
"""Degrees. A camera that has the work area farther from its axis does not look at it."""
_SAME_FOV = 0.5
"""Degrees."""


class NotCalibrated(DocumentError):
    """Nothing is saved yet."""


class Calibration(Section):
    version: Literal[1]
    parent_frame: str
    """The base frame, or the link that carries the camera."""
    camera_frame: str
    position: Vector
    rpy: Vector
    """Degrees."""
    fov: float = Field(gt=5, lt=170)
    """The camera's vertical field of view in degrees, by which another camera is told from it."""
    depth_correction: float = Field(1.0, ge=1 - DEPTH_TOLERANCE, le=1 + DEPTH_TOLERANCE)
    """What measured depths are multiplied by."""
    residual_mm: NonNegativeFloat
    """How far the marker's corners were seen from where the fit puts them; root mean square."""
    uncertainty_mm: NonNegativeFloat
    """The standard error of a point on the table, at the worst corner of the work area."""
    views: PositiveInt


def calibration_path(profile: Profile) -> Path:
    return user_folder() / "calibrations" / f"{quote(profile.name, safe='')}.yaml"


def calibration_file(profile: Profile, source: str = "") -> Path | None:
    """The file that `calibrated` reads, if it reads one."""
    source = source or profile.camera.pose_from
    if source in ("tf", "profile"):
        return None
    return calibration_path(profile) if source == "calibration" else Path(source).expanduser()


def save_calibration(calibration: Calibration, path: Path) -> None:
    """What was there is kept beside it as NAME.previous. Raises OSError."""
    if path.is_file():
        write_safely(path.with_name(f"{path.name}.previous"), path.read_bytes())
    comment = "From `./ta calibrate`. Metres and degrees."
    write_document(path, calibration.model_dump(mode="json"), comment)


def load_calibration(path: Path, profile: Profile) -> Calibration:
    """Raises DocumentError, naming the file and the field."""
    with within(path):
        calibration = validate(Calibration, read_document(path))
        check_calibration(calibration, profile)
    return calibration


def check_calibration(calibration: Calibration, profile: Profile) -> None:
    """Raises DocumentError unless it can be that of the profile's camera."""
    camera = profile.camera
    frames = {"parent_frame": camera.mount or profile.base_frame, "camera_frame": camera.frame}
    for field, wanted in frames.items():
        if (found := getattr(calibration, field)) != wanted:
            raise DocumentError(f"{field}: is {found!r}, but the profile has {wanted!r}")
    _check_pose(with_calibration(profile, calibration))


def calibrated(profile: Profile, source: str = "") -> Profile:
    """The profile of a real robot: its camera's pose is the measured one, unless tf gives it.

    `source` overrides `camera.pose_from`, and may also be the path of a calibration.
    Raises NotCalibrated if none is saved, and DocumentError for a pose that cannot be right.
    """
    path, source = calibration_file(profile, source), source or profile.camera.pose_from
    if path is None:
        if source == "profile":
            _check_pose(profile, "camera.")
        return with_camera(profile, pose_from=source)
    if source == "calibration" and not path.exists():
        raise NotCalibrated(
            f"the camera of {profile.name!r} is not calibrated: run `./ta calibrate`"
        )
    return with_calibration(profile, load_calibration(path, profile))


def fov_of(frame: Frame) -> float:
    """Vertical, in degrees."""
    return float(2 * np.degrees(np.arctan(len(frame.depth) / 2 / frame.intrinsics[1, 1])))


def other_camera(profile: Profile, fov: float) -> str:
    """Why a camera with that field of view is not the `calibrated` profile's; empty if it is."""
    camera = profile.camera
    if camera.pose_from != "calibration" or abs(fov - camera.fov) <= _SAME_FOV:
        return ""
    return (
        f"the calibration's fov is {camera.fov:.1f} degrees, but this camera's is {fov:.1f}: "
        "run `./ta calibrate` again"
    )


def to_parent(profile: Profile) -> Array:
    """(4, 4): the frame of the profile's camera pose in that of a calibration.

    A calibration is kept in the base frame, so that it outlives a change to `table`.
    """
    return np.eye(4) if profile.camera.mount else profile.table.pose


def with_calibration(profile: Profile, calibration: Calibration) -> Profile:
    pose = np.linalg.inv(to_parent(profile)) @ from_rpy(calibration.position, calibration.rpy)
    return with_camera(
        profile,
        pose_from="calibration",
        position=tuple(pose[:3, 3].tolist()),
        rpy=tuple(to_rpy(pose).tolist()),
        fov=calibration.fov,
        depth_scale=profile.camera.depth_scale * calibration.depth_correction,
    )


def with_camera(profile: Profile, **fields: object) -> Profile:
    """A copy with those fields of its camera changed, unchecked."""
    return profile.model_copy(update={"camera": profile.camera.model_copy(update=fields)})


def _check_pose(profile: Profile, section: str = "") -> None:
    camera = profile.camera
    length = np.linalg.norm(camera.position)
    if length > (_FARTHEST_ON_A_LINK if camera.mount else _FARTHEST):
        raise DocumentError(f"{section}position: is {length:.4g} m long: give it in metres")
    pose = CameraMount(profile).at_home
    if pose[2, 3] <= 0:
        raise DocumentError(f"{section}position: puts the camera under the table")
    x, y, z = transform(np.linalg.inv(pose), np.array([*profile.workspace.centre, 0]))
    if np.degrees(np.arctan2(np.hypot(x, y), z)) > _OFF_AXIS:
        raise DocumentError(
            f"{section}rpy: turns the camera away from the work area"
            f"{' with the arm at home' if camera.mount else ''}: "
            "give degrees, for the optical frame (z forward, y down)"
        )
