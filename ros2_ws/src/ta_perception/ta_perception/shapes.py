"""Finds the plain shapes: bowls first, then cubes, cylinders and spheres from the top down."""

from collections.abc import Sequence

import cv2
import numpy as np

from ta_perception.bowls import find_bowl
from ta_perception.colors import GREY, NAMES
from ta_perception.fitting import SIZES, gather, refine
from ta_perception.footprint import Footprint, Found
from ta_perception.optics import Mask, Pixels, Window
from ta_perception.patches import FEWEST_PIXELS, crop, find_patches
from ta_perception.proposals import propose
from ta_perception.solids import CONVEX, THING, Floats, Solid
from ta_perception.view import View, grow

_BOWL_PIXELS = 500
_CAP = 0.005
"""The thickness of the slice that counts as an object's top."""
_MAX_ATTEMPTS = 60
_SAME_SIZE = 0.002
_MOSTLY_LEFT = 0.67


def find_shapes(view: View, pending: Mask, known: Sequence[Solid], hints: Sequence[Solid]) -> Found:
    """Those among the pending pixels. `hints` are earlier fits that may be about right."""
    search = _Search(view, pending, [s for s in known if s.label != THING])
    search.bowls()
    search.convex_solids(hints)
    solids = _polish(view, search.found, search.known)
    return {solid: Footprint.draw(view.optics, solid) for solid in solids}


class _Search:
    """Takes solids out of the pending pixels one by one."""

    def __init__(self, view: View, pending: Mask, known: list[Solid]) -> None:
        self.known = known
        self.found: list[Solid] = []
        self._view = view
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
        view, optics = self._view, self._view.optics
        tried, doubted = np.zeros((2, *optics.shape), bool)
        sizes = np.array([optics.usual, *(solid.width for solid in (*self.known, *hints))])
        for _ in range(_MAX_ATTEMPTS):
            patches = find_patches(view, self._pending & ~tried)
            if not patches:
                return
            patch = max(patches, key=lambda pixels: view.points(pixels, smooth=True)[2].max())
            color = int(view.color.take(patch[0]))
            cap_pixels = self._cap(patch)
            cap = view.points(cap_pixels, smooth=True)
            reach = self._reach(cap, color)
            window = optics.window(reach)
            own = self._within(reach, window)
            others = [o for o in self._all if o.is_near(reach)]
            near = [hint for hint in hints if hint.distance(cap).min() < 0.01]
            if solid := propose(view, window, own, cap, color, others, near):
                self._take(solid)
                odd = np.abs(sizes - solid.width).min() > _SAME_SIZE
                if not odd or self._pending.take(patch).mean() < _MOSTLY_LEFT:
                    continue
            else:
                tried.put(cap_pixels, True)
            # After a second failure, or odd crumb, the whole patch is taken to be something else.
            tried.put(patch, doubted.take(patch).any() | tried.take(patch))
            doubted.put(patch, True)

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
