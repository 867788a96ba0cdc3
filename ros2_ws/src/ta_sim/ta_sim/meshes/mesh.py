"""The shape of a rigid thing: surfaces to draw, and convex pieces to collide with. Metres."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation
from ta_core.scene import Vector
from ta_core.signals import Array

Picture = NDArray[np.uint8]
"""(height, width, 3), RGB."""

_POINTS, _CANDIDATES = 400, 4000


@dataclass(frozen=True, eq=False)
class Surface:
    vertices: Array
    """(n, 3)"""
    faces: NDArray[np.int_]
    """(m, 3), anticlockwise from outside."""
    paint: Vector | Picture
    """RGB from 0 to 1, or a picture."""
    uv: Array | None = None
    """(n, 2): where each vertex lies in the picture, from 0 to 1, rightward and downward."""


@dataclass(frozen=True, eq=False)
class Mesh:
    surfaces: tuple[Surface, ...]
    pieces: tuple[Array, ...] = ()
    """Each is the convex hull of its points (n, 3). A mesh from a file has none."""

    def __add__(self, other: "Mesh") -> "Mesh":
        return Mesh(self.surfaces + other.surfaces, self.pieces + other.pieces)

    @cached_property
    def bounds(self) -> Array:
        """(2, 3): the lowest and the highest corner."""
        vertices = np.concatenate([surface.vertices for surface in self.surfaces])
        return np.array([vertices.min(axis=0), vertices.max(axis=0)])

    @property
    def extents(self) -> Vector:
        x, y, z = (self.bounds[1] - self.bounds[0]).round(6).tolist()
        return x, y, z

    @cached_property
    def points(self) -> NDArray[np.float32]:
        """(400, 3), spread evenly over the surface."""
        candidates = self.sample(_CANDIDATES).astype(np.float32)
        chosen, distances = [0], np.full(len(candidates), np.inf, np.float32)
        while len(chosen) < _POINTS:
            offsets = candidates - candidates[chosen[-1]]
            distances = np.minimum(distances, np.einsum("ij,ij->i", offsets, offsets))
            chosen.append(int(distances.argmax()))
        return candidates[chosen]

    def sample(self, count: int) -> Array:
        """(count, 3): points on the surface, at random, but the same at every call."""
        rng = np.random.default_rng(0)
        corners = np.concatenate([surface.vertices[surface.faces] for surface in self.surfaces])
        edges = corners[:, 1:] - corners[:, :1]
        areas = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1)
        chosen = corners[rng.choice(len(corners), count, p=areas / areas.sum())]
        return np.asarray(np.einsum("nc,nci->ni", rng.dirichlet(np.ones(3), count), chosen))

    def warped(self, warp: Callable[[Array], Array]) -> "Mesh":
        """With every point (n, 3) passed through `warp`."""
        surfaces = tuple(replace(s, vertices=warp(s.vertices)) for s in self.surfaces)
        return Mesh(surfaces, tuple(map(warp, self.pieces)))

    def moved(self, x: float, y: float, z: float) -> "Mesh":
        return self.warped(lambda points: points + np.array([x, y, z]))

    def scaled(self, factors: ArrayLike) -> "Mesh":
        return self.warped(lambda points: points * np.asarray(factors))

    def turned(self, axis: str, degrees: float) -> "Mesh":
        return self.warped(Rotation.from_euler(axis, degrees, degrees=True).apply)

    def centred(self) -> "Mesh":
        """With its origin at the centre of its bounding box."""
        return self.moved(*-self.bounds.mean(axis=0))

    def trim(self) -> "Mesh":
        """Only to be seen: nothing collides with it."""
        return Mesh(self.surfaces)
