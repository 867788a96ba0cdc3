"""Decides which pixels make up each thing, from a split and from what is known of the things.

The near wall of a container stands apart from the rest of it in depth, as a second thing would. But
it is only a shell, and shows no top of its own.
"""

from itertools import combinations

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components

from ta_perception.detector import Split
from ta_perception.image.footprint import Footprint, Found
from ta_perception.image.optics import NO_PIXELS, Mask, Pixels
from ta_perception.image.patches import FEWEST_PIXELS, find_lumps, regions
from ta_perception.image.view import View, grow
from ta_perception.solids.identity import alike, likeness
from ta_perception.solids.solid import Solid
from ta_perception.things.seams import is_one_surface
from ta_perception.things.sketching import sketch

_TOUCHING, _WALL_GAP = 0.014, 0.07
_SAME_LOOK = 0.6
_OPEN = np.radians(100)
_CRUMB = 0.012
"""A piece that is no thicker than this in two directions is no thing of its own."""
_FLAT = 0.007
_SHARED = 0.2
"""The share of a recognised thing that a segment must hold to be more of it."""
_COAXIAL = 0.006


def sketches(view: View, split: Split | None, claims: dict[Solid, Pixels], free: Mask) -> Found:
    """The things among the `free` pixels. `claims` are those of things that were recognised.

    Each of those stays whole, and apart from the others, however it is split.
    """

    def draft(pixels: Pixels) -> Solid | None:
        return sketch(view, pixels, split.label(split.owner(pixels)) if split else "")

    known, new = _regions(view, split, claims, free) if split else (list(claims.values()), [])
    old, fresh = ({s: p for p in some if (s := draft(p))} for some in (known, new))
    pieces, found = old | fresh, {}
    # A user's detector has the last word.
    for group in _regroup(view, pieces, [] if split and split.labels else list(fresh)):
        pixels = np.concatenate([pieces[piece] for piece in group])
        if thing := draft(pixels) if group[1:] else group[0]:
            found[thing] = Footprint.trace(view, pixels)
    return found


def _regions(
    view: View, split: Split, claims: dict[Solid, Pixels], free: Mask
) -> tuple[list[Pixels], list[Pixels]]:
    """The pixels of each recognised thing, with what else now shows of it, and of each other."""
    optics, known, new = view.optics, dict(claims), []
    unclaimed = free & ~grow(optics.mask(np.concatenate([NO_PIXELS, *claims.values()])), 1)
    bulk = optics.mask(np.concatenate([NO_PIXELS, *find_lumps(view, unclaimed)]))
    for owner in np.flatnonzero(np.bincount(split.owners[bulk]) >= FEWEST_PIXELS).tolist():
        own = split.owners == owner
        hosts = [thing for thing in claims if owner and own.take(claims[thing]).mean() > _SHARED]
        if owner and not hosts:
            new.append(np.flatnonzero(own & unclaimed))
            continue
        # Whatever the split left out is in the way all the same.
        for lump in regions(view, own & bulk, FEWEST_PIXELS):
            pixels = np.flatnonzero(grow(optics.mask(lump), 2 if owner else 1) & own & free)
            points = view.points(lump, smooth=True)
            beside = [host for host in hosts if np.median(points[2]) < host.top + _FLAT]
            if beside:
                host = min(beside, key=lambda host: np.maximum(host.distance(points), 0).mean())
                known[host] = np.union1d(known[host], pixels)
            else:
                new.append(pixels)
    return list(known.values()), new


