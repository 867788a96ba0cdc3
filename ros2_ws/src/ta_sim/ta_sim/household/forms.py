"""The forms that household objects are made of. Any unit will do; the catalogues use millimetres.

A profile is a list of (radius, height), from the bottom outward and up.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from PIL import Image, ImageColor
from scipy.interpolate import make_interp_spline
from ta_core.scene import Vector
from ta_core.signals import Array

from ta_sim.household.labels import Label
from ta_sim.meshes import Mesh, Picture, Surface

Paint = str | Label
"""A colour such as "#c81e1e", or a label."""
Profile = Sequence[tuple[float, float]]

_DRAWN, _SOLID = 32, 16
"""Segments to a full turn."""
_CREASE = np.cos(np.radians(40))
_FACE = 128
"""Pixels along each face of a box."""


def lathe(
    profile: Profile, paint: Paint, core: tuple[float, float] = (0, 0), flat: bool = False
) -> Mesh:
    """A convex body turned about z, or about a rectangle with the half sizes `core`.

    A label is wrapped round it, or with `flat` laid on from above.
    """
    surface = _turn(np.array(profile, float), paint, core, flat)
    return Mesh((surface,), (_rings(np.array(profile, float), core, _SOLID).reshape(-1, 3),))


def rod(radius: float, low: float, high: float, paint: Paint) -> Mesh:
    return lathe([(0, low), (radius, low), (radius, high), (0, high)], paint)


def ball(radius: float, paint: Paint) -> Mesh:
    angles = np.linspace(0, np.pi, 13)
    return lathe(list(zip(radius * np.sin(angles), -radius * np.cos(angles), strict=True)), paint)


def slab(size: Vector, corner: float, bevel: float, paint: Paint) -> Mesh:
    """A block with rounded corners and edges, standing on z = 0, with its label on top."""
    arc = np.linspace(0, np.pi / 2, 4)
    low = list(zip(corner - bevel * (1 - np.sin(arc)), bevel * (1 - np.cos(arc)), strict=True))
    profile = [(0, 0), *low, *((r, size[2] - z) for r, z in low[::-1]), (0, size[2])]
    core = (size[0] / 2 - corner, size[1] / 2 - corner)
    lid = np.array([(-x * core[0], y * core[1], size[2]) for x in (-1, 1) for y in (-1, 1)])
    return _with_middle(lathe(profile, paint, core, flat=True), lid, paint)


def vessel(
    radii: tuple[float, float],
    height: float,
    wall: float,
    outside: Paint,
    inside: Paint,
    core: tuple[float, float] = (0, 0),
) -> Mesh:
    """An open container, with its outer radius at the foot and at the rim."""
    foot, rim = radii
    outer = np.array([(0, 0), (foot, 0), (rim, height), (rim - wall, height)], float)
    inner = np.array([(rim - wall, height), (foot - wall, wall), (0, wall)], float)
    floor = _rings(np.array([(foot, 0), (foot, wall)]), core, _SOLID).reshape(-1, 3)
    # The staves start above the table, which so touches one piece and not seventeen.
    section = np.array([(foot, wall / 2), *outer[2:], (foot - wall, wall / 2)])
    columns = _rings(section, core, _SOLID).transpose(1, 0, 2)
    staves = [np.concatenate(pair) for pair in pairwise(columns)]
    within = Mesh((_turn(inner, inside, core, flat=True),))
    middle = np.array([(-x * core[0], y * core[1], wall) for x in (-1, 1) for y in (-1, 1)])
    shell = Mesh((_turn(outer, outside, core, flat=False),), (floor, *staves))
    return shell + _with_middle(within, middle, inside)


def box(size: Vector, top: Paint, side: Paint | None = None, end: Paint | None = None) -> Mesh:
    """Standing on z = 0. `side` is on the faces along x, and `end` on those along y."""
    side = side or top
    end = end or side
    x, y, z = np.eye(3)
    # Each face as its picture's rightward and upward directions.
    frames = [(x, y), (-x, y), (x, z), (-x, z), (y, z), (-y, z)]
    square = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
    corners = [(square - 0.5) @ (right, -up) + np.cross(right, up) / 2 for right, up in frames]
    vertices = (np.concatenate(corners) + z / 2) * size
    faces = np.concatenate([np.array([(0, 1, 2), (0, 2, 3)]) + 4 * k for k in range(6)])
    uv = np.concatenate([(0.02 + 0.96 * square + (k // 2, 0)) / (3, 1) for k in range(6)])
    tiles = [
        Image.new("RGB", (_FACE, _FACE), p) if isinstance(p, str) else p.image.resize((_FACE,) * 2)
        for p in (top, side, end)
    ]
    return Mesh((Surface(vertices, faces, np.hstack([*map(np.asarray, tiles)]), uv),), (vertices,))


def tube(path: Sequence[Vector], radii: Sequence[float], paint: Paint, pieces: int = 4) -> Mesh:
    """A smooth curve through `path`, with `radii` spread along it. A label's top is at its end."""
    shares = np.linspace(0, 1, 6 * pieces + 1)
    curve = make_interp_spline(np.linspace(0, 1, len(path)), path, k=min(3, len(path) - 1))
    ahead = curve.derivative()(shares)
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    across = np.linalg.svd(ahead)[2][-1]
    angles = np.linspace(0, 2 * np.pi, 13)[:, None, None]
    spokes = np.cos(angles) * across + np.sin(angles) * np.cross(ahead, across)
    sizes = np.interp(shares, np.linspace(0, 1, len(radii)), radii)
    rings = (curve(shares) + sizes[:, None] * spokes).transpose(1, 0, 2)
    ends = np.repeat(curve(np.array([0.0, 1.0]))[:, None], rings.shape[1], axis=1)
    surface = _skin(np.concatenate([ends[:1], rings, ends[1:]]), paint, np.r_[1, 1 - shares, 0])
    return Mesh(
        (surface,), tuple(rings[6 * k : 6 * k + 7 : 3].reshape(-1, 3) for k in range(pieces))
    )


