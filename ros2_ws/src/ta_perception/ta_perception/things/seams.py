"""Whether two pieces that meet in the image are parts of one thing, or two things that touch."""

import cv2
import numpy as np

from ta_perception.image.optics import Pixels
from ta_perception.image.patches import crop
from ta_perception.image.view import View, grow

_SHORTEST = 10
"""Pixels, on both sides of a border together."""
_AROUND = (9, 9)
_VALLEY, _STEP = 0.0012, 0.005
_MOSTLY = 0.65
_SAME_PAINT = 0.02
_VIVID = 0.25


def is_one_surface(view: View, a: Pixels, b: Pixels, may_bend: bool) -> bool:
    """Whether the surface runs on across their border, where two things would leave a valley.

    If it `may_bend`, a valley counts for nothing between two pieces in the very same paint.
    """
    window, both = crop(view, np.r_[a, b])
    first = view.optics.mask(a)[window]
    border = both & grow(first, 1) & grow(both & ~first, 1)
    if np.count_nonzero(border) < _SHORTEST:
        return False
    depth = view.smooth[window]
    known = (both & (depth > 0)).astype(np.float32)
    # How far behind its surroundings each pixel lies.
    sunk = depth - cv2.blur(depth * known, _AROUND) / np.maximum(cv2.blur(known, _AROUND), 1e-3)
    slack = view.optics.slack
    level = (depth[border] > 0) & (np.abs(sunk[border]) < _STEP * slack)
    if may_bend and _is_same_paint(view, a, b):
        return bool(np.count_nonzero(level) >= _SHORTEST)
    smooth = level & (sunk[border] < 2 * _VALLEY * slack)
    return bool(smooth.mean() > _MOSTLY and sunk[border][level].mean() < _VALLEY * slack)


def _is_same_paint(view: View, a: Pixels, b: Pixels) -> bool:
    one, other = (np.median(view.rgb.reshape(-1, 3)[pixels], axis=0) + 1 for pixels in (a, b))
    one, other = one / one.sum(), other / other.sum()
    return bool(np.abs(one - other).max() < _SAME_PAINT and np.ptp(one) > _VIVID)
