"""Cuts a shape into convex pieces, since MuJoCo collides with a mesh's hull."""

import heapq
from functools import lru_cache
from itertools import count

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull
from ta_core.signals import Array

from ta_sim.meshes.mesh import Mesh

MAX_PIECES = 48

_VOXELS, _SAMPLES = 64, 80_000
_BULGE = 1.9
"""How far a piece may reach into free space, in voxels."""


@lru_cache(maxsize=32)
def convex_pieces(mesh: Mesh) -> tuple[Array, ...]:
    """Halves the piece that fills most free space, until none fills much.

    Space is free if it can be seen along an axis, so holes and flipped faces do no harm.
    """
    low, pitch = mesh.bounds[0], max(mesh.extents) / _VOXELS
    skin = (mesh.sample(_SAMPLES) - low) / pitch
    touched = np.zeros(skin.max(axis=0).astype(int) + 1, bool)
    touched[tuple(skin.astype(int).T)] = True
    solid = np.ones_like(touched)
    for axis in range(3):
        solid &= np.logical_or.accumulate(touched, axis)
        solid &= np.flip(np.logical_or.accumulate(np.flip(touched, axis), axis), axis)
    depths = ndimage.distance_transform_edt(~solid) + 0.5
    free = np.argwhere(depths > _BULGE) + 0.5
    order = count()

    def rated(points: Array) -> tuple[int, int, Array, Array]:
        """The most negative rating goes to the piece with most free voxels in it."""
        hull = ConvexHull(points, qhull_options="QJ")
        near = free[((free > hull.min_bound) & (free < hull.max_bound)).all(axis=1)]
        near = near[:: (stride := len(near) // 2000 + 1)]
        filled = (near @ hull.equations[:, :3].T + hull.equations[:, 3] < 0).all(axis=1).sum()
        return -stride * int(filled), next(order), points, points[hull.vertices]

    pieces = [rated(np.concatenate([skin[::4], np.argwhere(solid & ~touched)[::4] + 0.5]))]
    while pieces[0][0] and len(pieces) < MAX_PIECES:
        cuts = [[*map(rated, halves)] for halves in _halvings(heapq.heappop(pieces)[2])]
        for half in max(cuts, key=lambda cut: cut[0][0] + cut[1][0], default=[]):
            heapq.heappush(pieces, half)
    return tuple(low + pitch * _thick(piece[3]) for piece in pieces)


def _halvings(points: Array) -> list[tuple[Array, Array]]:
    """Across each axis; and just over the bottom, which parts a floor from its walls."""
    low, high = points.min(axis=0), points.max(axis=0)
    cuts = [*enumerate((low + high) / 2), (2, low[2] + 0.12 * (high[2] - low[2]))]
    sides = [points[:, axis] < at for axis, at in cuts]
    return [(points[s], points[~s]) for s in sides if min(s.sum(), (~s).sum()) >= 8]


def _thick(corners: Array) -> Array:
    """MuJoCo refuses a piece with no volume."""
    axes = np.linalg.svd(corners - corners.mean(axis=0), full_matrices=False)[2]
    if np.ptp(corners @ axes[2]) > 0.3:
        return corners
    return np.concatenate([corners + 0.15 * axes[2], corners - 0.15 * axes[2]])
