"""What the joint states tell about an image: where the arm is in it, and what the hand may hold."""

from dataclasses import dataclass

import cv2
import numpy as np
from ta_core.errors import ErrorCode, TaskError
from ta_core.kinematics import Boxes, Kinematics
from ta_core.profile import Profile
from ta_core.signals import Array, JointState

from ta_perception.solids import Floats, Solid, slab_span
from ta_perception.view import Optics

_BLOCK = 8
"""The arm is drawn with one ray for each square of this many pixels."""
_PADDING = 0.015
"""Covers the coarse drawing, and motion between the joint state and the image."""
_CLEAR_MARGIN = 0.02
_CLEAR_HEIGHT = 0.25
"""The space over the work area that must be in plain view: a tower of six fits."""


@dataclass(frozen=True)
class Gripper:
    pose: Array
    """(4, 4): the tool frame."""
    opening: float

    @property
    def yaw(self) -> float:
        return float(np.arctan2(self.pose[1, 1], self.pose[0, 1]))


class Arm:
    """The robot's links as the camera sees them."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._kinematics = Kinematics(profile)

    def gripper(self, joints: JointState) -> Gripper:
        """Raises TaskError if the joint state does not say where the arm is."""
        arm, fingers = self._profile.arm.joints, self._profile.gripper.joints
        for name in (*arm, fingers[0]):
            if not np.isfinite(joints.positions.get(name, np.nan)):
                message = f"The joint state has no position for {name}. Check the arm's driver."
                raise TaskError(ErrorCode.STALE_SENSOR, message)
        first = joints.positions[fingers[0]]
        opening = sum(joints.positions.get(name, first) for name in fingers)
        pose = self._kinematics.forward(np.array([joints.positions[name] for name in arm]))
        return Gripper(pose, opening)

    def draw(self, optics: Optics, joints: JointState, held: Solid | None) -> tuple[Floats, bool]:
        """A depth image of the padded arm and its load, and whether they are out of the way."""
        rays = np.ascontiguousarray(optics.rays[:, _BLOCK // 2 :: _BLOCK, _BLOCK // 2 :: _BLOCK])
        boxes = [self._kinematics.link_boxes(joints.positions)]
        if held:
            half = np.full((1, 3), 0.71 * held.width)
            boxes.append(Boxes(("load",), np.array([held.centre]), np.eye(3)[None], half))
        depth = np.min([_box_depth(optics.origin, rays, some) for some in boxes], axis=0)
        enter, leave = optics.span_over_table(rays, _CLEAR_MARGIN, 0.0, _CLEAR_HEIGHT)
        clear = not np.any((enter < leave) & (depth < leave))
        image = cv2.resize(depth, optics.shape[::-1], interpolation=cv2.INTER_NEAREST)
        return np.asarray(image, np.float32), clear


def _box_depth(origin: Floats, rays: Floats, boxes: Boxes) -> Floats:
    """The depth at which rays (3, rows, columns) first meet a padded box; infinite if never."""
    inverse = boxes.rotations.transpose(0, 2, 1).astype(np.float32)
    starts = inverse @ (origin - boxes.centres[..., None]).astype(np.float32)
    half = (boxes.half_sizes[..., None] + _PADDING).astype(np.float32)
    first, last = slab_span(starts, inverse @ rays.reshape(3, -1), half)
    enter, leave = first.max(axis=1), last.min(axis=1)
    depth = np.where((enter < leave) & (leave > 0), enter, np.inf).min(axis=0)
    return depth.reshape(rays.shape[1:])
