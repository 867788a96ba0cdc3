"""Finds the table in a depth image."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from ta_core.signals import Array

_TRIALS = 150
_SAMPLES = 1200
_ON_PLANE = 0.007
"""Metres, for a plane within a metre of the camera. Depth noise grows beyond that."""
_COARSE_WIDTH = 160
_MOST_PLANES = 5
_TALLEST = 0.35
_SMALLEST, _WALL = 0.02, 0.06
"""Shares of the picture: that a table fills at least, and that a thing's side seldom does."""
_RIM = 0.02
"""What rises this near a plane's outline may be a wall."""
_FARTHEST = 3.0


@dataclass(frozen=True)
class Plane:
    normal: Array
    offset: float
    noise: float
    """The robust standard deviation of the points that lie on it, in metres."""

    def height(self, points: NDArray) -> Array:
        """Of points (..., 3), along the normal."""
        return points @ self.normal + self.offset


@dataclass(frozen=True)
class Table:
    pose: Array
    """(4, 4): the optical frame in a frame whose z = 0 is the table top."""
    outline: NDArray[np.float32]
    """(n, 2): in that frame, the convex polygon around all of the table that is in view."""

    def overhang(self, xy: NDArray) -> Array:
        """How far each of the points (n, 2) lies outside the outline; negative inside."""
        edges = np.roll(self.outline, -1, axis=0) - self.outline
        outward = edges[:, ::-1] * (1, -1) / np.linalg.norm(edges, axis=1, keepdims=True)
        return (xy @ outward.T - (self.outline * outward).sum(axis=1)).max(axis=1)


def fit_plane(points: NDArray, tolerance: float = _ON_PLANE) -> Plane:
    """The plane that most of the points (n, 3) lie on, with its normal toward +z; n >= 3."""
    random = np.random.default_rng(0)
    sample = points[random.integers(len(points), size=_SAMPLES)].astype(np.float32)
    a, b, c = sample[: 3 * _TRIALS].reshape(3, _TRIALS, 3)
    normals = np.cross(b - a, c - a)
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    normals /= np.maximum(lengths, 1e-12)
    misses = np.minimum(np.abs(sample @ normals.T - (normals * a).sum(axis=1)), tolerance)
    best = np.where(lengths[:, 0] > 0, misses.sum(axis=0), np.inf).argmin()
    normal, centre = normals[best].astype(float), a[best].astype(float)
    for _ in range(3):
        near = points[np.abs((points - centre) @ normal) <= tolerance]
        centre = near.mean(axis=0, dtype=float)
        normal = np.linalg.eigh((near - centre).T @ (near - centre))[1][:, 0]
        noise = 1.4826 * float(np.median(np.abs((near - centre) @ normal)))
        tolerance = min(tolerance, 3 * noise + 0.0005)
    normal = normal if normal[2] >= 0 else -normal
    return Plane(normal, -float(normal @ centre), noise)


def rays(intrinsics: Array, shape: tuple[int, ...]) -> NDArray[np.float32]:
    """(height, width, 3): what each pixel shows at a depth of one, in the optical frame."""
    result = np.ones((*shape[:2], 3), np.float32)
    result[..., 0] = (np.arange(shape[1]) - intrinsics[0, 2]) / intrinsics[0, 0]
    result[..., 1] = (np.arange(shape[0])[:, None] - intrinsics[1, 2]) / intrinsics[1, 1]
    return result


def thinned(intrinsics: Array, step: int) -> Array:
    """The intrinsics of `image[::step, ::step]`."""
    return intrinsics / np.array([[step], [step], [1]])


def find_table(depth: NDArray[np.float32], intrinsics: Array) -> Table | None:
    """The table seen by a camera of unknown pose, or None if nothing in view is flat.

    A floor or a wall may be the larger plane. The table is the one that things stand on, near the
    camera and the middle of the picture.
    """
    step = max(depth.shape[1] // _COARSE_WIDTH, 1)
    depth = depth[::step, ::step]
    points = rays(thinned(intrinsics, step), depth.shape) * depth[..., None]
    valid = (depth > 0) & (depth < _FARTHEST)
    v, u = (np.linspace(-1, 1, n) for n in depth.shape)
    attention = np.exp(-2 * (v[:, None] ** 2 + u**2))
    attention /= attention.sum()
    planes = _planes(points, valid, attention)
    # A wall rises over the floor and a floor over the wall, but neither stands on the other.
    loose = valid.copy()
    for _, surface in planes:
        loose &= ~surface | (surface.mean() < _WALL)

    def merit(table: Table, surface: NDArray) -> float:
        x_y_z = points[loose & ~surface] @ table.pose[:3, :3].T + table.pose[:3, 3]
        inland = table.overhang(x_y_z[:, :2]) < -_RIM
        over = (x_y_z[:, 2] > 2 * _ON_PLANE) & (x_y_z[:, 2] < _TALLEST) & inland
        load = attention[loose & ~surface][over].sum()
        # A camera is seldom upside down, so a plane that faces the image's bottom is a wall.
        upright = np.interp(table.pose[2, 1], (0.1, 0.5), (1, 0.1))
        return (load + 0.003) * attention[surface].sum() * upright / np.median(depth[surface])

    return max(planes, key=lambda plane: merit(*plane))[0] if planes else None


def _planes(points: NDArray, valid: NDArray, attention: Array) -> list[tuple[Table, NDArray]]:
    """The large flat surfaces in an image of points, each with its mask."""
    tolerance = 1.5 * _ON_PLANE * np.maximum(points[..., 2], 1) ** 2
    left, found = valid.copy(), []
    for _ in range(_MOST_PLANES):
        if left.mean() < _SMALLEST:
            break
        flat = valid & (np.abs(fit_plane(points[left]).height(points)) < tolerance)
        surface = _main_part(flat & left, flat, attention)
        left &= ~flat
        if surface.mean() >= _SMALLEST:
            found.append((_table(fit_plane(points[surface]), points[surface]), surface))
    return found


def _main_part(new: NDArray, flat: NDArray, attention: Array) -> NDArray[np.bool_]:
    """`flat` without the lines where the plane cuts through other things, and far-off scraps."""
    solid = cv2.morphologyEx(flat.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    count, parts = cv2.connectedComponents(solid)
    weights = np.bincount(parts[new], attention[new], count)
    weights[0] = 0
    return (weights > 0.1 * weights.max())[parts]


def _table(plane: Plane, surface: NDArray) -> Table:
    up = plane.normal * np.copysign(1, plane.offset)
    across = np.eye(3)[np.abs(up[:2]).argmin()]
    across -= up * (up @ across)
    across /= np.linalg.norm(across)
    pose = np.eye(4)
    pose[:3, :3], pose[2, 3] = (across, np.cross(up, across), up), abs(plane.offset)
    outline = cv2.convexHull((surface @ pose[:2, :3].T).astype(np.float32))
    return Table(pose, np.asarray(outline, np.float32).reshape(-1, 2))
