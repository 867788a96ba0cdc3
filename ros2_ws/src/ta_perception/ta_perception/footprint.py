"""The pixels that a solid would fill. Comparing them with a frame is far cheaper than fitting."""

from dataclasses import dataclass

import numpy as np
from ta_core.scene import BOWL_FLOOR, BOWL_WALL

from ta_perception.solids import Floats, Solid, span, to_local, turn
from ta_perception.view import Optics, Pixels, View

BOWL_THICKNESS = 0.003
_TOLERANCE = 0.004
"""Depths closer than this agree, on a surface that faces the camera."""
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
    tolerance: Floats | float
    """Wider where the surface is seen at a glance, since depth changes fast there."""
    color: int

    @classmethod
    def draw(cls, optics: Optics, solid: Solid) -> "Footprint":
        """The footprint of a cube, cylinder, sphere or bowl."""
        window, pose = optics.window(solid), solid.pose
        pixels = optics.pixels(window)
        origin, rays = to_local(pose, optics.origin), turn(pose, optics.rays_at(pixels))
        if solid.label == "bowl":
            depth = _bowl_depth(solid, np.array(origin), np.array(rays))
        else:
            enter, leave = span(solid.label, origin, rays, pose[3] / 2)
            depth = np.where(enter < leave, enter, np.inf)
        hit = np.isfinite(depth)
        tolerance = _TOLERANCE + _slope(depth.reshape(optics.table[window].shape)).ravel()
        return cls(pixels[hit], depth[hit].astype(np.float32), tolerance[hit], solid.color)

    def compare(self, view: View) -> Tally:
        behind = view.smooth.take(self.pixels) - self.depth
        same = view.color.take(self.pixels) == self.color
        foreign = ~same & (np.abs(behind) < _FLUSH) & view.raised.take(self.pixels)
        return Tally(
            agree=int(np.count_nonzero(same & (np.abs(behind) < self.tolerance))),
            through=int(np.count_nonzero(behind > self.tolerance)),
            foreign=int(np.count_nonzero(foreign)),
        )

    def explained(self, view: View) -> Pixels:
        """The pixels that show this solid."""
        seen = view.smooth.take(self.pixels)
        close = (seen == 0) | (np.abs(seen - self.depth) < self.tolerance)
        return self.pixels[close & (view.color.take(self.pixels) == self.color)]


Found = dict[Solid, Footprint]


def _slope(depth: Floats) -> Floats:
    """The largest step in depth from each pixel of an image to a neighbour on the same solid."""
    padded = np.pad(np.where(np.isfinite(depth), depth, np.nan), 1, constant_values=np.nan)
    sides = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]
    return np.fmax.reduce(np.abs(np.array(sides) - depth), initial=0)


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
