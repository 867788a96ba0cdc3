"""Tells real cubes, cylinders and spheres from pieces of a larger thing that merely fit one.

Any block can be paved with small cubes, a bottle's cap is a cylinder, and so is half of a can.
"""

from collections.abc import Sequence
from itertools import combinations, starmap

import numpy as np
from scipy.sparse.csgraph import connected_components
from ta_core.scene import BOWL_FLOOR, CONTACT

from ta_perception.detector import Split
from ta_perception.image.footprint import Footprint, Found
from ta_perception.image.optics import NO_PIXELS, Mask, Pixels
from ta_perception.image.patches import crop, find_lumps, find_patches
from ta_perception.image.view import View, grow
from ta_perception.solids.solid import CONVEX, Floats, Solid
from ta_perception.solids.support import floor_under

_CRUMB = 0.575
"""Below this share of the usual size, a solid that touches its own colour is suspect."""
_JUMBLE = 6
"""More touching solids than this, of one colour but assorted sizes, are suspect."""
_MAX_SCRAPS = 0.1
_TOUCHING = 0.005
_FLUSH = 0.002
_FEW = 10
"""Pixels."""
_EXPOSED = 0.85


def pavings(view: View, suspects: Found, leftover: Mask, sizes: Sequence[float]) -> list[Solid]:
    """The solids in heaps of one colour that are better taken for one thing.

    `sizes` are the usual one, and those that are known to occur.
    """
    shown = {solid: footprint.explained(view) for solid, footprint in suspects.items()}
    scraps = [_edged(view, patch, leftover) for patch in find_patches(view, leftover)]
    heaps, doubted = _heaps(view, shown), []
    sizes = [*sizes, *(heap[0].width for heap in heaps if len(heap) == 1)]
    for heap in heaps:
        widths = np.array([solid.width for solid in heap])
        spare = sum(len(s) for s in scraps if any(_touches(view, solid, s) for solid in heap))
        crumbs = (len(heap) > 1 or spare > 0) and widths.min() < _CRUMB * sizes[0]
        jumble = len(heap) > _JUMBLE and len(set(np.round(widths / 0.005))) > 2
        total = spare + sum(len(shown[solid]) for solid in heap)
        skirts = [_skirt(view, solid, leftover) / max(len(shown[solid]), 1) for solid in heap]
        ragged = spare > _MAX_SCRAPS * total or max(skirts) > _MAX_SCRAPS / 2
        odd = [solid for solid in heap if not _is_familiar(solid.width, sizes)]
        if crumbs or jumble or ragged or any(starmap(_shows_no_joint, combinations(odd, 2))):
            # One that is in plain view may yet stand on the rest; `parts` decides.
            doubted += [
                solid
                for solid in heap
                if not (_is_familiar(solid.width, sizes[:1]) and _exposed(view, suspects[solid]))
                or total < 3 * len(shown[solid])
            ]
    return doubted


def parts(
    view: View,
    suspects: Found,
    leftover: Mask,
    split: Split,
    known: Sequence[Solid],
    sizes: Sequence[float],
) -> list[Solid]:
    """The solids that run into leftover pixels, and do not plainly stand apart from them."""
    lumps = np.concatenate([NO_PIXELS, *find_lumps(view, leftover)])
    points, owners = view.points(lumps, smooth=True), split.owners.take(lumps)
    sure = list(known)
    doubted: list[Solid] = []
    for solid in sorted(suspects, key=lambda solid: solid.bottom):
        footprint = suspects[solid]
        owner = split.owner(footprint.explained(view))
        joined = ((owners == owner) & (owner > 0)) | (view.color.take(lumps) == solid.color)
        touching = solid.distance(points) < 2 * _TOUCHING
        if split.label(owner) not in ("", solid.label):
            apart = False
        elif solid.label == "bowl":
            apart = True
        elif solid.width < _CRUMB * sizes[0]:
            apart = not touching.any()
        elif _is_familiar(solid.width, sizes):
            # Many bottles and cans are a column of such cylinders under a cap.
            joined |= solid.label == "cylinder"
            # A ball fits into any corner, so it must be in plain view.
            clean = solid.label != "sphere" or _exposed(view, footprint)
            apart = (joined & touching).sum() <= _FEW or (
                clean and _stands_out(solid, points, sure)
            )
        else:
            # Few things have a part that fits a cube closely, and many one that fits a ball.
            is_cube = solid.label == "cube"
            clean = _exposed(view, footprint) and (is_cube or not joined[touching].any())
            few = max(_FEW, _MAX_SCRAPS * len(footprint.pixels) * is_cube)
            apart = touching.sum() <= few or (clean and _stands_out(solid, points, sure))
        (sure if apart else doubted).append(solid)
    return doubted


