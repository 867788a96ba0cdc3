"""What stands on the table, the signed distances of plain shapes, and where rays cross them.

Fitting tries many poses at once, so a pose is a row `(x, y, z, size, yaw)` with the centre first.
Points and ray directions are stored by component, as (3, n).
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from ta_core.scene import Vector

Floats = NDArray[np.floating]
Triple = tuple[Floats, Floats, Floats]

_PUBLISHED_POINTS = 400

CONVEX = ("cube", "cylinder", "sphere")
THING = "object"
"""The label of whatever is no cube, cylinder, sphere or bowl."""


@dataclass(frozen=True, eq=False)
class Body:
    """The shape and the look of a thing. Points are (3, n), in the thing's own frame."""

    seen: Floats
    surface: Floats
    """The points that were seen, and those that stand in for its hidden side."""
    spacing: float
    """About how far apart the points are."""
    palette: Floats
    """See `colors.palette`."""
    name: str = ""
    """What a user's detector called it."""

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.surface.T, balanced_tree=False)

    @cached_property
    def outline(self) -> NDArray[np.float32]:
        """(n, 3): few enough points to publish, each as far from those before it as can be."""
        points = self.surface.astype(np.float32)
        squares = (points * points).sum(axis=0)
        # So that the squared distances from one point to all are a single product.
        ones = np.ones_like(squares)
        each, every = np.c_[-2 * points.T, ones, squares], np.vstack([points, squares, ones])
        chosen, gaps = [points[2].argmax()], np.full(len(squares), np.inf, np.float32)
        for _ in range(min(len(squares), _PUBLISHED_POINTS) - 1):
            chosen.append(np.minimum(gaps, each[chosen[-1]].dot(every), out=gaps).argmax())
        return np.ascontiguousarray(points[:, chosen].T)


@dataclass(frozen=True, eq=False)
class Solid:
    """An upright shape in the base frame. A thing without a body is a box."""

    label: str
    color: int
    """An index into `colors.NAMES`."""
    centre: Vector
    extents: Vector
    yaw: float = 0.0
    body: Body | None = None

    @classmethod
    def from_pose(cls, label: str, color: int, pose: Floats) -> "Solid":
        x, y, z, size, yaw = map(float, pose)
        yaw = (yaw + np.pi / 4) % (np.pi / 2) - np.pi / 4 if label == "cube" else 0.0
        return cls(label, color, (x, y, z), (size, size, size), yaw)

    @cached_property
    def pose(self) -> Floats:
        return np.array([*self.centre, self.width, self.yaw], np.float32)

    @property
    def width(self) -> float:
        return max(self.extents[:2])

    @property
    def top(self) -> float:
        return self.centre[2] + self.extents[2] / 2

    @property
    def bottom(self) -> float:
        return self.centre[2] - self.extents[2] / 2

    def gap(self, other: "Solid") -> float:
        """Horizontal distance between the centres."""
        return math.dist(self.centre[:2], other.centre[:2])

    def is_near(self, other: "Solid", margin: float = 0.01) -> bool:
        """Whether the two could touch."""
        level = self.bottom < other.top + margin and other.bottom < self.top + margin
        return level and self.gap(other) < 0.71 * (self.width + other.width) + margin

    def coincides(self, other: "Solid") -> bool:
        """Whether the two are fits of the same thing in the same place."""
        same_kind = (self.label, self.color) == (other.label, other.color)
        return same_kind and bool(np.abs(self.pose - other.pose)[:4].max() < 0.005)

    def distance(self, points: Floats) -> Floats:
        """Signed distance from points (3, n) to a convex solid, or to another's box."""
        if self.label not in CONVEX:
            half = np.array(self.extents)[:, None] / 2
            return np.asarray((np.abs(self.from_base(points)) - half).max(axis=0))
        return distance(self.label, to_local(self.pose, points), self.pose[3] / 2)

    def skin(self) -> Floats:
        """(3, n) points spread over the surface."""
        if self.body:
            return self.to_base(self.body.surface)
        return self.to_base(_unit_skin(self.label) * np.array(self.extents)[:, None] / 2)

    def from_base(self, points: Floats) -> Floats:
        """Points (3, n) of the base frame, in its own."""
        return np.array(to_local(self.pose, points))

    def to_base(self, points: Floats) -> Floats:
        x, y, z = points
        cos, sin = np.cos(self.yaw), np.sin(self.yaw)
        turned = np.array([cos * x - sin * y, sin * x + cos * y, z])
        return (turned + np.array(self.centre)[:, None]).astype(np.float32)

    def intrusion(self, other: "Solid") -> float:
        """How deep two convex solids reach into each other."""
        if not self.is_near(other):
            return 0.0
        probes = [(a, np.c_[b.skin(), b.centre]) for a, b in ((self, other), (other, self))]
        return max(0.0, *(-float(solid.distance(points).min()) for solid, points in probes))


