"""A policy that finds a cube's top in the image, and moves the tool from pose to pose."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from ta_core.poses import transform
from ta_core.profile import Profile
from ta_core.scene import COLORS
from ta_low_level.own_policy import Motion, Observation
from ta_low_level.routes import hand_pose

_LIFT = 0.1


class ByEye:
    def __init__(self, profile: Profile, weights: Path | None) -> None:
        self._profile = profile
        self._motions: Iterator[Motion] = iter(())

    def act(self, seen: Observation) -> Motion | None:
        if seen.step == 0:
            self._motions = self._pick_and_place(seen)
        return next(self._motions, None)

    def _pick_and_place(self, seen: Observation) -> Iterator[Motion]:
        wide, half = self._profile.hand.max_opening, seen.item.extents[2] / 2
        start, end = self._top_in_image(seen) - (0, 0, half), np.array(seen.goal.position)
        for (x, y, z), yaw, grip in ((start, seen.item.yaw, 0.0), (end, seen.goal.yaw, wide)):
            yaw = (yaw - np.pi / 4) % (np.pi / 2) + np.pi / 4  # A cube has four sides to take.
            above = hand_pose(x, y, z + _LIFT, yaw - np.pi)
            yield Motion(above)
            yield Motion(hand_pose(x, y, z + 0.001, yaw - np.pi), grip)
            yield Motion(above)

    def _top_in_image(self, seen: Observation) -> np.ndarray:
        frame, wanted = seen.frame, np.array(COLORS[seen.item.color])
        likeness = frame.color @ wanted / (np.linalg.norm(frame.color, axis=-1) + 1)
        v, u = np.nonzero((likeness > 0.97 * np.linalg.norm(wanted)) & (frame.depth > 0))
        rays = np.stack([u, v, np.ones_like(u)], -1) @ np.linalg.inv(frame.intrinsics).T
        camera = self._profile.camera.pose if frame.pose is None else frame.pose
        points = transform(camera, rays * frame.depth[v, u, None])
        return np.asarray(points[points[:, 2] > np.quantile(points[:, 2], 0.9) - 0.004].mean(0))
