"""Names for the colours of pixels, whatever the strength and the tint of the light on them."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray
from ta_core.scene import BOWL_FLOOR, COLORS, Vector

Bytes = NDArray[np.uint8]

NAMES = ("grey", *COLORS)
GREY = 0
"""Everything without a hue: white and black too."""

_DARK = 20
"""Below this level of the strongest channel, hue is mostly noise."""
_DIM = 70
"""A table that is darker than this calls for averaging each pixel with its neighbours."""
_SATURATED = 248
_OVEREXPOSURES = (1.15, 1.3, 1.5)
_WARMTH, _TINT = 0.26, 0.09
"""How far a lamp's colour can be from white: toward red or blue, and toward green or magenta."""
_FEWEST_REFERENCES = 40
_TABLE_SHARE = 0.01


@dataclass(frozen=True)
class Lighting:
    cast: Vector = (1.0, 1.0, 1.0)
    """What white looks like."""
    dim: bool = False
    table_colors: tuple[int, ...] = (GREY,)
    """Indices into `NAMES` that do not tell an object from the table."""


WHITE_LIGHT = Lighting()


def judge_lighting(robot: Bytes, table: Bytes, heights: NDArray[np.floating]) -> Lighting:
    """From RGB samples (n, 3) of the robot, which is usually white or grey, and of the table.

    A table may well have a tint of its own, so it gets only half a say. `heights` (n,) are
    those of its samples, and tell the floor of a bowl from it.
    """
    cast = np.ones(3)
    for samples, trust in ((table, 0.5), (robot, 1.0)):
        usable = samples[(samples.max(axis=1) < _SATURATED) & (samples.max(axis=1) > _DARK)]
        if len(usable) >= _FEWEST_REFERENCES:
            color = np.median(usable / usable.mean(axis=1, keepdims=True), axis=0)
            if abs(color[0] - color[2]) / 2 < _WARMTH and abs(color[1] - 1) < _TINT:
                cast = color**trust
    red, green, blue = (np.round(cast / 0.04) * 0.04).tolist()
    dim = bool(len(table) and np.median(table.max(axis=1)) < _DIM)
    names = _names(table[None], (red, green, blue)).ravel()
    common = np.flatnonzero(np.bincount(names) > _TABLE_SHARE * len(table)).tolist()
    level = [name for name in common if np.median(heights[names == name]) < BOWL_FLOOR / 2]
    return Lighting((red, green, blue), dim, tuple({GREY, *level}))


def classify(image: Bytes, lighting: Lighting = WHITE_LIGHT) -> Bytes:
    """For an RGB image (height, width, 3), each pixel's index into `NAMES`."""
    clean = np.asarray(cv2.medianBlur(image, 3), np.uint8) if lighting.dim else image
    return _names(clean, lighting.cast)


def palette(rgb: Bytes, names: Bytes) -> NDArray[np.float64]:
    """Of pixels (n, 3) and their names (n,): the share of each name, and last that of black."""
    shares = np.bincount(names, minlength=len(NAMES) + 1).astype(float)
    black = np.clip(1.5 - rgb[names == GREY].max(axis=1) / 60, 0, 1).sum()
    shares[[GREY, -1]] += -black, black
    return shares / max(len(names), 1)


def _names(image: Bytes, cast: Vector) -> Bytes:
    if not image.size:
        return np.zeros(image.shape[:2], np.uint8)
    packed = cv2.cvtColor(image, cv2.COLOR_RGB2BGR565).view(np.uint16)[..., 0]
    return _table(cast).take(packed)


@lru_cache(16)
def _table(cast: Vector) -> Bytes:
    """The name of each 16-bit colour. Shading scales a colour, so only its direction counts."""
    code = np.arange(1 << 16)
    rgb = np.stack([(code >> 11) * 8 + 3.5, (code >> 5 & 63) * 4 + 1.5, (code & 31) * 8 + 3.5], 1)
    colors = np.array([(1.0, 1.0, 1.0), *COLORS.values()]) * cast

    def likeness(pixels: NDArray[np.float64], colors: NDArray[np.float64]) -> NDArray[np.float64]:
        balanced = colors / cast
        return (pixels / cast) @ (balanced.T / np.linalg.norm(balanced, axis=1))

    scores, brightest = likeness(rgb, colors), rgb.max(axis=1)
    # Too much light clips the strongest channel first, which turns orange yellow and pink white.
    clipped = brightest > _SATURATED
    for gain in _OVEREXPOSURES:
        washed = likeness(rgb[clipped], np.minimum(gain * colors, 1))
        scores[clipped] = np.maximum(scores[clipped], washed)
    return np.where(brightest < _DARK, GREY, scores.argmax(axis=1)).astype(np.uint8)
