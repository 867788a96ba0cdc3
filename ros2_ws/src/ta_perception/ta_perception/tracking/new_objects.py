"""Explains a frame's foreground: plain shapes where they fit, and things for all the rest."""

from collections.abc import Sequence
from functools import cache

from ta_perception.detector import Detector, Split, split
from ta_perception.image.colors import GREY
from ta_perception.image.footprint import Found
from ta_perception.image.optics import Mask, Pixels
from ta_perception.image.patches import find_lumps
from ta_perception.image.view import View, grow
from ta_perception.shapes.false_fits import parts, pavings
from ta_perception.shapes.screening import Screening
from ta_perception.shapes.search import find_shapes
from ta_perception.solids.solid import CONVEX, Solid
from ta_perception.things.grouping import sketches
from ta_perception.things.holes import find_holes
from ta_perception.things.sketching import recognise

_AROUND = 5
"""Pixels: how far a thing may go on beyond where depth shows it."""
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

    @cache
    def things() -> Split:
        return split(view, free & grow(free & view.raised, _AROUND), detector)

    earlier = [hint for hint in hints if hint.body]
    claims = _claim(view, [thing for thing in earlier if not _may_be_plain(view, thing)], pending)
    fits = [hint for hint in hints if hint.label in CONVEX]
    sizes = [view.optics.usual, *(s.width for s in (*known, *fits) if s.label in CONVEX)]
    shapes = find_shapes(view, pending, list(known), fits, Screening(view, pending, sizes, things))
    suspects = {s: f for s, f in shapes.items() if not any(s.coincides(h) for h in hints)}
    trusted = [*known, *(solid for solid in shapes if solid not in suspects)]

    doubted = pavings(view, suspects, _without(view, pending, shapes), sizes)
    while True:
        for solid in doubted:
            del shapes[solid], suspects[solid]
        leftover = _without(view, pending, shapes)
        ask = suspects and (detector or find_lumps(view, leftover))
        if not (
            doubted := parts(view, suspects, leftover, things(), trusted, sizes) if ask else []
        ):
            break
    claims |= _claim(view, [thing for thing in earlier if _may_be_plain(view, thing)], leftover)
    if not find_lumps(view, leftover):
        return holes | shapes | sketches(view, None, claims, leftover)
    return holes | shapes | sketches(view, things(), claims, _without(view, free, shapes))


def _claim(view: View, things: Sequence[Solid], pending: Mask) -> dict[Solid, Pixels]:
    """Take the pixels of those that are still about where they were out of `pending`."""
    claims = {}
    for thing in things:
        if len(pixels := recognise(view, thing, pending)):
            claims[thing] = pixels
            pending.put(pixels, False)
    return claims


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
