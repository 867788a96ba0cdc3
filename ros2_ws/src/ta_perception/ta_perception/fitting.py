"""Fitting a cube, cylinder or sphere to the part of it that can be seen.

Its own points must lie on its surface, and it must stay out of the space that the camera sees
through, out of its neighbours, and out of the table. Many poses are fitted at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ta_core.scene import BOWL_FLOOR
from ta_perception.colors import GREY
from ta_perception.solids import Floats, Solid, along, distance, span, to_local, turn
from ta_perception.view import Mask, Pixels, View, Window, grow

SIZES = (0.018, 0.13)
USUAL_SIZE = 0.04

_NOISE = 0.003
"""A ray is taken to be free up to this far before the point where it ends."""
_SNAP = 0.008
"""How far from a support's top a bottom is still drawn to it."""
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
    blind: Mask
    """(m,): the rays that show its colour but have no depth."""
    taken: Floats
    """(3, k): points on its neighbours."""
    levels: Floats
    """The heights at which it could stand."""


def gather(view: View, window: Window, own: Mask, others: Sequence[Solid], limit: int) -> Evidence:
    """Evidence for a solid that shows in `own`, a mask over `window`, from `limit` points."""
    optics = view.optics
    measured = view.depth[window] > 0
    surface = _thin(optics.pixels(window, own & measured), limit)
    blind = _thin(optics.pixels(window, own & ~measured), limit // 3)
    outline = _thin(optics.pixels(window, grow(own, 2) & ~own), limit)
    pixels = np.concatenate([blind, outline, surface[::3]])
    depth = view.depth.take(pixels)
    table = (depth == 0) & (view.color.take(pixels) == GREY) & ~view.arm.take(pixels)
    skins = [other.skin() for other in others if other.label != "bowl"]
    levels = [BOWL_FLOOR if other.label == "bowl" else other.top for other in others]
    return Evidence(
        origin=optics.origin,
        points=view.points(surface),
        rays=optics.rays_at(pixels),
        free=np.where(table, optics.table.take(pixels), depth) - np.float32(_NOISE),
        blind=np.arange(len(pixels)) < len(blind),
        taken=np.concatenate([np.empty((3, 0), np.float32), *skins], axis=1),
        levels=np.array(levels if BOWL_FLOOR in levels else [0.0, *levels], np.float32),
    )


def score(label: str, poses: Floats, evidence: Evidence, tolerance: float) -> Floats:
    """For poses (h, 5): about how many points each explains, less what speaks against it."""
    surface, outline, taken, _ = _residuals(label, poses, evidence)
    explained = np.maximum(1 - (surface / tolerance) ** 2, 0).sum(axis=-1)
    against = np.minimum((np.minimum(np.c_[outline, taken], 0) / tolerance) ** 2, 2).sum(axis=-1)
    sunk = poses[:, 2] - poses[:, 3] / 2 < -tolerance
    return np.where(sunk, -np.inf, explained - against)


def refine(label: str, poses: Floats, evidence: Evidence, tolerances: Sequence[float]) -> Floats:
    """Improve poses (h, 5) by reweighted Gauss-Newton, one step for each tolerance."""
    steps = _STEPS if label == "cube" else _STEPS[:4]
    probes = np.vstack([np.zeros((1, 5), np.float32), steps])
    for tolerance in tolerances:
        surface, outline, taken, standing = _residuals(label, poses[:, None] + probes, evidence)
        # Far points are a neighbour's and lose all say; trespassing never does.
        weights = np.c_[
            _tukey(surface[:, 0], tolerance),
            np.where(outline[:, 0] > 0, _tukey(outline[:, 0], tolerance), _huber(outline[:, 0])),
            _huber(taken[:, 0]),
            30 * np.where(standing[:, 0] < 0, 1, _tukey(standing[:, 0], _SNAP)),
            np.full(len(poses), 0.01),
        ]
        unusual = (poses[:, None] + probes)[..., 3:4] - USUAL_SIZE
        residuals = np.concatenate([surface, outline, taken, standing, unusual], axis=-1)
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
    enter, leave = span(label, origin, rays, half)
    closest = (enter + leave) / 2
    depth = np.where(evidence.blind, closest, np.minimum(closest, evidence.free))
    passing = distance(label, along(origin, rays, depth), half)
    outline = np.where(evidence.blind, np.maximum(passing, 0), np.minimum(passing, 0))
    taken = np.minimum(distance(label, to_local(poses, evidence.taken), half) + 0.0005, 0)
    above = poses[..., 2:3] - half - evidence.levels
    standing = np.take_along_axis(above, np.abs(above).argmin(axis=-1)[..., None], axis=-1)
    floating = (np.abs(standing) > _SNAP) & (above.max(axis=-1, keepdims=True) > 0)
    return surface, outline, taken, np.where(floating, np.float32(_SNAP), standing)


def _tukey(residuals: Floats, tolerance: float) -> Floats:
    return np.maximum(1 - (residuals / tolerance) ** 2, 0) ** 2


def _huber(residuals: Floats) -> Floats:
    return 1 / np.maximum(np.abs(residuals) / 0.0015, 1)


def _thin(pixels: Pixels, limit: int) -> Pixels:
    """At most `limit` pixels. Picking at random avoids the stripes that a fixed stride makes."""
    if len(pixels) <= limit:
        return pixels
    return np.random.default_rng(0).choice(pixels, limit, replace=False)
