"""Fitting a cube, cylinder or sphere to the part of it that can be seen.

Its own points must lie on its surface, and it must stay out of the space that the camera sees
through, out of its neighbours, and out of the table. Many poses are fitted at once.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import starmap

import numpy as np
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
    turn,
)

SIZES = (0.018, 0.13)

_NOISE = 0.003
"""A ray is taken to be free up to this far before the point where it ends."""
_GRAZE = 0.0005
"""How deep it may reach into a neighbour for free."""
_SNAP = 0.01
"""How far from a support's top a bottom is still drawn to it."""
_PRIORS = np.array([30, 30, 3, 6, 10], np.float32)
"""How many points each of the `_contacts` is worth."""
_STEPS = np.diag([1e-4, 1e-4, 1e-4, 1e-4, 4e-3]).astype(np.float32)
_MAX_STEPS = 80
_LOTS = np.random.default_rng(0).random(10_007, np.float32)
"""Each pixel draws one. Thinning at random avoids the stripes that a fixed stride makes."""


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
    ranks: tuple[Floats, Floats]
    """(n,) and (m,): the least count of points at which `thinned` keeps each point and ray."""

    def thinned(self, count: int) -> "Evidence":
        """With about so many points at most, and rays to match."""
        points, rays = (np.flatnonzero(ranks < count) for ranks in self.ranks)
        return replace(
            self,
            points=self.points.take(points, axis=1),
            rays=self.rays.take(rays, axis=1),
            free=self.free[rays],
            rim=self.rim[rays],
            ranks=(self.ranks[0][points], self.ranks[1][rays]),
        )


def gather(
    view: View,
    window: Window,
    own: Mask,
    color: int,
    spot: Sequence[float],
    others: Sequence[Solid],
) -> Evidence:
    """Evidence for a solid at about `spot` (x, y).

    `own` is a mask over `window` of the pixels that may show it.
    """
    optics = view.optics
    measured = view.depth[window] > 0
    surface = optics.pixels(window, own & measured)
    rim = optics.pixels(window, own & ~shrink(own, 1))
    outline = optics.pixels(window, grow(own, 2) & ~own)
    beyond = optics.pixels(window, grow(own, 7) & ~grow(own, 6))
    # In front of its own colour, an outline shows only as a gap in depth.
    beside_gaps = optics.pixels(window, own & measured & grow(~measured, 1))
    groups = (rim, 2), (outline, 1), (beyond, 3), (beside_gaps, 2), (surface[::3], 3)
    pixels = np.concatenate([group for group, _ in groups])
    depth = view.depth.take(pixels)
    on_rim = np.arange(len(pixels)) < len(rim)
    # In a gap in depth, its own colour is somewhere above the table, and the table's is on it.
    other_color = view.color.take(pixels) != color
    to_table = on_rim | (view.backdrop.take(pixels) & other_color & ~view.arm.take(pixels))
    depth = np.where((depth == 0) & to_table, optics.table.take(pixels), depth)
    abutting = view.raised.take(pixels) & other_color
    gaps = {o: math.dist(o.centre[:2], spot) - o.width / 2 for o in others}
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
        ranks=(_ranks(surface, 1), np.concatenate(list(starmap(_ranks, groups)))),
    )


def _ranks(pixels: Pixels, rarity: int) -> Floats:
    """A random order for pixels, of which one is wanted for every `rarity` points."""
    return _LOTS.take(pixels % len(_LOTS)) * (rarity * len(pixels))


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
    half = poses[:, 3:4] / 2
    local, passes, room = _set_against(label, poses, evidence)
    # Matching the outline tells the end of a row from its middle, which has as many points.
    inside = edge_distance(label, local, half) > 0.001
    explained = (_bump(distance(label, local, half), tolerance) * inside).sum(axis=-1)
    traced = _bump(passes[:, evidence.rim], 0.7 * tolerance).sum(axis=-1)
    trespass = np.minimum(np.hstack([passes * ~evidence.rim, room + _GRAZE]), 0)
    against = np.minimum((trespass / tolerance) ** 2, 2).sum(axis=-1)
    sunk = poses[:, 2] - poses[:, 3] / 2 < -tolerance
    return np.where(sunk, -np.inf, explained + 2 * traced - 6 * against)


