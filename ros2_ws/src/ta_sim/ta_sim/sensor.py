"""The simulated RGB-D camera, fixed or on a link."""

from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import mujoco
import numpy as np
from numpy.typing import NDArray
from ta_core.documents import DocumentError
from ta_core.lens import Depth, Lens
from ta_core.poses import from_rpy
from ta_core.profile import Profile
from ta_core.signals import Array, Frame

from ta_sim.card import Card
from ta_sim.conditions import PLAIN, Conditions
from ta_sim.noise import add_noise, worsen
from ta_sim.rendering import Renderer

_NAME = "sensor"
_OFF_CENTRE = (0.006, -0.008)
"""Where a distorting lens has its axis, in image heights from the middle."""
_DEPTH_FOCAL = 0.8
"""Of a depth camera of its own, over the colour camera's: it sees more, as a RealSense's does."""
_DEPTH_POSE = from_rpy((0.015, 0, 0), (0, 0, 0))
"""Of such a camera, if the profile leaves it to tf."""


def add_sensor(spec: mujoco.MjSpec, profile: Profile) -> None:
    mount = profile.camera.mount
    if mount and spec.body(mount) is None:
        raise DocumentError(f"camera.mount: the robot has no link {mount!r}")
    spec.worldbody.add_camera(name=_NAME)
    spec.visual.quality.offsamples = 0  # Smoothed edges would invent depths between surfaces.
    spec.visual.quality.shadowsize = 0
    spec.visual.quality.numslices, spec.visual.quality.numstacks = 32, 16


@dataclass(frozen=True)
class Shot:
    """What a camera's driver sends, before anything is undistorted or aligned."""

    color: NDArray[np.uint8]
    lens: Lens
    depth: Depth
    depth_lens: Lens


class Sensor:
    """Takes the images of one model. Raises GraphicsError if this machine cannot render."""

    def __init__(
        self,
        profile: Profile,
        model: mujoco.MjModel,
        rng: np.random.Generator,
        conditions: Conditions = PLAIN,
    ) -> None:
        self.card: Card | None = None
        """The calibration marker, while somebody shows it."""
        self._camera, self._model, self._rng = profile.camera, model, rng
        self._conditions = conditions
        width, height = profile.camera.width, profile.camera.height
        self._pinhole = Lens.pinhole(profile.camera.intrinsics, width, height)
        self._renderer = Renderer(model, width, height)

    def frame(self, data: mujoco.MjData, stamp: float) -> Frame:
        """Aligned and undistorted, as it would reach perception."""
        pose = self._pose(data)
        color, depth = self._spoil(*self._render(data, pose, self._pinhole))
        return Frame(
            stamp, color, depth, self._pinhole.matrix, pose if self._camera.mount else None
        )

    def shot(self, data: mujoco.MjData, distortion: tuple[float, ...] = ()) -> Shot:
        """Through a lens with `distortion`, and with depth unaligned if the profile says so."""
        pose, lens = self._pose(data), self._pinhole
        if any(distortion):
            cx, cy = (lens.cx, lens.cy) + lens.height * np.array(_OFF_CENTRE)
            lens = replace(lens, cx=float(cx), cy=float(cy), distortion=distortion)
            wide, where = _undistorted(self._pinhole, lens)
            color, depth = self._render(data, pose, wide)
            color = np.asarray(cv2.remap(color, *where, cv2.INTER_LINEAR), np.uint8)
            depth = np.asarray(cv2.remap(depth, *where, cv2.INTER_NEAREST), np.float32)
        else:
            color, depth = self._render(data, pose, lens)
        depth_lens = lens
        if self._camera.depth_info_topic:
            offset = _DEPTH_POSE if self._camera.depth_pose is None else self._camera.depth_pose
            depth_lens = _zoomed(self._pinhole, _DEPTH_FOCAL)
            _, depth = self._render(data, pose @ offset, depth_lens)
        color, depth = self._spoil(color, depth)
        return Shot(color, lens, depth, depth_lens)

    def close(self) -> None:
        self._renderer.close()

    def _spoil(self, color: NDArray[np.uint8], depth: Depth) -> tuple[NDArray[np.uint8], Depth]:
        color, depth = add_noise(self._rng, color, depth)
        return color, worsen(self._rng, depth, self._conditions)

    def _pose(self, data: mujoco.MjData) -> Array:
        mujoco.mj_kinematics(self._model, data)
        return _link_pose(data, self._camera.mount) @ self._camera.pose

    def _render(
        self, data: mujoco.MjData, pose: Array, lens: Lens
    ) -> tuple[NDArray[np.uint8], Depth]:
        """`lens` is a centred pinhole of the profile's size."""
        camera, k = mujoco.MjvCamera(), self._model.cam(_NAME).id
        camera.type, camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, k
        self._model.cam_fovy[k] = 2 * np.degrees(np.arctan(lens.height / 2 / lens.fy))
        # A MuJoCo camera looks along -z with y up.
        data.cam_xpos[k], data.cam_xmat[k] = pose[:3, 3], (pose[:3, :3] * (1, -1, -1)).ravel()
        color, depth = self._renderer.render(data, camera)
        if card := self.card:
            seen_at = np.linalg.inv(pose) @ _link_pose(data, card.link) @ card.pose
            card.draw(color, depth, lens, seen_at)
        return color, depth


def _link_pose(data: mujoco.MjData, link: str | None) -> Array:
    pose = np.eye(4)
    if link:
        pose[:3, :3], pose[:3, 3] = data.body(link).xmat.reshape(3, 3), data.body(link).xpos
    return pose


def _zoomed(lens: Lens, factor: float) -> Lens:
    return replace(lens, fx=lens.fx * factor, fy=lens.fy * factor)


@lru_cache(2)
def _undistorted(pinhole: Lens, lens: Lens) -> tuple[Lens, tuple[NDArray, NDArray]]:
    """A pinhole that sees all that `lens` does, and where each pixel of `lens` lies in it."""
    x, y, _ = lens.rays()
    focal = float(min(pinhole.cx / np.abs(x).max(), pinhole.cy / np.abs(y).max()))
    wide = _zoomed(pinhole, focal / pinhole.fy)
    return wide, (x * wide.fx + wide.cx, y * wide.fy + wide.cy)
