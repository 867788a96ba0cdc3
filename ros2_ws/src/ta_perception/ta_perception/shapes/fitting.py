"""Fitting a cube, cylinder or sphere to the part of it that can be seen.

Its own points must lie on its surface, and it must stay out of the space that the camera sees
through, out of its neighbours, and out of the table. Many poses are fitted at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from ta_core.scene import BOWL_FLOOR

from ta_perception.image.optics import Mask, Pixels, Window
from ta_perception.image.view import View, grow, shrink
from ta_perception.solids.solid import (
    Floats,
    Solid,
    Triple,
    distance,
    edge_distance,
    passing,
    to_local,
    turn,
)

SIZES = (0.018, 0.13)

_NOISE = 0.003
"""A ray is taken to be free up to this far before the point where it ends."""
_SNAP = 0.01
"""How far from a support's top a bottom is still drawn to it."""
_PRIORS = np.array([30, 30, 3, 6, 10])
"""How many points each of the priors in `_residuals` is worth."""
_STEPS = np.diag([1e-4, 1e-4, 1e-4, 1e-4, 4e-3]).astype(np.float32)
_MAX_STEPS = 80


@dataclass(frozen=True)
class Evidence:
    """What an image says about one solid."""

    origin: Floats
    points: Floats
    """(3, n): points of its colour, some of which may be a neighbour's."""
    rays: Floats
    """(3, m): rays around its outline and across it."""
    free: Floats
    """(m,): the depth up to which each ray is empty."""
    rim: Mask
    """(m,): the rays just inside its outline, which must have met it by that depth."""
    taken: Floats
    """(3, k): points on its neighbours."""
    floors: Floats
    """The heights at which it could stand. The first is that of the table, or of a wide top."""
    ceilings: Floats
    """The heights of the undersides that it could carry."""
    sizes: Floats
    """Those of its neighbours of the usual size. If it measures nearly that, it is one more."""
    usual: float
    """The size to go to, where all else leaves it open."""