def turn(poses: Floats, vectors: Floats | Triple) -> Triple:
    """Vectors (3, n) in the axes of poses (..., 5), as three arrays that broadcast to (..., n)."""
    cos, sin = np.cos(poses[..., 4:5]), np.sin(poses[..., 4:5])
    x, y, z = vectors
    return cos * x + sin * y, cos * y - sin * x, z


def to_local(poses: Floats, points: Floats) -> Triple:
    """Points (3, n) in the frames of poses (..., 5)."""
    x, y, z = (points[k] - poses[..., k : k + 1] for k in range(3))
    return turn(poses, (x, y, z))


def along(origin: Triple, rays: Triple, depth: Floats) -> Triple:
    x, y, z = (start + depth * ray for start, ray in zip(origin, rays, strict=True))
    return x, y, z


def distance(label: str, points: Triple, half: Floats) -> Floats:
    """Signed distance to a shape at the origin. Beyond an edge it is that to the farther face."""
    x, y, z = points
    if label == "sphere":
        return np.sqrt(x * x + y * y + z * z) - half
    across = np.sqrt(x * x + y * y) if label == "cylinder" else np.maximum(np.abs(x), np.abs(y))
    return np.maximum(across, np.abs(z)) - half


def edge_distance(label: str, points: Triple, half: Floats) -> Floats:
    """For points near a shape's surface, how far they are inside the edges of their face."""
    x, y, z = (np.abs(component) for component in points)
    if label == "sphere":
        return np.broadcast_to(half, z.shape)
    if label == "cylinder":
        return half - np.minimum(np.sqrt(x * x + y * y), z)
    return half - np.maximum(np.minimum(x, y), np.minimum(np.maximum(x, y), z))


def passing(label: str, origin: Triple, rays: Triple, half: Floats, end: Floats) -> Floats:
    """The least signed distance to a shape at the origin along each ray, up to depth `end`."""
    if label != "cube":
        enter, leave = span(label, origin, rays, half)
        return distance(label, along(origin, rays, np.minimum((enter + leave) / 2, end)), half)
    # A ray meets a cube if it meets its outline along each axis, and gets past each near face.
    lengths = [np.abs(ray) + np.float32(1e-9) for ray in rays]
    bounds = [-at * ray / n - end * n for at, ray, n in zip(origin, rays, lengths, strict=True)]
    for i, j in ((0, 1), (0, 2), (1, 2)):
        bounds.append(np.abs(origin[i] * rays[j] - origin[j] * rays[i]) / (lengths[i] + lengths[j]))
    return reduce(np.maximum, bounds) - half


def span(label: str, origin: Triple, rays: Triple, half: Floats) -> tuple[Floats, Floats]:
    """The depths at which rays enter and leave a shape at the origin.

    A ray that misses does not enter before it leaves, and passes closest about midway.
    """
    if label == "sphere":
        return round_span(origin, rays, half)
    enter, leave = slab_span(origin[2], rays[2], half)
    if label == "cylinder":
        sides = [round_span(origin[:2], rays[:2], half)]
    else:
        sides = [slab_span(origin[k], rays[k], half) for k in (0, 1)]
    for first, last in sides:
        enter, leave = np.maximum(enter, first), np.minimum(leave, last)
    return enter, leave


def slab_span(origin: Floats, rays: Floats, half: Floats) -> tuple[Floats, Floats]:
    """The depths between which rays stay within `half` of zero along one axis."""
    inverse = 1 / (rays + np.float32(1e-12))
    middle, reach = -origin * inverse, half * np.abs(inverse)
    return middle - reach, middle + reach


def round_span(
    origin: tuple[Floats, ...], rays: tuple[Floats, ...], radius: Floats
) -> tuple[Floats, Floats]:
    """The depths between which rays stay within `radius` of zero, in two or three dimensions."""
    pairs = list(zip(origin, rays, strict=True))
    length = sum(ray * ray for ray in rays)
    middle = -np.asarray(sum(start * ray for start, ray in pairs)) / length
    miss = sum((start + middle * ray) ** 2 for start, ray in pairs)
    reach = np.sqrt(np.maximum(radius * radius - miss, 0) / length)
    return middle - reach, middle + reach


@cache
def _unit_skin(label: str) -> Floats:
    grid = np.array(list(product(np.linspace(-1, 1, 5), repeat=3))).T
    skin = grid[:, np.abs(grid).max(axis=0) == 1]
    if label == "sphere":
        skin /= np.linalg.norm(skin, axis=0)
    elif label in ("cylinder", "bowl"):
        skin[:2] *= np.abs(skin[:2]).max(axis=0) / np.maximum(np.hypot(*skin[:2]), 1e-9)
    return skin
