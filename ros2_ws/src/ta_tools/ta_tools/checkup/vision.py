"""Whether the camera is calibrated, and sees the table where the profile has it."""

import time
from collections.abc import Iterator

import numpy as np
from rclpy.node import Node
from ta_core.calibration import (
    NotCalibrated,
    calibrated,
    calibration_file,
    fov_of,
    load_calibration,
    other_camera,
    with_camera,
)
from ta_core.documents import DocumentError
from ta_core.mount import CameraMount
from ta_core.poses import transform
from ta_core.profile import Profile
from ta_core.signals import Frame, JointState
from ta_perception.image.table import fit_plane, rays
from ta_perception.perception import Perception
from ta_ros.frames.sight import Sight

from ta_tools.calibration.fitting import area_corners
from ta_tools.checkup.findings import Finding, failure, fine, warning

_SILENCE = 2.0
_OFF, _FAR_OFF = 0.004, 0.015
"""Metres between the table that is seen and the profile's, at a corner of the work area."""
_FEWEST_POINTS = 200
_STEP = 4
_CALIBRATE = "Run `./ta calibrate`."


class Eye:
    """Looks as the perception node would, from the moment at which it is made."""

    def __init__(self, node: Node, profile: Profile, source: str, hardware: bool) -> None:
        self._profile, self._posed, self._hardware = profile, not hardware, hardware
        self._findings: list[Finding] = []
        self._seen: tuple[Frame, JointState] | None = None
        self._seen_at, self._patience = -np.inf, _SILENCE + 1 / profile.camera.rate
        self._sight: Sight | None = None
        if hardware:
            self._findings.append(self._calibrate(source))
        try:
            self._sight = Sight(node, self._profile, self._on_frame, hardware)
        except DocumentError as error:
            self._findings.append(failure("camera", str(error), "Mend that field of the profile."))

    @property
    def sees(self) -> bool:
        return time.monotonic() - self._seen_at < self._patience

    def check(self, heard: bool) -> Iterator[Finding]:
        """Unless every topic was `heard`, it goes without saying that there is no frame."""
        yield from self._findings
        if self._sight is None or not heard:
            return
        if self._seen is None or not self.sees:
            remedy = "Mend that in the driver or the profile; docs/profiles.md lists what is read."
            yield failure("frames", self._sight.silence(self._patience), remedy)
            return
        frame, joints = self._seen
        height, width = frame.depth.shape
        known = np.count_nonzero(frame.depth) / frame.depth.size
        yield fine("frames", f"{width}x{height}, aligned, with depth in {known:.0%} of the pixels")
        if not self._posed:
            return
        if self._hardware and (text := other_camera(self._profile, fov_of(frame))):
            yield failure("calibration", text.partition(": ")[0], _CALIBRATE)
            return
        yield check_coverage(self._profile, frame)
        yield (table := check_table(self._profile, frame))
        if table.level != "FAIL":
            yield _check_perception(self._profile, frame, joints)

    def _on_frame(self, frame: Frame, joints: JointState) -> None:
        self._seen, self._seen_at = (frame, joints), time.monotonic()

    def _calibrate(self, source: str) -> Finding:
        profile = self._profile
        try:
            self._profile, self._posed = calibrated(profile, source), True
        except DocumentError as error:
            self._profile = with_camera(profile, pose_from="profile")
            text = str(error).partition(": ")[0] if isinstance(error, NotCalibrated) else str(error)
            return failure("calibration", text, _CALIBRATE)
        if (path := calibration_file(profile, source)) is not None:
            saved = load_calibration(path, profile)
            errors = f"residual {saved.residual_mm:g} mm, uncertainty {saved.uncertainty_mm:g} mm"
            return fine("calibration", f"{path}: {errors}")
        if self._profile.camera.pose_from == "tf":
            return fine("calibration", "the camera's pose comes from tf")
        text = "the camera's pose is the profile's, which nothing has measured"
        return warning("calibration", text, "Run `./ta calibrate`, unless you know it to 2 mm.")


def check_coverage(profile: Profile, frame: Frame) -> Finding:
    """A camera on the arm is judged at home, where the stack takes its looks."""
    camera = profile.camera
    here = frame.pose if camera.pose_from == "tf" else None
    pose = CameraMount(profile).at_home if here is None else here
    corners = area_corners(profile)
    u, v, depth = frame.intrinsics @ transform(np.linalg.inv(pose), corners).T
    height, width = frame.depth.shape
    hidden = corners[~((u >= 0) & (u < width * depth) & (v >= 0) & (v < height * depth))]
    if not len(hidden):
        return fine("view", "the whole work area is in the picture")
    places = ", ".join(f"({x:g}, {y:g})" for x, y, _ in hidden)
    move = "Raise arm.home" if camera.mount else "Move the camera back and calibrate it"
    text = f"the work area is out of the picture at {places}"
    return warning("view", text, f"{move}, or make `workspace` smaller.")


def check_table(profile: Profile, frame: Frame) -> Finding:
    depth = frame.depth[::_STEP, ::_STEP]
    seen = rays(frame.intrinsics, frame.depth.shape)[::_STEP, ::_STEP] * depth[..., None]
    points = transform(profile.camera.pose if frame.pose is None else frame.pose, seen[depth > 0])
    points = points[profile.workspace.inset(points[:, :2]) > 0]
    if len(points) < _FEWEST_POINTS:
        remedy = "Move the arm aside. Check camera.depth_scale and the range, and calibrate again."
        return failure("table", "the depth image shows nothing in the work area", remedy)
    plane = fit_plane(points)
    heights = -plane.height(area_corners(profile)) / max(plane.normal[2], 1e-3)
    tilt, middle = np.degrees(np.arccos(plane.normal[2])), float(heights.mean())
    text = (
        f"it is seen {1000 * middle:+.1f} mm from table.height and tilted by {tilt:.1f} degrees, "
        f"with {1000 * plane.noise:.1f} mm of noise"
    )
    if np.abs(heights).max() <= _OFF:
        return fine("table", text)
    remedy = "If the camera has moved, run `./ta calibrate`. If not, "
    if np.ptp(heights) / 2 > _OFF:
        remedy += "level the table with the robot's base."
    else:
        remedy += f"set table.height to {profile.table.height + middle:.4f}."
    return (failure if np.abs(heights).max() > _FAR_OFF else warning)("table", text, remedy)


def _check_perception(profile: Profile, frame: Frame, joints: JointState) -> Finding:
    perception = Perception(profile)
    scene = perception.update(frame, joints)
    if perception.fault:
        remedy = "`./ta look` shows the picture. Check the light, and the table's shine."
        return failure("perception", perception.fault, remedy)
    if not scene.arm_clear:
        return warning("perception", "the arm hides part of the table", "Move it to arm.home.")
    return fine("perception", f"things on the table: {len(scene.objects)}")