def gather(
    view: View,
    window: Window,
    own: Mask,
    color: int,
    spot: ArrayLike,
    others: Sequence[Solid],
    limit: int,
) -> Evidence:
    """Evidence from up to `limit` points for a solid at about `spot` (x, y).

    `own` is a mask over `window` of the pixels that may show it.
    """
    optics = view.optics
    measured = view.depth[window] > 0
    surface = _thin(optics.pixels(window, own & measured), limit)
    rim = _thin(optics.pixels(window, own & ~shrink(own, 1)), limit // 2)
    outline = _thin(optics.pixels(window, grow(own, 2) & ~own), limit)
    beyond = _thin(optics.pixels(window, grow(own, 7) & ~grow(own, 6)), limit // 3)
    # In front of its own colour, an outline shows only as a gap in depth.
    beside_gaps = _thin(optics.pixels(window, own & measured & grow(~measured, 1)), limit // 2)
    pixels = np.concatenate([rim, outline, beyond, beside_gaps, surface[::3]])
    depth = view.depth.take(pixels)
    on_rim = np.arange(len(pixels)) < len(rim)
    # In a gap in depth, its own colour is somewhere above the table, and the table's is on it.
    other_color = view.color.take(pixels) != color
    to_table = on_rim | (view.backdrop.take(pixels) & other_color & ~view.arm.take(pixels))
    depth = np.where((depth == 0) & to_table, optics.table.take(pixels), depth)
    abutting = view.raised.take(pixels) & other_color
    gaps = {o: np.linalg.norm(np.subtract(o.centre[:2], spot)) - o.width / 2 for o in others}
    in_bowl = any(o.label == "bowl" and gap < 0 for o, gap in gaps.items())
    column = [o for o, gap in gaps.items() if o.label != "bowl" and gap < 0.012]
    skins = [other.skin() for other in others if other.label != "bowl"]
    points = view.points(surface)
    ground = _ground(view, points, beyond) or BOWL_FLOOR * in_bowl
    return Evidence(
        origin=optics.origin,
        points=points,
        rays=optics.rays_at(pixels),
        free=np.where(on_rim | abutting, depth, depth - np.float32(_NOISE * optics.slack)),
        rim=on_rim,
        taken=np.concatenate([np.empty((3, 0), np.float32), *skins], axis=1),
        floors=np.array([ground, *(o.top for o in column)], np.float32),
        ceilings=np.array([-1, *(o.bottom for o in column)], np.float32),
        sizes=np.array(
            [-1, *(o.width for o in others if abs(o.width - optics.usual) < 0.001)], np.float32
        ),
        usual=optics.usual,
    )


def _ground(view: View, points: Floats, around: Pixels) -> float:
    """The height of a level surface around the points, such as a book or a tray; else zero."""
    ring = view.points(around[view.smooth.take(around) > 0], smooth=True)
    if not (ring.size and points.size):
        return 0.0
    middle, reach = points[:2].mean(axis=1, keepdims=True), np.ptp(points[:2], axis=1).max()
    heights = ring[2, np.hypot(*(ring[:2] - middle)) < reach / 2 + 0.02]
    level = float(np.median(heights)) if len(heights) > 10 else 0.0
    wide = np.count_nonzero(np.abs(heights - level) < _NOISE) > 0.6 * len(heights)
    return (
        level if wide and _NOISE * view.optics.slack < level < points[2].max() - SIZES[0] else 0.0
    )


def score(label: str, poses: Floats, evidence: Evidence, tolerance: float) -> Floats:
    """For poses (h, 5): about how many points each explains, less what speaks against it."""
    surface, passes, taken, _ = _residuals(label, poses, evidence)
    # Matching the outline tells the end of a row from its middle, which has as many points.
    inset = edge_distance(label, to_local(poses, evidence.points), poses[:, 3:4] / 2)
    explained = (_bump(surface, tolerance) * (inset > 0.001)).sum(axis=-1)
    traced = _bump(passes[:, evidence.rim], 0.7 * tolerance).sum(axis=-1)
    trespass = np.minimum(np.c_[passes[:, ~evidence.rim], taken], 0)
    against = np.minimum((trespass / tolerance) ** 2, 2).sum(axis=-1)
    sunk = poses[:, 2] - poses[:, 3] / 2 < -tolerance
    return np.where(sunk, -np.inf, explained + 2 * traced - 6 * against)


def refine(label: str, poses: Floats, evidence: Evidence, tolerances: Sequence[float]) -> Floats:
    """Improve poses (h, 5) by reweighted Gauss-Newton, one step for each tolerance."""
    steps = _STEPS if label == "cube" else _STEPS[:4]
    probes = np.vstack([np.zeros((1, 5), np.float32), steps])
    for tolerance in tolerances:
        surface, passes, taken, contacts = _residuals(label, poses[:, None] + probes, evidence)
        outline = np.where(evidence.rim, np.maximum(passes, 0), np.minimum(passes, 0))
        # Points at an edge may lie on a twin's flush face, and would stretch the solid into it.
        local = to_local(poses, evidence.points)
        inset = edge_distance(label, local, poses[:, 3:4] / 2)
        half = poses[:, 3:4] / 2
        plain = np.abs(2 * half - evidence.usual) < _NOISE / 2
        alone = poses[:, 2:3] - evidence.floors[0] < 1.5 * half
        in_tower = plain | alone | _goes_on(label, local, half)
        priors = _PRIORS * np.c_[np.ones((len(poses), 4)), in_tower]
        # Far points are a neighbour's and lose all say; trespassing never does.
        weights = np.c_[
            _tukey(surface[:, 0], tolerance) * (inset > _NOISE),
            np.where(
                outline[:, 0] > 0, _tukey(outline[:, 0], 0.7 * tolerance), _huber(outline[:, 0])
            ),
            _huber(taken[:, 0]),
            priors * _tukey(contacts[:, 0], _SNAP),
            np.full(len(poses), 0.01),
        ]
        unusual = (poses[:, None] + probes)[..., 3:4] - evidence.usual
        residuals = np.concatenate([surface, outline, taken, contacts, unusual], axis=-1)
        jacobian = (residuals[:, 1:] - residuals[:, :1]).astype(float)
        weighted = jacobian * weights[:, None]
        normal = weighted @ jacobian.transpose(0, 2, 1) + 5e-9 * np.eye(len(steps))
        change = np.linalg.solve(normal, -weighted @ residuals[:, 0, :, None])[..., 0]
        poses = poses + (np.clip(change, -_MAX_STEPS, _MAX_STEPS) @ steps).astype(np.float32)
        poses[:, 3] = np.clip(poses[:, 3], *SIZES)
    return poses


def _residuals(label: str, poses: Floats, evidence: Evidence) -> tuple[Floats, ...]:
    """For poses (..., 5), four arrays (..., n) of distances that are zero for a perfect fit."""
    half = poses[..., 3:4] / 2
    surface = distance(label, to_local(poses, evidence.points), half)
    origin, rays = to_local(poses, evidence.origin), turn(poses, evidence.rays)
    passes = passing(label, origin, rays, half, evidence.free)
    room = distance(label, to_local(poses, evidence.taken), half)
    bottom, top = poses[..., 2:3] - half, poses[..., 2:3] + half
    # A tower of one colour shows no joints, but most likely holds a whole number of twins.
    tower = np.maximum(top - evidence.floors[0], 2 * half)
    contacts = [
        _least(bottom - evidence.floors),
        _least(top - evidence.ceilings),
        2 * room.min(axis=-1, keepdims=True, initial=1),
        4 * _least(2 * half - evidence.sizes),
        4 * (2 * half - tower / np.round(tower / (2 * half))),
    ]
    return surface, passes, np.minimum(room + 0.0005, 0), np.concatenate(contacts, axis=-1)


def _goes_on(label: str, points: Triple, half: Floats) -> Mask:
    """(..., 1): whether its sides go on below it without a step. Points are in its frame."""
    x, y, z = points
    below = z < -half - _NOISE
    flush = below & (np.abs(distance(label, (x, y, np.zeros(1, np.float32)), half)) < 0.7 * _NOISE)
    return np.asarray(
        flush.sum(axis=-1, keepdims=True) > 0.6 * below.sum(axis=-1, keepdims=True) + 2
    )


def _least(offsets: Floats) -> Floats:
    return np.take_along_axis(offsets, np.abs(offsets).argmin(axis=-1)[..., None], axis=-1)


def _bump(residuals: Floats, tolerance: float) -> Floats:
    return np.maximum(1 - (residuals / tolerance) ** 2, 0)


def _tukey(residuals: Floats, tolerance: float) -> Floats:
    return _bump(residuals, tolerance) ** 2


def _huber(residuals: Floats) -> Floats:
    return 1 / np.maximum(np.abs(residuals) / 0.0015, 1)


def _thin(pixels: Pixels, limit: int) -> Pixels:
    """At most `limit` pixels. Picking at random avoids the stripes that a fixed stride makes."""
    if len(pixels) <= limit:
        return pixels
    return np.random.default_rng(0).choice(pixels, limit, replace=False)
