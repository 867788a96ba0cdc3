"""The rays of a camera in one pose over a level table."""

from functools import cached_property, lru_cache, reduce
from itertools import product

import numpy as np
from numpy.typing import NDArray
from ta_core.signals import Array
from ta_core.workspace import Workspace

from ta_perception.solids.solid import Floats, Solid, slab_span

Mask = NDArray[np.bool_]
Pixels = NDArray[np.intp]
"""Indices into a flattened image."""
NO_PIXELS: Pixels = np.empty(0, np.intp)
Window = tuple[slice, slice]

_USUAL_SIZE = 0.04
_RAISED = 0.009
_MARGIN = 0.15
"""How far outside the work area objects are still reported."""
_CEILING = 0.62
_NEAREST = 0.01
_CORNERS = np.array(list(product((-1, 1), repeat=3)))


class Optics:
    """Pixel (v, u) at depth d shows the point `origin + d * rays[:, v, u]` of the base frame."""

    def __init__(
        self,
        pose: Array,
        intrinsics: Array,
        shape: tuple[int, int],
        workspace: Workspace,
        slack: float = 1.0,
    ) -> None:
        self.pose, self.intrinsics, self.shape, self.workspace = pose, intrinsics, shape, workspace
        self.slack = slack
        """Widens every tolerance, for a camera whose depth is rough."""
        self.raised = _RAISED * max(0.7 * slack, 1)
        """Points higher than this are not the table."""
        self.usual = _USUAL_SIZE * workspace.scale
        """The size of the objects that suit the arm."""
        self.origin = pose[:3, 3:].astype(np.float32)
        self._projection = (intrinsics @ pose[:3, :3].T).astype(np.float32)
        right, down, ahead = np.linalg.inv(self._projection).T[..., None, None]
        v, u = (np.arange(n, dtype=np.float32) for n in shape)
        self.rays: Floats = (right * u + ahead) + down * v[:, None]
        self.table = -self.origin[2, 0] / np.minimum(self.rays[2], np.float32(-1e-6))
        """The depth image of an empty table."""
        self.pitch = float(np.linalg.norm(pose[:3, 3] - [*workspace.centre, 0]) / intrinsics[0, 0])
        """The width of a pixel in the middle of the work area, in metres."""

    @cached_property
    def watched(self) -> tuple[Floats, Floats]:
        """The depths between which each pixel shows something over the table."""
        return self.span_over_table(self.rays, _MARGIN, self.raised, _CEILING)

    @cached_property
    def work_area(self) -> Mask:
        x, y = self.origin[:2, :, None] + self.table * self.rays[:2]
        (back, front), (left, right) = self.workspace.x, self.workspace.y
        return np.asarray((x > back) & (x < front) & (y > left) & (y < right))

    def span_over_table(
        self, rays: Floats, margin: float, low: float, high: float
    ) -> tuple[Floats, Floats]:
        """The depths at which rays (3, ...) enter and leave a box over the work area."""
        centre = np.array([*self.workspace.centre, (low + high) / 2], np.float32)
        half = np.array([*(self.workspace.half_size + margin), (high - low) / 2], np.float32)
        spans = [slab_span(self.origin[k, 0] - centre[k], rays[k], half[k]) for k in range(3)]
        enter, leave = zip(*spans, strict=True)
        return reduce(np.maximum, enter).clip(min=_NEAREST), reduce(np.minimum, leave)

    def rays_at(self, pixels: Pixels) -> Floats:
        """(3, n)."""
        return self.rays.reshape(3, -1).take(pixels, axis=1)

    def project(self, points: Floats) -> tuple[Pixels, Floats]:
        """The pixel and the depth of each of the points (3, n); pixel -1 if it is out of view."""
        u, v, depth = self._project(points)
        u, v = np.rint(u).astype(np.intp), np.rint(v).astype(np.intp)
        rows, columns = self.shape
        inside = (u >= 0) & (u < columns) & (v >= 0) & (v < rows) & (depth > _NEAREST)
        return np.where(inside, v * columns + u, -1), depth

    def window(self, solid: Solid, margin: float = 0.0) -> Window:
        """The part of the image that holds `solid`, grown by `margin` metres."""
        reach = np.hypot(*solid.extents[:2]) if solid.yaw else solid.width
        half = np.array([reach, reach, solid.extents[2]]) / 2 + margin
        u, v, _ = (c.tolist() for c in self._project((solid.centre + half * _CORNERS).T))
        rows, columns = (
            slice(min(max(int(min(c)) - 1, 0), size - 1), min(max(int(max(c)) + 3, 1), size))
            for c, size in zip((v, u), self.shape, strict=True)
        )
        return rows, columns

    def pixels(self, window: Window, mask: Mask | None = None) -> Pixels:
        """The pixels of a window, or those of them where `mask`, of the window's shape, is set."""
        pixels = _numbered(self.shape)[window]
        return pixels.ravel() if mask is None else pixels[mask]

    def mask(self, pixels: Pixels) -> Mask:
        mask = np.zeros(self.shape, bool)
        mask.put(pixels, True)
        return mask

    def _project(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        u, v, depth = self._projection @ (points - self.origin)
        depth = np.maximum(depth, _NEAREST)
        return u / depth, v / depth, depth


@lru_cache(4)
def _numbered(shape: tuple[int, int]) -> Pixels:
    return np.arange(shape[0] * shape[1]).reshape(shape)