def _stands_out(solid: Solid, rest: Floats, sure: Sequence[Solid]) -> bool:
    """Whether it is no end, corner or half of what the points (3, n) lie on."""
    gaps = solid.distance(rest)
    beside = rest[:, gaps < 2 * _TOUCHING]
    capped = (_sideways(solid, beside) < _FLUSH) & (beside[2] > solid.top - _FLUSH)
    flush = np.abs(beside[2] - solid.top) < 1.5 * _FLUSH
    if np.count_nonzero(capped) > _FEW or (flush.sum() > 3 * _FEW and flush.mean() > 0.4):
        return False
    if solid.bottom - floor_under(solid, sure, solid.centre[2]) < CONTACT:
        return True
    ledge = (np.abs(rest[2] - solid.bottom) < 2 * _TOUCHING) & (gaps > 2 * _TOUCHING)
    return bool(np.count_nonzero(ledge) > 2 * _FEW)


def _sideways(solid: Solid, points: Floats) -> Floats:
    """The signed distance of points (3, n) from its outline, as seen from above."""
    return solid.distance(np.array([*points[:2], np.full_like(points[2], solid.centre[2])]))


def _exposed(view: View, footprint: Footprint) -> bool:
    """Whether next to none of it is hidden, or buried in something."""
    return len(footprint.explained(view)) > _EXPOSED * len(footprint.pixels)


def _is_familiar(width: float, sizes: Sequence[float]) -> bool:
    return bool(np.abs(width - np.array(sizes)).min() < _FLUSH)


def _shows_no_joint(a: Solid, b: Solid) -> bool:
    """Whether two that touch are flush, like the halves of a sponge or of a tall can."""
    if abs(a.width - b.width) > 2 * _FLUSH or "sphere" in (a.label, b.label):
        return False
    turned = abs(np.sin(2 * (a.yaw - b.yaw))) * a.width / 4
    return abs(a.top - b.top) < _FLUSH or (a.label == b.label and max(a.gap(b), turned) < _FLUSH)


def _skirt(view: View, solid: Solid, leftover: Mask) -> int:
    """How many leftover pixels of its colour carry its sides on down, too low to make a patch."""
    if solid.bottom < CONTACT:
        return 0
    window = view.optics.window(solid, margin=4 * _TOUCHING)
    own = leftover[window] & (view.color[window] == solid.color) & (view.smooth[window] > 0)
    points = view.points(view.optics.pixels(window, own), smooth=True)
    flush, z = np.abs(_sideways(solid, points)) < 1.5 * _FLUSH, points[2]
    return int(np.count_nonzero(flush & (z < solid.bottom - _FLUSH) & (z > BOWL_FLOOR + _FLUSH)))


def _edged(view: View, patch: Pixels, leftover: Mask) -> Pixels:
    window, mask = crop(view, patch)
    same = (view.color[window] == view.color.take(patch[0])) & view.raised[window]
    return view.optics.pixels(window, grow(mask, 1) & leftover[window] & same)


def _touches(view: View, solid: Solid, pixels: Pixels) -> bool:
    """Whether the pixels are of its colour, and reach it."""
    if not len(pixels) or view.color.take(pixels[0]) != solid.color:
        return False
    return bool(solid.distance(view.points(pixels, smooth=True)).min() < _TOUCHING)


def _heaps(view: View, shown: dict[Solid, Pixels]) -> list[list[Solid]]:
    """The convex solids, in groups that are of one colour and touch."""
    solids = [solid for solid in shown if solid.label in CONVEX]
    touching = [
        [a is not b and a.is_near(b) and _touches(view, a, shown[b]) for b in solids]
        for a in solids
    ]
    count, heaps = connected_components(np.array(touching), directed=False) if solids else (0, [])
    return [[solids[i] for i in np.flatnonzero(np.equal(heaps, k))] for k in range(count)]
