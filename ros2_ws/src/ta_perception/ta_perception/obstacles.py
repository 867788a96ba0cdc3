"""Boxes around whatever fits no shape.

Any block can be paved with small cubes, so a heap of one colour that is only explained with
crumbs and scraps is taken to be one thing.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components

from ta_perception.footprint import Footprint, Found
from ta_perception.patches import crop, find_patches
from ta_perception.solids import CONVEX, OBSTACLE, Solid
from ta_perception.view import Mask, Pixels, View, grow

_CRUMB = 0.023
"""The width below which a solid that touches its own colour is suspect."""
_JUMBLE = 6
"""More touching solids than this, of one colour but assorted sizes, are suspect."""
_MAX_SCRAPS = 0.1
_TOUCHING = 0.005
_TOLERANCE = 0.008


def with_obstacles(view: View, found: Found, pending: Mask, hints: Sequence[Solid]) -> Found:
    """`found`, with obstacles for the `pending` pixels and in place of implausible heaps.

    A solid that is where one of the `hints` was is trusted.
    """
    shown = {
        solid: footprint.explained(view)
        for solid, footprint in found.items()
        if solid.label in CONVEX and not any(solid.coincides(hint) for hint in hints)
    }
    for patch in find_patches(view, pending):
        window, mask = crop(view, patch)
        color = int(view.color.take(patch[0]))
        edged = grow(mask, 1) & pending[window] & (view.color[window] == color)
        pixels = view.optics.pixels(window, edged)
        shown[_box(view, pixels, color)[0]] = pixels

    result = dict(found)
    for heap in _heaps(view, shown):
        if _is_paving({solid: len(shown[solid]) for solid in heap}):
            result = {solid: result[solid] for solid in result if solid not in heap}
            regions = [np.concatenate([shown[solid] for solid in heap])]
        else:
            regions = [shown[solid] for solid in heap if solid.label == OBSTACLE]
        result.update(_box(view, pixels, heap[0].color) for pixels in regions)
    return result


def _is_paving(heap: dict[Solid, int]) -> bool:
    """Whether solids, each with its count of pixels, are more likely the pieces of one thing."""
    widths = [solid.width for solid in heap if solid.label in CONVEX]
    scraps = sum(count for solid, count in heap.items() if solid.label == OBSTACLE)
    crumbs = len(heap) > 1 and min(widths, default=1) < _CRUMB
    jumble = len(widths) > _JUMBLE and len({round(width / 0.005) for width in widths}) > 2
    return crumbs or jumble or scraps > _MAX_SCRAPS * sum(heap.values())


def _heaps(view: View, shown: dict[Solid, Pixels]) -> list[list[Solid]]:
    """The solids in groups that are of one colour and touch."""
    solids = list(shown)
    touching = np.zeros((len(solids),) * 2, bool)
    for i, j in np.ndindex(touching.shape):
        a, b = solids[i], solids[j]
        if i != j and a.color == b.color and a.is_near(b):
            gaps = a.distance(view.points(shown[b], smooth=True))
            touching[i, j] = a.label in CONVEX and gaps.min(initial=1) < _TOUCHING
    count, heaps = connected_components(touching, directed=False) if solids else (0, [])
    return [[solids[i] for i in np.flatnonzero(np.equal(heaps, k))] for k in range(count)]


def _box(view: View, pixels: Pixels, color: int) -> tuple[Solid, Footprint]:
    """The smallest upright box around some pixels. The unseen space under them counts as full."""
    pixels = np.unique(pixels[view.raised.take(pixels)])
    points = view.points(pixels, smooth=True)
    (x, y), (length, width), angle = cv2.minAreaRect(np.ascontiguousarray(points[:2].T) * 1000)
    top = float(points[2].max())
    extents = (length / 1000, width / 1000, top)
    box = Solid(OBSTACLE, color, (x / 1000, y / 1000, top / 2), extents, float(np.radians(angle)))
    return box, Footprint(pixels, view.smooth.take(pixels), _TOLERANCE, color)
