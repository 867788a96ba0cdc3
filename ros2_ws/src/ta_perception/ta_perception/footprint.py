"""The pixels that a solid would fill. Comparing them with a frame is far cheaper than fitting."""

from dataclasses import dataclass

import numpy as np

from ta_core.scene import BOWL_FLOOR, BOWL_WALL
from ta_perception.solids import Floats, Solid, round_span, span, to_local, turn
from ta_perception.view import Optics, Pixels, View

BOWL_THICKNESS = 0.003
_TOLERANCE = 0.006
"""Depths closer than this agree."""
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
    def against(self) -> int:
        return self.through + self.foreign

    @property
    def convincing(self) -> bool:
        return self.agree >= 12 and self.against <= 0.08 * self.agree + 8


@dataclass(frozen=True)
class Footprint:
    pixels: Pixels
    depth: Floats
    """At each pixel, if nothing were in front."""
    color: int

    @classmethod
    def draw(cls, optics: Optics, solid: Solid) -> "Footprint":
        """The footprint of a cube, cylinder, sphere or bowl."""
        pixels, pose = optics.pixels(optics.window(solid)), solid.pose
        origin, rays = to_local(pose, optics.origin), turn(pose, optics.rays_at(pixels))
        if solid.label == "bowl":
            depth = _bowl_depth(solid, np.array(origin), np.array(rays))
        else:
            enter, leave = span(solid.label, origin, rays, pose[3] / 2)
            depth = np.where(enter < leave, enter, np.inf)
        hit = np.isfinite(depth)
        return cls(pixels[hit], depth[hit].astype(np.float32), solid.color)

    def compare(self, view: View) -> Tally:
        behind = view.smooth.take(self.pixels) - self.depth
        same = view.color.take(self.pixels) == self.color
        foreign = ~same & (np.abs(behind) < _FLUSH) & view.raised.take(self.pixels)
        return Tally(
            agree=int(np.count_nonzero(same & (np.abs(behind) < _TOLERANCE))),
            through=int(np.count_nonzero(behind > _TOLERANCE)),
            foreign=int(np.count_nonzero(foreign)),
        )

    def explained(self, view: View) -> Pixels:
        """The pixels that show this solid."""
        seen = view.smooth.take(self.pixels)
        close = (seen == 0) | (np.abs(seen - self.depth) < _TOLERANCE)
        return self.pixels[close & (view.color.take(self.pixels) == self.color)]


def _bowl_depth(bowl: Solid, origin: Floats, rays: Floats) -> Floats:
    """Rays are followed down from the rim to the floor, and meet the wall where they cross it."""
    radius, top = bowl.width / 2, bowl.extents[2] / 2
    at_rim, at_floor = ((z - origin[2]) / rays[2] for z in (top, BOWL_FLOOR - top))
    start, end = (np.hypot(*(origin + depth * rays)[:2]) for depth in (at_rim, at_floor))
    inside = start < radius - BOWL_THICKNESS
    # The wall is so steep that a cylinder of its radius at the last estimate's height will do.
    depth = (at_rim + at_floor) / 2
    for _ in range(4):
        descent = np.clip((depth - at_rim) / (at_floor - at_rim), 0, 1)
        wall = radius - BOWL_THICKNESS * inside - (BOWL_WALL - BOWL_THICKNESS) * descent
        enter, leave = round_span(tuple(origin[:2]), tuple(rays[:2]), wall)
        depth = np.where(inside, leave, enter)
    outer = (enter < leave) & (depth > at_rim) & (depth < at_floor)
    return np.select(
        [inside & (end < radius - BOWL_WALL), inside, start < radius, outer],
        [at_floor, depth, at_rim, depth],
        np.inf,
    )
