"""Somebody who calibrates the camera: fixes the marker, and guides the arm from pose to pose."""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np
from scipy.spatial.transform import Rotation
from ta_core import marker
from ta_core.kinematics import Kinematics
from ta_core.mount import CameraMount
from ta_core.poses import pose_matrix, transform
from ta_core.profile import Profile
from ta_core.signals import Array, Trajectory

from ta_sim.card import Card

_SWING = 0.9
"""Radians from home, in each joint."""
_TRIES = 20_000
_SLANT = 45.0
"""Degrees by which the card may face away from the camera."""
_NEAREST = 0.21
_LOWEST_TOOL = 0.1
_HELD_OUT = 0.14
"""From the tool to the middle of the card."""
_TOUR_POSES, _TOUR_SPEED, _DWELL = 36, 0.6, 1.8
"""How many; the mean speed of the fastest joint in rad/s; and the seconds of rest in each."""
_PRINT_SCALES = (0.95, 1.0)
"""Printers shrink a page to fit it, unless told not to."""
_CENTRE = np.array([*marker.SIZE, 0]) / 2
_INNER = marker.corners()[[0, marker.SQUARES[0] - 2, 1 - marker.SQUARES[0], -1]]
_OUTLINE = np.array(list(product((0, marker.SIZE[0]), (0, marker.SIZE[1]), [0])))


class Owner:
    def __init__(self, profile: Profile, rng: np.random.Generator) -> None:
        self._profile, self._rng = profile, rng
        self._kinematics, self._mount = Kinematics(profile), CameraMount(profile)
        middle, scale = np.array([*profile.workspace.centre, 0]), rng.uniform(*_PRINT_SCALES)
        if profile.camera.mount:
            self.card = Card(
                None, self._facing((0, 0, -1), middle + np.array([0, 0, 0.003])), scale
            )
        else:
            tool = self._kinematics.forward(np.array(profile.arm.home))
            toward = self._mount.at_home[:3, 3] - middle
            level = toward * (1, 1, 0) + (1e-6, 0, 0)
            held = self._facing(-toward, tool[:3, 3] + _HELD_OUT * level / np.linalg.norm(level))
            self.card = Card(profile.arm.tool, np.linalg.inv(tool) @ held, scale)

    def poses(self) -> Iterator[dict[str, float]]:
        """Joint positions in which the camera has the card in view."""
        arm, kinematics = self._profile.arm, self._kinematics
        low = np.maximum(np.array(arm.home) - _SWING, kinematics.lower + 0.1)
        high = np.minimum(np.array(arm.home) + _SWING, kinematics.upper - 0.1)
        for _ in range(_TRIES):
            angles = self._rng.uniform(low, high)
            pose = dict(zip(arm.joints, angles.tolist(), strict=True))
            if self._shows_card(pose, kinematics.forward(angles)):
                yield pose

    def tour(self, start: dict[str, float]) -> Trajectory:
        """Through poses, always to the nearest that is left, and home. Other joints stay put."""
        joints = self._profile.arm.joints
        left = [np.array(list(pose.values())) for pose in islice(self.poses(), _TOUR_POSES)]
        stops = [np.array([start[joint] for joint in joints])]
        while left:
            stop = left.pop(int(np.argmin(np.abs(np.array(left) - stops[-1]).max(axis=1))))
            way = np.linspace(stops[-1], stop, 10)
            if min(self._kinematics.forward(angles)[2, 3] for angles in way) > 0.8 * _LOWEST_TOOL:
                stops.append(stop)
        path = np.array([*stops, self._profile.arm.home])
        moves = 0.5 + np.abs(np.diff(path, axis=0)).max(axis=1) / _TOUR_SPEED
        times = np.cumsum(np.stack([moves, np.full_like(moves, _DWELL)], axis=1))
        poses = [start | dict(zip(joints, stop, strict=True)) for stop in path[1:]]
        positions = np.array([list(pose.values()) for pose in poses]).repeat(2, axis=0)
        return Trajectory(tuple(start), times, positions, np.zeros_like(positions))

    def _facing(self, away: Array | tuple[float, ...], centre: Array) -> Array:
        """The marker's pose, with its z along `away` and its rows along the image's."""
        across = self._mount.at_home[:3, 0]
        turn, _ = Rotation.align_vectors([away, across], [(0, 0, 1), (1, 0, 0)], (np.inf, 1))
        return pose_matrix(centre - turn.apply(_CENTRE), turn)

    def _shows_card(self, pose: dict[str, float], tool: Array) -> bool:
        card = tool @ self.card.pose if self.card.link else self.card.pose
        if tool[2, 3] < _LOWEST_TOOL or transform(card, _OUTLINE)[:, 2].min() < 0:
            return False
        camera, seen = self._profile.camera, np.linalg.inv(self._mount.pose(pose)) @ card
        centre = transform(seen, _CENTRE)
        u, v, depth = camera.intrinsics @ transform(seen, _INNER).T
        inside = (u > 0) & (u < camera.width * depth) & (v > 0) & (v < camera.height * depth)
        faces = seen[:3, 2] @ centre > np.cos(np.radians(_SLANT)) * np.linalg.norm(centre)
        return bool(faces and inside.all() and depth.min() > _NEAREST)
