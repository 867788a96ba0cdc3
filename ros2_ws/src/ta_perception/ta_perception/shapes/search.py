"""Finds the plain shapes: lone ones first, then bowls, then the rest from the top down."""

from collections.abc import Sequence

import cv2
import numpy as np

from ta_perception.image.colors import GREY, NAMES
from ta_perception.image.footprint import Footprint, Found
from ta_perception.image.optics import Mask, Pixels, Window
from ta_perception.image.patches import FEWEST_PIXELS, crop, find_patches
from ta_perception.image.view import View, grow
from ta_perception.shapes.bowls import find_bowl
from ta_perception.shapes.fitting import SIZES, gather, refine
from ta_perception.shapes.proposals import (
    FINAL_POINTS,
    FINAL_TOLERANCES,
    propose,
    propose_base,
    propose_lone,
)
from ta_perception.shapes.screening import Screening
from ta_perception.solids.solid import CONVEX, THING, Floats, Solid
from ta_perception.solids.support import floor_under

_BOWL_PIXELS = 500
_CAP = 0.005
"""The thickness of the slice that counts as an object's top."""
_SPECKS = FEWEST_PIXELS // 2
"""So many of a patch's highest pixels may be noise."""
_MAX_ATTEMPTS = 60
_MOSTLY_LEFT = 0.67
"""A solid of an unknown size that leaves more of its patch than this is likely to be a crumb."""


def find_shapes(
    view: View, pending: Mask, known: Sequence[Solid], hints: Sequence[Solid], screening: Screening
) -> Found:
    """Those among the pending pixels. `hints` are earlier fits that may be about right."""
    search = _Search(view, pending, [s for s in known if s.label != THING], screening)
    search.lone_solids()
    lone = set(search.found)
    search.bowls()
    search.convex_solids(hints)
    search.bases()
    return _polish(view, search.found, search.known, lone)