def _regroup(view: View, pixels: dict[Solid, Pixels], loose: list[Solid]) -> list[list[Solid]]:
    """Sketches in groups, each of which is one thing. Only `loose` ones look for another."""
    pieces = list(pixels)
    links = np.zeros((len(pieces),) * 2, bool)
    for a, b in combinations(loose, 2):
        if a.is_near(b):
            # Twins share their paint too, and so may a thing and what stands on it.
            may_bend = not alike(a, b) and max(a.bottom, b.bottom) < min(a.top, b.top) - _TOUCHING
            links[pieces.index(a), pieces.index(b)] = is_one_surface(
                view, pixels[a], pixels[b], may_bend
            )
    for piece in loose:
        flat, crumb = piece.extents[2] < _FLAT, sorted(piece.extents)[1] < _CRUMB
        any_look = crumb or _hangs(view, piece)
        partial = any_look or flat or _is_shell(piece)
        fits = np.zeros(len(pieces))
        for index, other in enumerate(pieces):
            if other is not piece and partial and _touch(piece, other, flat):
                fits[index] = likeness(piece, other) + any_look
            if other is not piece and partial and _share_a_rim(piece, other):
                fits[index] += 1
            fits[index] += _is_cap(piece, other)
        links[pieces.index(piece), np.argmax(fits)] |= max(fits) > _SAME_LOOK
    count, groups = connected_components(links, directed=False) if pieces else (0, [])
    return [[pieces[i] for i in np.flatnonzero(np.equal(groups, k))] for k in range(count)]


def _hangs(view: View, piece: Solid) -> bool:
    """Whether there is air under its middle, as under a handle."""
    assert piece.body
    x, y, _ = piece.body.seen
    middle = (np.abs(x) < piece.extents[0] / 4) & (np.abs(y) < piece.extents[1] / 4)
    under = piece.skin()[:, middle]
    under[2] = piece.bottom - _FLAT
    return piece.bottom > 2 * _FLAT and middle.any() and view.sees_through(under).mean() > 0.25


def _is_cap(piece: Solid, body: Solid) -> bool:
    """Whether it sits squarely on something tall and slim, as on a bottle."""
    slim = body.top > 1.5 * body.width and piece.top < 1.6 * body.top
    above = abs(piece.bottom - body.top) < _TOUCHING and piece.width < body.width + _COAXIAL
    return slim and above and piece.gap(body) < _COAXIAL + body.width / 8


def _touch(piece: Solid, other: Solid, flat: bool) -> bool:
    """A flat piece may be a container's floor, which is too low to be seen at its edge."""
    if flat and other.distance(np.array([[*piece.centre[:2], other.centre[2]]]).T)[0] < 0:
        return True
    return _comes_within(piece, other, _TOUCHING)


def _share_a_rim(piece: Solid, other: Solid) -> bool:
    """Seen edge-on, a thin wall has no depth. Its inside need not look like its outside."""
    level = abs(piece.top - other.top) < _FLAT and piece.extents[2] > _TOUCHING
    walls = level and _is_shell(piece, slope=0) and _is_shell(other)
    return walls and _comes_within(piece, other, min(_WALL_GAP, 0.6 * other.width))


def _comes_within(piece: Solid, other: Solid, reach: float) -> bool:
    assert other.body
    if not piece.is_near(other, reach):
        return False
    return bool(other.body.tree.query(other.from_base(piece.skin()).T)[0].min() < reach)


def _is_shell(piece: Solid, slope: float = 0.4) -> bool:
    """Whether, seen from above, it is a line or an arc, and not a ring or an area.

    It may be wider by `slope` times its height.
    """
    assert piece.body
    x, y, z = piece.body.seen
    upper = (x + 1j * y)[z > z.max() - max(0.5 * np.ptp(z), piece.body.spacing)]
    area = len(np.unique(np.round(upper / piece.body.spacing))) * piece.body.spacing**2
    if area / piece.width > max(slope * piece.top, 4 * piece.body.spacing):
        return False
    flat = np.c_[upper.real, upper.imag].astype(np.float32)
    (u, v), _ = cv2.minEnclosingCircle(flat)
    bearings = np.sort(np.angle(upper - complex(u, v)))
    return bool(np.diff(bearings, append=bearings[0] + 2 * np.pi).max() > _OPEN)