def smooth(profile: Profile, count: int = 16) -> Profile:
    """A round profile through the given points."""
    curve = make_interp_spline(np.linspace(0, 1, len(profile)), profile)
    return [(max(r, 0), z) for r, z in curve(np.linspace(0, 1, count))]


def lying(mesh: Mesh) -> Mesh:
    """What stood along z, laid along x."""
    return mesh.turned("y", 90)


def _rings(profile: Array, core: tuple[float, float], segments: int) -> Array:
    """(profile, round, 3), each ring closed by repeating its first point."""
    angles = (np.arange(segments + 1) + 0.5) * 2 * np.pi / segments
    spokes = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    xy = profile[:, :1, None] * spokes + np.sign(spokes) * core
    return np.dstack([xy, np.broadcast_to(profile[:, 1:], xy.shape[:2])])


def _turn(profile: Array, paint: Paint, core: tuple[float, float], flat: bool) -> Surface:
    steps = np.diff(profile, axis=0)
    steps /= np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-9)
    # A ring at a crease is doubled, so that the shading does not round it off.
    creases = np.einsum("ij,ij->i", steps[:-1], steps[1:]) < _CREASE
    profile = np.repeat(profile, np.r_[1, 1 + creases, 1], axis=0)
    rings, heights = _rings(profile, core, _DRAWN), profile[:, 1]
    surface = _skin(rings, paint, (heights.max() - heights) / max(np.ptp(heights), 1e-9))
    if not flat:
        return surface
    return Surface(surface.vertices, surface.faces, surface.paint, _from_above(surface.vertices))


def _from_above(vertices: Array) -> Array:
    return np.asarray(0.5 + vertices[:, :2] / np.ptp(vertices[:, :2], axis=0) * (1, -1))


def _with_middle(mesh: Mesh, corners: Array, paint: Paint) -> Mesh:
    """Turning about a rectangle leaves that rectangle open. This closes it."""
    (old,) = mesh.surfaces
    vertices = np.concatenate([old.vertices, corners])
    faces = np.concatenate([old.faces, np.array([(0, 1, 3), (0, 3, 2)]) + len(old.vertices)])
    surface = Surface(vertices, _with_area(vertices, faces), _paint(paint), _from_above(vertices))
    return Mesh((surface,), mesh.pieces)


def _skin(rings: Array, paint: Paint, downward: Array) -> Surface:
    """Joins each ring of (rings, round, 3) to the next."""
    index = np.arange(rings[..., 0].size).reshape(rings.shape[:2])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    faces = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    widest = rings[np.ptp(rings, axis=1).sum(axis=1).argmax()]
    way = np.r_[0, np.linalg.norm(np.diff(widest, axis=0), axis=1).cumsum()]
    uv = np.stack(np.meshgrid(way / way[-1], 0.01 + 0.98 * downward), axis=-1).reshape(-1, 2)
    vertices = rings.reshape(-1, 3)
    return Surface(vertices, _with_area(vertices, faces), _paint(paint), uv)


def _with_area(vertices: Array, faces: np.ndarray) -> np.ndarray:
    a, b, c = vertices[faces.T]
    return np.asarray(faces[np.linalg.norm(np.cross(b - a, c - a), axis=1) > 1e-6])


def _paint(paint: Paint) -> Vector | Picture:
    if isinstance(paint, Label):
        return np.asarray(paint.image)
    red, green, blue = (channel / 255 for channel in ImageColor.getrgb(paint))
    return red, green, blue
