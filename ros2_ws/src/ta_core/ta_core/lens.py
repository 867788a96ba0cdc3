"""From a camera's own images to aligned pinhole ones: undistortion, scaling and registration."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from ta_core.signals import Array

Depth = NDArray[np.float32]

_SPLAT = 0.95
"""Registered depth is gathered on a grid this much coarser than its own, and so has no cracks."""
_FINEST = 2.0
"""The most that this grid is finer than the result."""
_NEAREST = 0.01
"""Metres. No camera measures anything closer."""


@dataclass(frozen=True)
class Lens:
    """In pixels, whose centres are at whole numbers."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    """OpenCV's coefficients; empty for a pinhole."""
    fisheye: bool = False

    @classmethod
    def pinhole(cls, matrix: Array, width: int, height: int) -> Self:
        (fx, _, cx), (_, fy, cy) = matrix[:2].tolist()
        return cls(width, height, fx, fy, cx, cy)

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1.0]])

    def ideal(self, scale: float = 1.0) -> "Lens":
        """The same view without distortion, with `scale` times as many pixels each way."""
        width, height = round(self.width * scale), round(self.height * scale)
        x, y = width / self.width, height / self.height
        centre = (self.cx + 0.5) * x - 0.5, (self.cy + 0.5) * y - 0.5
        return Lens(width, height, self.fx * x, self.fy * y, *centre)

    def rays(self) -> NDArray[np.float32]:
        """(3, height, width): the point at depth 1 that each pixel shows."""
        v, u = np.indices((self.height, self.width), np.float32)
        if self.distortion:
            undistort = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
            pixels = np.stack([u, v], -1).reshape(-1, 1, 2)
            x, y = undistort(pixels, self.matrix, np.array(self.distortion)).T.reshape(2, *u.shape)
        else:
            x, y = (u - self.cx) / self.fx, (v - self.cy) / self.fy
        return np.stack([x, y, np.ones_like(x)])


class Resampler:
    """Shows the images of one lens as a pinhole in the same place would have taken them."""

    def __init__(self, source: Lens, pinhole: Lens) -> None:
        self._maps: tuple[NDArray, NDArray] | None = None
        if source != pinhole:
            model = cv2.fisheye if source.fisheye else cv2
            self._maps = model.initUndistortRectifyMap(
                source.matrix,
                np.array(source.distortion or (0.0,) * 4),
                np.eye(3),
                pinhole.matrix,
                (pinhole.width, pinhole.height),
                cv2.CV_32FC1,
            )

    def color(self, image: NDArray[np.uint8]) -> NDArray[np.uint8]:
        if self._maps is None:
            return image
        edge = cv2.BORDER_REPLICATE
        return np.asarray(cv2.remap(image, *self._maps, cv2.INTER_LINEAR, None, edge), np.uint8)

    def depth(self, image: Depth) -> Depth:
        """Never blended, which would invent surfaces between an edge and what is behind it."""
        if self._maps is None:
            return image
        return np.asarray(cv2.remap(image, *self._maps, cv2.INTER_NEAREST), np.float32)


class Registration:
    """Shows a depth camera's images as a pinhole beside it would have taken them."""

    def __init__(self, source: Lens, pose: Array, pinhole: Lens) -> None:
        """`pose` is the depth camera's optical frame in that of `pinhole`."""
        self._grid = grid = pinhole.ideal(min(_SPLAT * source.fy / pinhole.fy, _FINEST))
        # Half a pixel more, so that cutting off the fraction rounds.
        matrix = grid.matrix + np.array([[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]])
        self._rays = (matrix @ pose[:3, :3] @ source.rays().reshape(3, -1)).astype(np.float32)
        self._origin = (matrix @ pose[:3, 3:]).astype(np.float32)
        self._resampler = Resampler(grid, pinhole)

    def depth(self, image: Depth) -> Depth:
        """The nearest surface wins a pixel. What only the pinhole sees has no depth."""
        width, height, measured = self._grid.width, self._grid.height, image.ravel()
        u, v, z = self._rays * measured + self._origin
        seen = (measured > 0) & (z > _NEAREST)
        seen &= (u >= 0) & (u < width * z) & (v >= 0) & (v < height * z)
        z = z[seen]
        columns = (u[seen] / z).astype(np.intp).clip(max=width - 1)
        rows = (v[seen] / z).astype(np.intp).clip(max=height - 1)
        nearest = np.full(height * width, np.inf, np.float32)
        np.minimum.at(nearest, rows * width + columns, z)
        nearest[np.isinf(nearest)] = 0
        return self._resampler.depth(nearest.reshape(height, width))
