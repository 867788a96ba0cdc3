"""The pixels that a solid would fill. Comparing them with a frame is far cheaper than fitting."""

from dataclasses import dataclass

import cv2
import numpy as np
from ta_core.scene import BOWL_FLOOR, BOWL_WALL

from ta_perception.image.colors import NAMES
from ta_perception.image.optics import Mask, Optics, Pixels
from ta_perception.image.patches import crop
from ta_perception.image.view import View, grow, shrink
from ta_perception.solids.solid import THING, Floats, Solid, span, to_local, turn

BOWL_THICKNESS = 0.003
_TOLERANCE = 0.004
"""Depths closer than this agree, on a surface that faces the camera."""
_ROUGH_TOLERANCE = 0.007
"""The same for a thing, whose surface is itself a noisy measurement."""
_RARE = 0.02
_FLUSH = 0.0025
"""Another colour this close to a solid's surface is on it, and not something in front of it."""


@dataclass(frozen=True)
class Tally:
    """Counts of pixels. The rest of a footprint is hidden, or has no depth."""

    agree: int = 0
    through: int = 0
    """They show something behind the solid."""
    foreign: int = 0
    """They show its surface in another colour."""

    @property
    def convincing(self) -> bool:
        """A neighbour that touches the solid is bound to add a line of foreign pixels."""
        return self.agree >= 12 and self.through + self.foreign / 3 <= 0.08 * self.agree + 8


@dataclass(frozen=True)
class Footprint:
    pixels: Pixels
    depth: Floats
    """At each pixel, if nothing were in front."""
    tolerance: Floats
    """Wider where the surface is seen at a glance, and infinite where depth proves nothing."""
    color: int | Mask | None
    """A plain shape's, or which of `colors.NAMES` a thing has. None allows any."""

    @classmethod
    def trace(cls, view: View, pixels: Pixels) -> "Footprint":
        """The footprint of a thing as some pixels show it."""
        window, mask = crop(view, pixels)
        depth = view.smooth[window]
        sure = shrink(mask, 1) & (depth > 0)
        tolerance = _ROUGH_TOLERANCE * view.optics.slack + _slope(np.where(mask, depth, np.inf))
        edged = grow(mask, 1)
        pixels, tolerance = view.optics.pixels(window, edged), np.where(sure, tolerance, np.inf)
        counts = np.bincount(view.color[window][mask], minlength=len(NAMES))
        return cls(pixels, depth[edged], tolerance[edged], counts > _RARE * counts.sum())

    @classmethod
    def draw(cls, optics: Optics, solid: Solid) -> "Footprint":
        """The footprint that a solid's shape predicts."""
        window, is_thing = optics.window(solid), solid.label == THING
        pixels = optics.pixels(window)
        depth = _thing_depth(optics, solid) if is_thing else _shape_depth(optics, solid, pixels)
        depth = depth.reshape(optics.table[window].shape)
        least = (_ROUGH_TOLERANCE if is_thing else _TOLERANCE) * optics.slack
        hit, tolerance = np.isfinite(depth), least + _slope(depth)
        color = None if is_thing else solid.color
        return cls(pixels[hit.ravel()], depth[hit].astype(np.float32), tolerance[hit], color)

    def compare(self, view: View) -> Tally:
        behind, same = view.smooth.take(self.pixels) - self.depth, self._same_color(view)
        close = (np.abs(behind) < self.tolerance) & (self.tolerance < np.inf)
        foreign = ~same & (np.abs(behind) < _FLUSH) & view.raised.take(self.pixels)
        return Tally(
            agree=int(np.count_nonzero(same & close)),
            through=int(np.count_nonzero(behind > self.tolerance)),
            foreign=int(np.count_nonzero(foreign)),
        )

    def explained(self, view: View) -> Pixels:
        """The pixels that show this solid."""
        seen = view.smooth.take(self.pixels)
        close = (seen == 0) | (np.abs(seen - self.depth) < self.tolerance)
        return self.pixels[close & self._same_color(view) if self._is_plain else close]

    def covered(self, view: View) -> Pixels:
        """Those too that lie on its surface in another colour: a glint, or a deep shadow."""
        flush = np.abs(view.smooth.take(self.pixels) - self.depth) < _TOLERANCE * view.optics.slack
        return np.concatenate([self.explained(view), self.pixels[flush]])

    @property
    def _is_plain(self) -> bool:
        return isinstance(self.color, int)

    def _same_color(self, view: View) -> Mask:
        colors = view.color.take(self.pixels)
        if isinstance(self.color, np.ndarray):
            return self.color.take(colors)
        return np.asarray(colors == (colors if self.color is None else self.color))


Found = dict[Solid, Footprint]


def _slope(depth: Floats) -> Floats:
    """The largest step in depth from each pixel of an image to a neighbour on the same solid."""
    padded = np.full(np.add(depth.shape, 2), np.nan, np.float32)
    np.copyto(padded[1:-1, 1:-1], depth, where=np.isfinite(depth))
    sides = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]
    return np.fmax.reduce(np.abs(np.array(sides) - depth), initial=0)


def _shape_depth(optics: Optics, solid: Solid, pixels: Pixels) -> Floats:
    pose = solid.pose
    origin, rays = to_local(pose, optics.origin), turn(pose, optics.rays_at(pixels))
    if solid.label == "bowl":
        return _bowl_depth(solid, np.array(origin), np.array(rays))
    enter, leave = span(solid.label, origin, rays, pose[3] / 2)
    return np.where(enter < leave, enter, np.inf)


def _thing_depth(optics: Optics, thing: Solid) -> Floats:
    """Its points in its window, with the gaps between them closed. The outline is left out."""
    pixels, depth = optics.project(thing.skin())
    image = np.full(optics.shape, np.inf, np.float32)
    np.minimum.at(image.ravel(), pixels[pixels >= 0], depth[pixels >= 0])
    reach = 2 * int(np.ceil((thing.body.spacing if thing.body else 0) / optics.pitch)) + 1
    spread = cv2.erode(image[optics.window(thing)], np.ones((reach, reach), np.uint8))
    closed = cv2.dilate(spread, np.ones((reach + 2, reach + 2), np.uint8))
    return np.where(closed < 1e3, closed, np.inf)


def _bowl_depth(bowl: Solid, origin: Floats, rays: Floats) -> Floats:
    """Where rays (3, n) from `origin`, in the bowl's frame, first meet its rim, walls or floor."""
    radius, top = bowl.width / 2, bowl.extents[2] / 2
    at_rim, at_floor = ((z - origin[2]) / rays[2] for z in (top, BOWL_FLOOR - top))
    start, end = ((origin + depth * rays)[:2] for depth in (at_rim, at_floor))
    inside = np.hypot(*start) < radius - BOWL_THICKNESS
    # On its way down, a ray is on the wall where |start + s * travel| = wall - s * lean.
    travel, wall, lean = end - start, radius - BOWL_THICKNESS * inside, BOWL_WALL - BOWL_THICKNESS
    a = (travel**2).sum(axis=0) - lean**2
    b = (start * travel).sum(axis=0) + wall * lean
    c = (start**2).sum(axis=0) - wall**2
    with np.errstate(all="ignore"):
        s = (np.where(inside, 1, -1) * np.sqrt(b * b - a * c) - b) / a
    on_wall = at_rim + s * (at_floor - at_rim)
    cases = [~inside & (c < 0), (s > 0) & (s < 1), inside]
    return np.select(cases, [at_rim, on_wall, at_floor], np.inf)
