"""What the joint states tell about an image: where the arm is in it, and what the hand may hold."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from ta_core.errors import ErrorCode, TaskError
from ta_core.kinematics import Boxes, Kinematics
from ta_core.profile import Profile
from ta_core.signals import Array, JointState

from ta_perception.image.optics import Optics
from ta_perception.solids.solid import Floats, Solid, slab_span

_BLOCK = 0.04
"""The arm is drawn with rays this far apart, as a share of half the work area's longer side."""
_PADDING = 0.015
"""Covers the coarse drawing, and motion between the joint state and the image."""
_CLEAR_MARGIN = 0.02
_CLEAR_HEIGHT = 6.25
"""The space over the work area that must be in plain view, in cubes."""
_STILL = 0.0005
_AT_HOME = 0.02
"""Radians."""


@dataclass(frozen=True)
class Gripper:
    pose: Array
    """(4, 4): the tool frame, moved to the middle between the fingers."""
    opening: float

    @property
    def yaw(self) -> float:
        return float(np.arctan2(self.pose[1, 1], self.pose[0, 1]))


class Arm:
    """The robot's links as the camera sees them."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._kinematics = Kinematics(profile)
        self._drawn: tuple[Optics, Array, tuple[Floats, bool]] | None = None

    def gripper(self, joints: JointState) -> Gripper:
        """Raises TaskError if the joint state does not say where the arm is."""
        arm, fingers = self._profile.arm.joints, self._kinematics.fingers
        opening = fingers.opening(joints.positions)
        for name in (*arm, *(fingers.joints if np.isnan(opening) else ())):
            if not np.isfinite(joints.positions.get(name, np.nan)):
                message = f"The joint state has no position for {name}. Check the arm's driver."
                raise TaskError(ErrorCode.STALE_SENSOR, message)
        pose = self._kinematics.forward(np.array([joints.positions[name] for name in arm]))
        return Gripper(pose @ fingers.middle(opening), opening)

    def is_home(self, joints: JointState) -> bool:
        arm = self._profile.arm
        offsets = np.subtract([joints.positions[name] for name in arm.joints], arm.home)
        return bool(np.abs(offsets).max() < _AT_HOME)

    def boxes(self, joints: JointState, held: Solid | None) -> Boxes:
        """Around its links and its load."""
        links = self._kinematics.link_boxes(joints.positions)
        if held is None:
            return links
        half = np.array(held.extents) / 2 + 0.005 if held.body else np.full(3, 0.71 * held.width)
        axes = Rotation.from_rotvec([0, 0, held.yaw]).as_matrix()
        return Boxes(
            (*links.links, "load"),
            np.vstack([links.centres, held.centre]),
            np.vstack([links.rotations, axes[None]]),
            np.vstack([links.half_sizes, half]),
        )

    def draw(self, optics: Optics, boxes: Boxes) -> tuple[Floats, bool]:
        """A depth image of the padded boxes, and whether they are out of the way."""
        state = np.r_[boxes.centres.ravel(), 0.1 * boxes.rotations.ravel()]
        if self._drawn:
            old_optics, old_state, drawing = self._drawn
            comparable = optics is old_optics and len(state) == len(old_state)
            if comparable and np.abs(state - old_state).max() < _STILL:
                return drawing
        self._drawn = optics, state, _draw(optics, boxes)
        return self._drawn[2]


def _draw(optics: Optics, boxes: Boxes) -> tuple[Floats, bool]:
    block = max(round(_BLOCK * optics.workspace.half_size.max() / optics.pitch), 1)
    rays = np.ascontiguousarray(optics.rays[:, block // 2 :: block, block // 2 :: block])
    depth = _box_depth(optics.origin, rays, boxes)
    enter, leave = optics.span_over_table(rays, _CLEAR_MARGIN, 0.0, _CLEAR_HEIGHT * optics.usual)
    clear = not np.any((enter < leave) & (depth < leave))
    image = cv2.resize(depth, optics.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return np.asarray(image, np.float32), clear


def _box_depth(origin: Floats, rays: Floats, boxes: Boxes) -> Floats:
    """The depth at which rays (3, rows, columns) first meet a padded box; infinite if never.

    A box around the camera itself, as on a wrist, hides nothing.
    """
    inverse = boxes.rotations.transpose(0, 2, 1).astype(np.float32)
    starts = inverse @ (origin - boxes.centres[..., None]).astype(np.float32)
    half = (boxes.half_sizes[..., None] + _PADDING).astype(np.float32)
    first, last = slab_span(starts, inverse @ rays.reshape(3, -1), half)
    enter, leave = first.max(axis=1), last.min(axis=1)
    depth = np.where((enter < leave) & (enter > 0), enter, np.inf).min(axis=0)
    return depth.reshape(rays.shape[1:])
