"""One frame, prepared for looking at the table."""

from functools import cache, cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from ta_core.errors import ErrorCode, TaskError
from ta_core.signals import Frame

from ta_perception.image.colors import WHITE_LIGHT, Lighting, classify
from ta_perception.image.optics import Mask, Optics, Pixels
from ta_perception.solids.solid import Floats

_CLIFF = 4.5
"""A step in depth of this many pixel widths is an outline, and not a slope."""
_BEHIND = 0.006
_FARTHEST = 65.0


class View:
    """Its attributes are images, with one pixel for every `step` of the frame's each way."""

    def __init__(
        self,
        optics: Optics,
        frame: Frame,
        step: int,
        arm_depth: Floats,
        lighting: Lighting = WHITE_LIGHT,
    ) -> None:
        """`arm_depth` is the depth from which on a pixel may show the arm."""
        self.optics, self.frame, self.step, self.lighting = optics, frame, step, lighting
        self.rgb = _thinned(frame.color, step)
        cliff = max(_CLIFF * optics.pitch, _BEHIND * optics.slack)
        self.depth = _without_flying_pixels(measured(frame.depth[::step, ::step]), cliff)
        self.smooth: Floats = np.asarray(cv2.medianBlur(self.depth, 3), np.float32)
        """Depth without specks and pinholes, but with rounded corners."""
        self.color = classify(self.rgb, lighting)
        self.missing: Mask = self.smooth == 0
        self.arm: Mask = (arm_depth < self.smooth) | (self.missing & (arm_depth < optics.table))
        near, far = optics.watched
        self.raised: Mask = (self.smooth > near) & (self.smooth < far) & ~self.arm
        # Colour goes on where depth cannot tell: at an object's foot and in the gaps around it.
        self.foreground: Mask = self.raised | (~self.backdrop & grow(self.raised, 4) & ~self.arm)

    @cached_property
    def backdrop(self) -> Mask:
        """Where the colour is one that the table has too."""
        table = np.zeros(256, np.uint8)
        table[list(self.lighting.table_colors)] = 1
        return cv2.LUT(self.color, table).view(bool)

    def disregard(self, mask: Mask) -> None:
        """Treat some pixels like those of the arm."""
        self.arm |= mask
        self.raised &= ~mask
        self.foreground &= ~mask

    def points(self, pixels: Pixels, smooth: bool = False) -> Floats:
        """(3, n) in the base frame. A pixel without depth gives the camera's position."""
        depth = (self.smooth if smooth else self.depth).take(pixels)
        return self.optics.origin + self.optics.rays_at(pixels) * depth

    def sees_through(self, points: Floats, margin: float = _BEHIND) -> Mask:
        """Which of the points (3, n) are surely in empty space."""
        pixels, depth = self.optics.project(points)
        return (pixels >= 0) & (self._nearest.take(pixels) > depth + margin * self.optics.slack)

    def hides(self, points: Floats) -> Mask:
        """Which of the points (3, n) the frame says nothing about."""
        pixels, depth = self.optics.project(points)
        return (pixels < 0) | (self.smooth.take(pixels) < depth - _BEHIND * self.optics.slack)

    def check(self) -> None:
        """Raise TaskError unless the depth image shows the table, so that absence means empty."""
        optics, some = self.optics, np.s_[::4, ::4]
        open_area = optics.work_area[some] & ~self.arm[some]
        depth = self.smooth[some][open_area]
        behind = depth - optics.table[some][open_area]
        if np.count_nonzero(depth == 0) > 0.4 * len(depth):
            raise camera_fault("the depth image has no readings for much of the work area")
        on_table, below = np.abs(behind) < optics.raised, behind > 2 * optics.raised
        if on_table.sum() < 0.15 * len(depth) or below.sum() > 0.05 * len(depth):
            raise camera_fault("the depth image does not show the table where the profile puts it")

    @cached_property
    def _nearest(self) -> Floats:
        return np.asarray(cv2.erode(self.smooth, _square(1)), np.float32)


def measured(depth: Floats) -> Floats:
    """A copy with 0 for every kind of missing reading."""
    copy = depth.astype(np.float32, order="C")
    copy[~((copy > 0) & (copy < _FARTHEST))] = 0
    return copy


def _thinned(color: NDArray[np.uint8], step: int) -> NDArray[np.uint8]:
    """A copy of `color[::step, ::step]`, in a tenth of the time that NumPy takes."""
    size, flags = color[::step, ::step].shape[1::-1], cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(color, step * np.eye(2, 3), size, flags=flags), np.uint8)


def _without_flying_pixels(depth: Floats, cliff: float) -> Floats:
    """Along outlines, a stereo camera invents depths between the near side and the far one."""
    # In whole millimetres, less one, so that a missing reading wraps round to the farthest.
    steps = (depth * 1000).astype(np.uint16)
    nearest, farthest = cv2.erode(steps - 1, _square(1)), cv2.dilate(steps, _square(1))
    flying = cv2.min(cv2.subtract(farthest, steps), cv2.subtract(steps, nearest)) > 1000 * cliff
    depth[flying] = 0
    return depth


def camera_fault(cause: str) -> TaskError:
    advice = "Check the camera, and its pose in the robot's profile or its calibration."
    return TaskError(ErrorCode.STALE_SENSOR, f"Cannot see the table: {cause}. {advice}")


def grow(mask: Mask, pixels: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), _square(pixels)).view(bool) if mask.size else mask


def shrink(mask: Mask, pixels: int) -> Mask:
    return cv2.erode(mask.view(np.uint8), _square(pixels)).view(bool) if mask.size else mask


@cache
def _square(reach: int) -> NDArray[np.uint8]:
    return np.ones((2 * reach + 1,) * 2, np.uint8)
