"""A large patch without depth may hide glass, or something black or shiny. It is an obstacle."""

from dataclasses import dataclass

import numpy as np

from ta_perception.image.footprint import Footprint, Found, Tally
from ta_perception.image.optics import Mask, Pixels
from ta_perception.image.patches import crop, regions
from ta_perception.image.view import View, grow, shrink
from ta_perception.things.sketching import box_around

_SMALLEST = 0.024
"""The side of a square that fits in it. The shadows beside objects are narrower."""
_BESIDE_ARM = 0.04
"""How wide the arm's own shadow in a stereo camera's depth can be."""
_TALLEST = 0.25


@dataclass(frozen=True)
class Hole(Footprint):
    """It stands for as long as its pixels have no depth."""

    def compare(self, view: View) -> Tally:
        depth = view.smooth.take(self.pixels)[~view.arm.take(self.pixels)]
        missing = int(np.count_nonzero(depth == 0))
        return Tally(agree=missing, through=len(depth) - missing)

    def explained(self, view: View) -> Pixels:
        return self.pixels[view.missing.take(self.pixels)]


def find_holes(view: View, pending: Mask) -> Found:
    """Boxes for the holes among the pending pixels."""
    optics = view.optics
    reach = round(_SMALLEST / optics.pitch / 2)
    missing = view.missing & pending
    cores = shrink(missing, reach) & optics.work_area
    if not cores.any():
        return {}
    cores &= ~grow(view.arm, round(_BESIDE_ARM / optics.pitch))
    found: Found = {}
    for pixels in regions(view, grow(cores, reach + 2) & missing, 1):
        window, mask = crop(view, pixels)
        shore = grow(mask, 2) & (view.smooth[window] > 0)
        if view.raised[window][shore].sum() > 0.8 * shore.sum():
            continue  # A glint on something that is seen all around it.
        depth, rays = optics.table.take(pixels), optics.rays_at(pixels)
        shadow = optics.origin + rays * depth
        # As tall as it could be, if it stood at the near end and hid all the rest.
        ray = rays.mean(axis=1)
        run = np.linalg.norm(ray[:2]) + 1e-6
        height = min(np.ptp(ray[:2] @ shadow[:2]) / run * -ray[2] / run, _TALLEST)
        box = box_around(
            np.c_[shadow, shadow[:, :1] + np.array([[0], [0], [max(height, _SMALLEST)]])]
        )
        found[box] = Hole(pixels, depth, np.zeros_like(depth), None)
    return found
