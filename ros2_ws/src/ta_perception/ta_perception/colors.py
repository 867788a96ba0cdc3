"""Names for the colours of pixels, whatever the strength of the light on them."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from ta_core.scene import COLORS

NAMES = ("grey", *COLORS)
GREY = 0
"""Everything without a hue: white and black too."""

_DARK = 20
"""Below this level of the strongest channel, hue is mostly noise."""


def classify(image: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """For an RGB image (height, width, 3), each pixel's index into `NAMES`."""
    packed = cv2.cvtColor(image, cv2.COLOR_RGB2BGR565).view(np.uint16)[..., 0]
    return _table().take(packed)


@cache
def _table() -> NDArray[np.uint8]:
    """The name of each 16-bit colour. Shading scales a colour, so only its direction counts."""
    code = np.arange(1 << 16)
    rgb = np.stack([(code >> 11) * 8 + 3.5, (code >> 5 & 63) * 4 + 1.5, (code & 31) * 8 + 3.5], 1)
    palette = np.array([(1.0, 1.0, 1.0), *COLORS.values()])
    palette /= np.linalg.norm(palette, axis=1, keepdims=True)
    nearest = (rgb @ palette.T).argmax(axis=1)
    return np.where(rgb.max(axis=1) < _DARK, GREY, nearest).astype(np.uint8)
