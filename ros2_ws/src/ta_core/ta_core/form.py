"""What the points on a thing's surface say of its shape. Metres, in the thing's own frame.

The points are few, up to 15 mm apart, and a millimetre or two off the true surface.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ta_core.signals import Array

_ANGLES = np.arange(48) * 2 * np.pi / 48
DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
"""(48, 2): the normals of the edges of every polygon here."""

CONTOUR_STEP = 0.008
"""About how far apart the points of a contour are."""

_FEWEST = 12
_ROUND = 1.12
"""A round outline's longest radius over its shortest, at most."""
_RIM_SHARE = 0.45
"""The upper part of its height in which a container has nothing but its wall."""
_SMALLEST_MOUTH = 0.016
_WIDEST_BREACH = np.radians(75)
_SECTORS = 24
_ROUGHNESS = 0.004
_TOP_BAND, _TOP_SAG, _SMALLEST_TOP = 0.008, 0.0028, 0.024


@dataclass(frozen=True, eq=False)
class Patch:
    """A convex part of a level plane."""

    centre: Array
    reach: Array
    """(48,): from the centre to the edge that faces each of `DIRECTIONS`."""

    @classmethod
    def around(cls, xy: Array) -> "Patch":
        centre = _corners(xy).mean(axis=0)
        return cls(centre, ((xy - centre) @ DIRECTIONS.T).max(axis=0))

    def depth(self, xy: Array, body: Array | None = None) -> Array:
        """How far inside lies each point (..., 2), or all of the outline `body` (n, 2) about it."""
        reach = self.reach if body is None else self.reach - (body @ DIRECTIONS.T).max(axis=0)
        return np.asarray((reach - (xy - self.centre) @ DIRECTIONS.T).min(axis=-1))


class Cavity:
    """The inside of an open container."""

    def __init__(self, points: Array, centre: Array, radius: float) -> None:
        self.centre, self._points = centre, points
        self._spaces: dict[int, Patch] = {}
        heights = points[np.linalg.norm(points[:, :2] - centre, axis=1) < 0.6 * radius, 2]
        # A camera cannot tell a thin floor from the table under it.
        heights = np.append(heights, least := points[:, 2].min() + _ROUGHNESS)
        self.floor = float(max(np.median(heights[heights > heights.max() - 0.003]), least))
        self._rim = _rim_level(points)

    @property
    def mouth(self) -> Patch:
        return self.space(self._rim)

    def space(self, height: float) -> Patch:
        """What is free from `height` upward."""
        level = round(1000 * min(max(height, self.floor + _ROUGHNESS), self._rim))
        if level not in self._spaces:
            self._spaces[level] = self._free_of(self._points[self._points[:, 2] >= level / 1000])
        return self._spaces[level]

    def _free_of(self, wall: Array) -> Patch:
        offsets = wall[:, :2] - self.centre
        offsets = offsets[np.argsort(np.linalg.norm(offsets, axis=1))]
        sectors = np.floor(np.arctan2(offsets[:, 1], offsets[:, 0]) * _SECTORS / (2 * np.pi))
        along = offsets @ DIRECTIONS.T
        reach = along[np.unique(sectors, return_index=True)[1]].max(axis=0)
        # Each point that is still inside draws the nearest edge in to itself.
        edges = (reach - along).argmin(axis=1)
        np.minimum.at(reach, edges, along[np.arange(len(along)), edges])
        return Patch(self.centre, reach)


