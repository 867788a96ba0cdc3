"""Finds the plain shapes: bowls first, then cubes, cylinders and spheres from the top down."""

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
from ta_perception.shapes.proposals import propose, propose_base
from ta_perception.shapes.screening import Screening
from ta_perception.solids.solid import CONVEX, THING, Floats, Solid
from ta_perception.solids.support import floor_under

_BOWL_PIXELS = 500
_CAP = 0.005
"""The thickness of the slice that counts as an object's top."""
_MAX_ATTEMPTS = 60
_MOSTLY_LEFT = 0.67
"""A solid of an unknown size that leaves more of its patch than this is likely to be a crumb."""


def find_shapes(
    view: View, pending: Mask, known: Sequence[Solid], hints: Sequence[Solid], screening: Screening
) -> Found:
    """Those among the pending pixels. `hints` are earlier fits that may be about right."""
    search = _Search(view, pending, [s for s in known if s.label != THING], screening)
    search.bowls()
    search.convex_solids(hints)
    search.bases()
    solids = _polish(view, search.found, search.known)
    return {solid: Footprint.draw(view.optics, solid) for solid in solids}


class _Search:
    """Takes solids out of the pending pixels one by one."""

    def __init__(self, view: View, pending: Mask, known: list[Solid], screening: Screening) -> None:
        self.known = known
        self.found: list[Solid] = []
        self._view, self._screening = view, screening
        self._pending = pending & (view.color != GREY)

    def bowls(self) -> None:
        view = self._view
        counts = np.bincount(view.color[self._pending], minlength=len(NAMES))
        for color in np.flatnonzero(counts > _BOWL_PIXELS).tolist():
            while bowl := find_bowl(view, self._pending & (view.color == color), color):
                if any(o.label == "bowl" and o.gap(bowl) < bowl.width / 2 for o in self._all):
                    break
                self._take(bowl)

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
            if solid := self._fit(cap, hints):
                self._take(solid)
                mostly_left = self._pending.take(patch).mean() > _MOSTLY_LEFT
                if mostly_left and not screening.is_familiar(solid.width):
                    screening.strike(patch)
            else:
                tried.put(patch if screening.is_written_off(patch) else cap, True)
                screening.strike(patch)

    def _fit(self, cap_pixels: Pixels, hints: Sequence[Solid]) -> Solid | None:
        view = self._view
        cap, color = view.points(cap_pixels, smooth=True), int(view.color.take(cap_pixels[0]))
        if self._screening.is_slab(cap):
            return None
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
            if own.sum() > FEWEST_PIXELS and (base := propose_base(view, window, own, gap, others)):
                self._take(base)

    @property
    def _all(self) -> list[Solid]:
        return self.known + self.found

    def _take(self, solid: Solid) -> None:
        self.found.append(solid)
        shown = Footprint.draw(self._view.optics, solid).explained(self._view)
        self._pending.put(shown, False)

    def _cap(self, patch: Pixels) -> Pixels:
        """The connected pixels, edges included, that are about as high as the patch's highest."""
        view = self._view
        window, mask = crop(view, patch)
        pixels = view.optics.pixels(window)
        heights = view.points(pixels, smooth=True)[2].reshape(mask.shape)
        peak = np.argsort(np.where(mask, heights, -1), axis=None)[-FEWEST_PIXELS // 2]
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
        inside = own.copy()
        inside[own] = (np.abs(points.T - box.centre) < np.array(box.extents) / 2).all(axis=1)
        return inside | (own & (view.smooth[window] == 0) & grow(inside, 2))


def _polish(view: View, found: list[Solid], known: list[Solid]) -> list[Solid]:
    """Fit each again, from the bottom up, now that its neighbours and its support are known."""
    solids = sorted(found, key=lambda solid: solid.bottom)
    free = view.foreground.copy()
    for bowl in (s for s in known + found if s.label == "bowl"):
        free.put(Footprint.draw(view.optics, bowl).explained(view), False)
    for repeat in range(3):
        for index, solid in enumerate(solids):
            others = [o for o in known + solids if o is not solid and o.is_near(solid)]
            twins = [o for o in others if o.color == solid.color and o.label in CONVEX]
            if solid.label not in CONVEX or (repeat and not twins):
                continue
            window = view.optics.window(solid, margin=0.008)
            own = free[window] & (view.color[window] == solid.color)
            points = view.points(view.optics.pixels(window, own), smooth=True)
            gaps = np.abs([s.distance(points) for s in (solid, *twins)])
            mine = own.copy()
            mine[own] = (gaps.argmin(axis=0) == 0) & (gaps[0] < 0.005)
            mine |= own & (view.smooth[window] == 0) & grow(mine, 2)
            evidence = gather(view, window, mine, solid.color, solid.centre[:2], others, 600)
            pose = refine(solid.label, solid.pose[None], evidence, (0.004,) * 4)[0]
            solids[index] = Solid.from_pose(solid.label, solid.color, pose)
    return solids
