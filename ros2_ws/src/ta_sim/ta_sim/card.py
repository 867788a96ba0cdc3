"""The printed calibration marker on a stiff card, as the simulated camera sees it.

It is drawn into the rendered image, whose own edges are too jagged to find corners in.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from ta_core import marker
from ta_core.lens import Depth, Lens
from ta_core.poses import transform
from ta_core.signals import Array

_DOTS = 1000
"""A metre, in the picture of the card."""
_BORDER = 20
_INK, _PAPER = 35, 215
_SUBPIXELS = 3
_BLUR = 0.6
"""Of the lens, in pixels."""


@dataclass(frozen=True)
class Card:
    link: str | None
    """What it is fixed to; None for the table."""
    pose: Array
    """(4, 4): the marker's frame in that link, or in the work frame."""
    scale: float = 1.0
    """How large the printer made it."""

    def draw(self, color: NDArray[np.uint8], depth: Depth, lens: Lens, seen_at: Array) -> None:
        """Paint it in, behind whatever is nearer. `seen_at` is its pose in the optical frame."""
        picture, dot = _picture(), self.scale / _DOTS
        edge = (0.5 - _BORDER) * dot
        to_card = np.array([[dot, 0, edge], [0, dot, edge], [0, 0, 1]])
        height, width = picture.shape
        outline = np.array(
            [(x * dot + edge, y * dot + edge, 0) for x in (0, width) for y in (0, height)]
        )
        normal = seen_at[:3, 2]
        if normal @ seen_at[:3, 3] <= 0 or transform(seen_at, outline)[:, 2].min() <= 0:
            return
        fine = lens.ideal(_SUBPIXELS)
        to_image = fine.matrix @ seen_at[:3, [0, 1, 3]] @ to_card
        large = cv2.warpPerspective(picture, to_image, (fine.width, fine.height))
        shade = cv2.resize(large, (lens.width, lens.height), interpolation=cv2.INTER_AREA)
        plane = normal @ seen_at[:3, 3] / np.tensordot(normal, lens.rays(), 1).clip(min=1e-6)
        shown = (shade >= _INK - 1) & (plane < depth)
        color[shown] = cv2.GaussianBlur(shade, (0, 0), _BLUR)[shown, None]
        depth[shown] = plane[shown]


@cache
def _picture() -> NDArray[np.uint8]:
    cells = np.where(marker.pattern(), _PAPER, _INK).astype(np.uint8)
    side = round(marker.SIZE[0] * _DOTS / cells.shape[1])
    return np.pad(cells.repeat(side, 0).repeat(side, 1), _BORDER, constant_values=_PAPER)