class Form:
    def __init__(self, points: Array) -> None:
        self.points = points
        self.bottom, self.top = float(points[:, 2].min()), float(points[:, 2].max())
        self._outlines: dict[int, Array] = {}

    @cached_property
    def centre_of_mass(self) -> Array:
        """Taken to be that of its surface."""
        return np.asarray(self.points.mean(axis=0))

    @cached_property
    def is_round(self) -> bool:
        reach = (self.outline() @ DIRECTIONS.T).max(axis=0)
        return bool(reach.max() < _ROUND * reach.min())

    def outline(self, height: float = -1.0) -> Array:
        """(corners, 2): the convex outline of all that is above `height`."""
        level = int(np.floor(1000 * min(max(height, self.bottom), self.top - _ROUGHNESS)))
        if level not in self._outlines:
            self._outlines[level] = _corners(self.points[self.points[:, 2] >= level / 1000, :2])
        return self._outlines[level]

    @cached_property
    def contour(self) -> Array:
        """(n, 2): points on its edge as seen from above, also in the hollows of `outline`."""
        xy, ends = self.points[:, :2], []
        for along, across in (xy.T, -xy.T, xy.T[::-1], -xy.T[::-1]):
            order = np.argsort(along)
            ends.append(order[np.unique(across[order] // CONTOUR_STEP, return_index=True)[1]])
        return np.asarray(xy[np.unique(np.concatenate(ends))])

    @cached_property
    def cavity(self) -> Cavity | None:
        """The largest space that is open above, and walled in all round."""
        rim = self.points[self.points[:, 2] >= _rim_level(self.points), :2]
        shares = np.linspace(0.1, 0.9, 13)
        spots = rim.min(axis=0) + np.ptp(rim, axis=0) * np.dstack(np.meshgrid(shares, shares))
        spots = spots.reshape(-1, 2)
        radii = KDTree(rim).query(spots)[0]
        wide = radii > max(_SMALLEST_MOUTH, 0.2 * np.ptp(rim, axis=0).min())
        spots, radii = spots[wide], radii[wide]
        offsets = rim - spots[:, None]
        bearings = np.sort(np.arctan2(offsets[..., 1], offsets[..., 0]), axis=1)
        breaches = np.diff(bearings, axis=1, append=bearings[:, :1] + 2 * np.pi).max(axis=1)
        radii = np.where(breaches < _WIDEST_BREACH, radii, 0)
        if not radii.any():
            return None
        # In an oblong, a whole row of spots is as far from the wall as can be.
        centre = spots[radii > radii.max() - _ROUGHNESS].mean(axis=0)
        cavity = Cavity(self.points, centre, float(radii.max()))
        return cavity if self.top - cavity.floor > 2 * _ROUGHNESS else None

    @cached_property
    def flat_top(self) -> Patch | None:
        if self.cavity:
            return None
        band = self.points[self.points[:, 2] > max(self.top - _TOP_BAND, self._middle)]
        if len(band) < _FEWEST:
            return None
        top = Patch.around(band[:, :2])
        # The band's edge holds points of the sides too.
        inner = band[top.depth(top.centre + (band[:, :2] - top.centre) / 0.8) > 0]
        if len(inner) < 8 or (top.reach + np.roll(top.reach, 24)).min() < _SMALLEST_TOP:
            return None
        # The outline of an L or a ring takes in what is not there.
        tree, probes = KDTree(band[:, :2]), (DIRECTIONS * top.reach[:, None])[::6] * 0.4
        spacing = np.median(tree.query(band[:, :2], k=2)[0][:, 1])
        if tree.query(top.centre + np.vstack([probes, (0, 0)]))[0].max() > 1.6 * spacing:
            return None
        x, y = (inner[:, :2] - top.centre).T / top.reach.max()
        terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=1)
        fitted = terms @ np.linalg.lstsq(terms, inner[:, 2], rcond=None)[0]
        return top if np.ptp(fitted) < _TOP_SAG else None

    @property
    def _middle(self) -> float:
        return (self.top + self.bottom) / 2


def form_of(points: NDArray[np.float32]) -> Form | None:
    """None if the points are too few to tell."""
    return _form_of(points.astype(np.float32, copy=False).tobytes())


def turned(xy: Array, angle: float) -> Array:
    """Points (..., 2) turned anticlockwise about the origin."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.asarray(xy @ np.array([[cos, sin], [-sin, cos]]))


@lru_cache(maxsize=128)
def _form_of(data: bytes) -> Form | None:
    points = np.frombuffer(data, np.float32).reshape(-1, 3).astype(float)
    points = points[np.isfinite(points).all(axis=1)]
    return Form(points) if len(points) >= _FEWEST else None


def _corners(xy: Array) -> Array:
    return np.asarray(xy[np.unique((xy @ DIRECTIONS.T).argmax(axis=0))])


def _rim_level(points: Array) -> float:
    return float(points[:, 2].max() - _RIM_SHARE * np.ptp(points[:, 2]))
