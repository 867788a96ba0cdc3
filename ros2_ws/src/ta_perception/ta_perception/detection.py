"""Explains a frame's foreground: plain shapes where they fit, and things for all the rest."""

from collections.abc import Iterator, Sequence

import numpy as np

from ta_perception.colors import GREY
from ta_perception.detector import Detector, Split, split
from ta_perception.footprint import Footprint, Found
from ta_perception.fragments import regroup
from ta_perception.holes import find_holes
from ta_perception.optics import Mask, Pixels
from ta_perception.patches import FEWEST_PIXELS, find_lumps, regions
from ta_perception.paving import parts, pavings
from ta_perception.shapes import find_shapes
from ta_perception.solids import CONVEX, Solid
from ta_perception.things import recognise, sketch
from ta_perception.view import View, grow

_AROUND = 5
"""Pixels: how far a thing may go on beyond where depth shows it."""
_MOSTLY = 0.5
_ONE_COLOR = 0.9


def detect(
    view: View, known: Found, hints: Sequence[Solid], wanted: Mask, detector: Detector | None
) -> Found:
    """What the `known` solids leave unexplained among the `wanted` pixels.

    `hints` are earlier fits that may be about right. Things are only sketched.
    """
    free = _without(view, wanted & ~view.arm, known)
    holes, pending = find_holes(view, free), free & view.foreground
    if not find_lumps(view, pending):
        return holes
    earlier = [hint for hint in hints if hint.body]
    claims = _claim(view, [thing for thing in earlier if not _may_be_plain(view, thing)], pending)
    fits = [hint for hint in hints if hint.label in CONVEX]
    shapes = find_shapes(view, pending, list(known), fits)
    suspects = {s: f for s, f in shapes.items() if not any(s.coincides(h) for h in hints)}

    sizes = [view.optics.usual, *(s.width for s in (*known, *fits) if s.label in CONVEX)]
    for solid in pavings(view, suspects, _without(view, pending, shapes), sizes):
        del shapes[solid], suspects[solid]
    leftover = _without(view, pending, shapes)
    if not (claims or detector or find_lumps(view, leftover)):
        return holes | shapes
    things = split(view, free & grow(free & view.raised, _AROUND), detector)
    trusted = [*known, *(solid for solid in shapes if solid not in suspects)]
    while doubted := parts(view, suspects, leftover, things, trusted, sizes):
        for solid in doubted:
            del shapes[solid], suspects[solid]
        leftover = _without(view, pending, shapes)
    claims += _claim(view, [thing for thing in earlier if _may_be_plain(view, thing)], leftover)
    return holes | shapes | _sketches(view, things, claims, _without(view, free, shapes))


def _claim(view: View, things: Sequence[Solid], pending: Mask) -> list[Pixels]:
    """Take the pixels of those that are still about where they were out of `pending`."""
    claims = []
    for thing in things:
        claims.append(recognise(view, thing, pending))
        pending.put(claims[-1], False)
    return [claim for claim in claims if len(claim)]


def _may_be_plain(view: View, thing: Solid) -> bool:
    """Whether it could be a poor view of a cube or two, which deserves another try."""
    assert thing.body
    one_color = thing.color != GREY and thing.body.palette[thing.color] > _ONE_COLOR
    return bool(one_color and thing.width < 2.5 * view.optics.usual)


def _without(view: View, mask: Mask, found: Found) -> Mask:
    rest = mask.copy()
    for footprint in found.values():
        rest.put(footprint.covered(view), False)
    return rest


def _sketches(view: View, things: Split, claims: list[Pixels], free: Mask) -> Found:
    def draft(pixels: Pixels) -> Solid | None:
        return sketch(view, pixels, things.label(things.owner(pixels)))

    pieces = {s: pixels for pixels in _regions(view, things, claims, free) if (s := draft(pixels))}
    found: Found = {}
    for group in [[piece] for piece in pieces] if things.labels else regroup(list(pieces)):
        pixels = np.concatenate([pieces[piece] for piece in group])
        if thing := draft(pixels) if group[1:] else group[0]:
            found[thing] = Footprint.trace(view, pixels)
    return found


def _regions(view: View, things: Split, claims: list[Pixels], free: Mask) -> Iterator[Pixels]:
    """The pixels of each thing. A recognised one stays whole and apart, however it is split."""
    owners, claimed = things.owners * free, np.zeros(view.optics.shape, np.int32)
    for index, claim in enumerate(claims, 1):
        claimed.put(claim, index)
    unclaimed = free & ~grow(claimed > 0, 1) if claims else free
    solid = np.concatenate([np.empty(0, np.intp), *find_lumps(view, unclaimed)])
    bulk = np.bincount(owners.take(solid), minlength=owners.max() + 1)
    rest, joined = view.optics.mask(solid[owners.take(solid) == 0]), list(claims)
    for owner in range(1, len(bulk)):
        pixels = np.flatnonzero(owners == owner)
        votes = np.bincount(claimed.take(pixels), minlength=len(claims) + 1)[1:]
        pixels = pixels[claimed.take(pixels) == 0]
        if votes.sum() > _MOSTLY * bulk[owner]:
            joined[votes.argmax()] = np.r_[joined[votes.argmax()], pixels]
        elif bulk[owner] >= FEWEST_PIXELS:
            yield pixels
    yield from joined
    # Whatever the split left out is in the way all the same.
    for pixels in regions(view, rest, 2 * FEWEST_PIXELS):
        yield np.flatnonzero(grow(view.optics.mask(pixels), 1))