class _Search:
    """Takes solids out of the pending pixels one by one."""

    def __init__(self, view: View, pending: Mask, known: list[Solid], screening: Screening) -> None:
        self.known = known
        self.found: Found = {}
        self._view, self._screening = view, screening
        self._pending = pending & (view.color != GREY)

    def lone_solids(self) -> None:
        view = self._view
        for patch in filter(self._screening.looks_familiar, find_patches(view, self._pending)):
            cap = view.points(self._cap(patch), smooth=True)
            reach = self._reach(cap, int(view.color.take(patch[0])))
            window = view.optics.window(reach)
            self._take(propose_lone(view, patch, window, self._within(reach, window), cap))

    def bowls(self) -> None:
        view = self._view
        counts = np.bincount(view.color.take(np.flatnonzero(self._pending)), minlength=len(NAMES))
        for color in np.flatnonzero(counts > _BOWL_PIXELS).tolist():
            while bowl := find_bowl(view, self._pending & (view.color == color), color):
                if any(o.label == "bowl" and o.gap(bowl) < bowl.width / 2 for o in self._all):
                    break
                self._take({bowl: Footprint.draw(view.optics, bowl)})

    def convex_solids(self, hints: Sequence[Solid]) -> None:
        view, screening = self._view, self._screening
        tried = np.zeros(view.optics.shape, bool)
        for _ in range(_MAX_ATTEMPTS):
            patches = []
            for patch in find_patches(view, self._pending & ~tried):
                if screening.is_written_off(patch) and not screening.looks_familiar(patch):
                    tried.put(patch, True)
                else:
                    patches.append(patch)
            if not patches:
                return
            patch = max(patches, key=lambda pixels: view.points(pixels, smooth=True)[2].max())
            cap = self._cap(patch)
            if fit := self._fit(cap, hints):
                self._take(fit)
                [solid] = fit
                mostly_left = self._pending.take(patch).mean() > _MOSTLY_LEFT
                if mostly_left and not screening.is_familiar(solid.width):
                    screening.strike(patch)
            else:
                tried.put(patch if screening.is_written_off(patch) else cap, True)
                screening.strike(patch)

    def _fit(self, cap_pixels: Pixels, hints: Sequence[Solid]) -> Found:
        view = self._view
        cap, color = view.points(cap_pixels, smooth=True), int(view.color.take(cap_pixels[0]))
        if self._screening.is_slab(cap):
            return {}
        reach = self._reach(cap, color)
        window = view.optics.window(reach)
        others = [o for o in self._all if o.is_near(reach)]
        near = [hint for hint in hints if hint.distance(cap).min() < 0.01]
        return propose(view, window, self._within(reach, window), cap, color, others, near)

    def bases(self) -> None:
        """Under an overhang, too little of a base shows to be found from its own top."""
        view = self._view
        for solid in [solid for solid in self.found if solid.label in CONVEX]:
            floor = floor_under(solid, self._all, solid.centre[2])
            height = solid.bottom - floor
            if not SIZES[0] < height < solid.width + _CAP:
                continue
            centre, side = (*solid.centre[:2], floor + height / 2), 1.6 * height
            window = view.optics.window(Solid(THING, GREY, centre, (side, side, height)))
            gaps = [Solid(THING, c, centre, (side, side, height)) for c in range(1, len(NAMES))]
            own, gap = max(((self._within(g, window), g) for g in gaps), key=lambda o: o[0].sum())
            others = [o for o in self._all if o.is_near(gap)]
            if own.sum() > FEWEST_PIXELS:
                self._take(propose_base(view, window, own, gap, others))

    @property
    def _all(self) -> list[Solid]:
        return [*self.known, *self.found]

    def _take(self, fit: Found) -> None:
        self.found |= fit
        for footprint in fit.values():
            self._pending.put(footprint.explained(self._view), False)

    def _cap(self, patch: Pixels) -> Pixels:
        """The connected pixels, edges included, that are about as high as the patch's highest."""
        view = self._view
        window, mask = crop(view, patch)
        pixels = view.optics.pixels(window)
        heights = view.points(pixels, smooth=True)[2].reshape(mask.shape)
        peak = np.argpartition(np.where(mask, heights, -1), -_SPECKS, axis=None)[-_SPECKS]
        same = (view.color[window] == view.color.take(patch[0])) & view.raised[window]
        level = grow(mask, 1) & same & (np.abs(heights - heights.flat[peak]) < _CAP)
        _, parts = cv2.connectedComponents(level.view(np.uint8))
        return pixels[(parts == parts.flat[peak]).ravel()]

    def _reach(self, cap: Floats, color: int) -> Solid:
        """A box around all that an object with this cap could fill."""
        top = float(cap[2].max())
        size = min(top, SIZES[1])
        x, y = (cap[:2].max(axis=1) + cap[:2].min(axis=1)) / 2
        width = float(np.ptp(cap[:2], axis=1).max()) + 1.2 * size
        return Solid("cube", color, (x, y, top - size / 2), (width, width, size + 0.02))

    def _within(self, box: Solid, window: Window) -> Mask:
        """The pending pixels of its colour in an upright box, and the gaps beside them."""
        view = self._view
        own = self._pending[window] & (view.color[window] == box.color)
        points = view.points(view.optics.pixels(window, own), smooth=True)
        inside, half = own.copy(), np.array(box.extents, np.float32)[:, None] / 2
        inside[own] = (np.abs(points - box.pose[:3, None]) < half).all(axis=0)
        return inside | (own & view.missing[window] & grow(inside, 2))


def _polish(view: View, found: Found, known: list[Solid], lone: set[Solid]) -> Found:
    """Fit each again, from the bottom up, now that its neighbours and its support are known."""
    solids = sorted(found, key=lambda solid: solid.bottom)
    free = view.foreground.copy()
    for bowl in (s for s in known + solids if s.label == "bowl"):
        free.put(Footprint.draw(view.optics, bowl).explained(view), False)
    for repeat in range(3):
        for index, solid in enumerate(solids):
            others = [o for o in known + solids if o is not solid and o.is_near(solid)]
            twins = [o for o in others if o.color == solid.color and o.label in CONVEX]
            if (
                solid.label not in CONVEX
                or (repeat and not twins)
                or (solid in lone and not others)
            ):
                continue
            window = view.optics.window(solid, margin=0.008)
            own = free[window] & (view.color[window] == solid.color)
            points = view.points(view.optics.pixels(window, own), smooth=True)
            gaps = np.abs([s.distance(points) for s in (solid, *twins)])
            mine = own.copy()
            mine[own] = (gaps.argmin(axis=0) == 0) & (gaps[0] < 0.005)
            mine |= own & view.missing[window] & grow(mine, 2)
            evidence = gather(view, window, mine, solid.color, solid.centre[:2], others)
            evidence = evidence.thinned(FINAL_POINTS)
            pose = refine(solid.label, solid.pose[None], evidence, FINAL_TOLERANCES)[0]
            solids[index] = Solid.from_pose(solid.label, solid.color, pose)
    return {solid: found.get(solid) or Footprint.draw(view.optics, solid) for solid in solids}