def refine(label: str, poses: Floats, evidence: Evidence, tolerances: Sequence[float]) -> Floats:
    """Improve poses (h, 5) by reweighted Gauss-Newton, one step for each tolerance."""
    steps = _STEPS if label == "cube" else _STEPS[:4]
    probes, damping = np.vstack([np.zeros((1, 5), np.float32), steps]), 5e-9 * np.eye(len(steps))
    sides = np.where(evidence.rim, np.float32(1), np.float32(-1))
    for tolerance in tolerances:
        probed = poses[:, None] + probes
        (x, y, z), passes, room = _set_against(label, probed, evidence)
        surface = distance(label, (x, y, z), probed[..., 3:4] / 2)
        # A ray on the rim is wrong if it misses, and any other if it hits.
        outline, taken = np.maximum(sides * passes, 0), np.minimum(room + _GRAZE, 0)
        contacts = _contacts(probed, room, evidence)
        local, half = (x[:, 0], y[:, 0], z[:, 0]), poses[:, 3:4] / 2
        priors = _PRIORS * _tukey(contacts[:, 0], _SNAP)
        priors[:, -1:] *= _may_be_in_tower(label, poses, local, evidence)
        # Far points are a neighbour's and lose all say; trespassing never does. Points at an edge
        # may lie on a twin's flush face, and would stretch the solid into it.
        weights = [
            _tukey(surface[:, 0], tolerance) * (edge_distance(label, local, half) > _NOISE),
            np.where(evidence.rim, _tukey(outline[:, 0], 0.7 * tolerance), _huber(outline[:, 0])),
            _huber(taken[:, 0]),
            priors,
            np.full_like(half, 0.01),
        ]
        unusual = probed[..., 3:4] - evidence.usual
        residuals = np.concatenate([surface, outline, taken, contacts, unusual], axis=-1)
        jacobian = residuals[:, 1:] - residuals[:, :1]
        weighted = jacobian * np.hstack(weights)[:, None]
        normal = weighted @ jacobian.transpose(0, 2, 1) + damping
        change = np.linalg.solve(normal, -weighted @ residuals[:, 0, :, None])[..., 0]
        poses = poses + (change.clip(-_MAX_STEPS, _MAX_STEPS) @ steps).astype(np.float32)
        poses[:, 3] = poses[:, 3].clip(*SIZES)
    return poses


def _set_against(label: str, poses: Floats, evidence: Evidence) -> tuple[Triple, Floats, Floats]:
    """For poses (..., 5): its points in their frames, and how far each ray and each of its
    neighbours' points stays outside the shape, (..., m) and (..., k)."""
    count, half = evidence.points.shape[1], poses[..., 3:4] / 2
    every = np.concatenate([evidence.points, evidence.taken, evidence.origin], axis=1)
    x, y, z = (every[k] - poses[..., k : k + 1] for k in range(3))
    rays: Triple = evidence.rays[0], evidence.rays[1], evidence.rays[2]
    if label == "cube":
        (x, y, z), rays = turn(poses, (x, y, z)), turn(poses, rays)
    points, taken, origin = (
        (x[..., part], y[..., part], z[..., part])
        for part in (slice(count), slice(count, -1), slice(-1, None))
    )
    return points, passing(label, origin, rays, half, evidence.free), distance(label, taken, half)


def _contacts(poses: Floats, room: Floats, evidence: Evidence) -> Floats:
    """(..., 5): how far each pose is from what `_PRIORS` draw it to."""
    size = poses[..., 3:4]
    bottom, top = poses[..., 2:3] - size / 2, poses[..., 2:3] + size / 2
    # A tower of one colour shows no joints, but most likely holds a whole number of twins.
    tower = np.maximum(top - evidence.floors[0], size)
    gaps = [
        _beyond_nearest(bottom, evidence.floors),
        _beyond_nearest(top, evidence.ceilings),
        2 * room.min(axis=-1, keepdims=True, initial=1),
        4 * _beyond_nearest(size, evidence.sizes),
        4 * (size - tower / np.rint(tower / size)),
    ]
    return np.concatenate(gaps, axis=-1)


def _may_be_in_tower(label: str, poses: Floats, points: Triple, evidence: Evidence) -> Mask:
    """(h, 1): whether it is of the usual size, stands alone, or has sides that go on below it."""
    half = poses[:, 3:4] / 2
    plain = np.abs(2 * half - evidence.usual) < _NOISE / 2
    likely = plain | (poses[:, 2:3] - evidence.floors[0] < 1.5 * half)
    return likely if likely.all() else likely | _goes_on(label, points, half)


def _goes_on(label: str, points: Triple, half: Floats) -> Mask:
    """(..., 1): whether its sides go on below it without a step. Points are in its frame."""
    x, y, z = points
    below = z < -half - _NOISE
    flush = below & (np.abs(distance(label, (x, y, np.zeros(1, np.float32)), half)) < 0.7 * _NOISE)
    return np.asarray(
        flush.sum(axis=-1, keepdims=True) > 0.6 * below.sum(axis=-1, keepdims=True) + 2
    )


def _beyond_nearest(values: Floats, marks: Floats) -> Floats:
    """For values (..., 1), the offset from the nearest of the marks."""
    return values - marks[np.abs(values - marks).argmin(axis=-1, keepdims=True)]


def _bump(residuals: Floats, tolerance: float) -> Floats:
    return np.maximum(1 - (residuals / tolerance) ** 2, 0)


def _tukey(residuals: Floats, tolerance: float) -> Floats:
    return _bump(residuals, tolerance) ** 2


def _huber(residuals: Floats) -> Floats:
    return 1 / np.maximum(np.abs(residuals) / 0.0015, 1)
