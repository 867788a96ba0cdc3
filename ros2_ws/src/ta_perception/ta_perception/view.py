"""The fixed camera's rays, and one frame prepared for looking at the table along them."""

from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray
from ta_core.errors import ErrorCode, TaskError
from ta_core.signals import Array, Frame
from ta_core.workspace import Workspace

from ta_perception.colors import GREY, classify
from ta_perception.solids import Floats, Solid, slab_span

Mask = NDArray[np.bool_]
Pixels = NDArray[np.intp]
"""Indices into a flattened image."""
Window = tuple[slice, slice]

RAISED = 0.009
"""Points higher than this are not the table."""
_MARGIN = 0.15
"""How far outside the work area objects are still reported."""
_CEILING = 0.62
_HOLE = 23
"""The side, in pixels, of a square without depth in which an object could go unseen."""


class Optics:
    """Pixel (v, u) at depth d shows the point `origin + d * rays[:, v, u]` of the base frame."""

    def __init__(
        self, pose: Array, intrinsics: Array, shape: tuple[int, int], workspace: Workspace
    ) -> None:
        self.shape = shape
        self.intrinsics = intrinsics
        self.workspace = workspace
        self.origin = pose[:3, 3:].astype(np.float32)
        self._projection = intrinsics @ pose[:3, :3].T
        v, u = np.indices(shape)
        rays = np.tensordot(np.linalg.inv(self._projection), [u, v, np.ones(shape)], 1)
        self.rays = rays.astype(np.float32)
        self.table = -self.origin[2, 0] / np.minimum(self.rays[2], np.float32(-1e-6))
        """The depth image of an empty table."""
        self.watched = self.span_over_table(self.rays, _MARGIN, RAISED, _CEILING)
        enter, leave = self.span_over_table(self.rays, 0.0, -0.001, 0.001)
        self.work_area: Mask = enter < leave

    def span_over_table(
        self, rays: Floats, margin: float, low: float, high: float
    ) -> tuple[Floats, Floats]:
        """The depths at which rays (3, ...) enter and leave a box over the work area."""
        centre = np.array([*self.workspace.centre, (low + high) / 2], np.float32)
        half = np.array([*(self.workspace.half_size + margin), (high - low) / 2], np.float32)
        spans = [slab_span(self.origin[k, 0] - centre[k], rays[k], half[k]) for k in range(3)]
        enter, leave = zip(*spans, strict=True)
        return np.maximum(np.max(enter, axis=0), 0.01), np.min(leave, axis=0)

    def rays_at(self, pixels: Pixels) -> Floats:
        """(3, n)."""
        return self.rays.reshape(3, -1).take(pixels, axis=1)

    def window(self, solid: Solid, margin: float = 0.0) -> Window:
        """The part of the image that holds `solid`, grown by `margin` metres."""
        reach = np.hypot(*solid.extents[:2]) if solid.yaw else solid.width
        half = np.array([reach, reach, solid.extents[2]]) / 2 + margin
        corners = solid.centre + half * np.array(list(product((-1, 1), repeat=3)))
        u, v, depth = self._projection @ (corners.T - self.origin)
        rows, columns = (
            slice(max(int(c.min()) - 1, 0), max(int(c.max()) + 3, 0))
            for c in (v / depth, u / depth)
        )
        return rows, columns

    def pixels(self, window: Window, mask: Mask | None = None) -> Pixels:
        """The pixels of a window, or those of them where `mask`, of the window's shape, is set."""
        v, u = np.nonzero(np.ones(self.table[window].shape, bool) if mask is None else mask)
        return (v + window[0].start) * self.shape[1] + u + window[1].start


class View:
    """One frame. Its attributes are images."""

    def __init__(self, optics: Optics, frame: Frame, arm_depth: Floats) -> None:
        """`arm_depth` is the depth from which on a pixel may show the arm."""
        self.optics = optics
        measured = (frame.depth > 0) & (frame.depth < np.inf)
        self.depth: Floats = np.where(measured, frame.depth, 0).astype(np.float32, copy=False)
        self.smooth: Floats = np.asarray(cv2.medianBlur(self.depth, 3), np.float32)
        """Depth without specks and pinholes, but with rounded corners."""
        self.color = classify(frame.color)
        self.arm: Mask = arm_depth < np.where(self.smooth > 0, self.smooth, optics.table)
        near, far = optics.watched
        self.raised: Mask = (self.smooth > near) & (self.smooth < far) & ~self.arm
        # Colour goes on where depth cannot tell: at an object's foot and in the gaps around it.
        colored = (self.color != GREY) & grow(self.raised, 4) & ~self.arm
        self.foreground: Mask = self.raised | colored

    def points(self, pixels: Pixels, smooth: bool = False) -> Floats:
        """(3, n) in the base frame. A pixel without depth gives the camera's position."""
        depth = (self.smooth if smooth else self.depth).take(pixels)
        return self.optics.origin + self.optics.rays_at(pixels) * depth

    def check(self) -> None:
        """Raise TaskError unless the depth image shows the table, so that absence means empty."""
        open_area = self.optics.work_area & ~self.arm
        missing = open_area & (self.smooth == 0)
        area = np.count_nonzero(open_area)
        if np.count_nonzero(missing) > 0.4 * area or shrink(missing, _HOLE // 2).any():
            raise camera_fault("the depth image has no readings for part of the work area")
        on_table = open_area & (np.abs(self.smooth - self.optics.table) < RAISED)
        below = open_area & (self.smooth > self.optics.table + 2 * RAISED)
        if np.count_nonzero(on_table) < 0.15 * area or np.count_nonzero(below) > 0.05 * area:
            raise camera_fault("the depth image does not show the table where the profile puts it")


def camera_fault(cause: str) -> TaskError:
    advice = "Check the camera, and its pose in the robot's profile."
    return TaskError(ErrorCode.STALE_SENSOR, f"Cannot see the table: {cause}. {advice}")


def grow(mask: Mask, pixels: int) -> Mask:
    kernel = np.ones((2 * pixels + 1,) * 2, np.uint8)
    return cv2.dilate(mask.view(np.uint8), kernel).view(bool) if mask.size else mask


def shrink(mask: Mask, pixels: int) -> Mask:
    return ~grow(~mask, pixels)
