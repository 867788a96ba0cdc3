"""What a thing looks like: a piece of a colour image, and which of its pixels are the thing."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

_ROOM = 1.3
"""The side of the piece, over the thing's longer side."""


@dataclass(frozen=True, eq=False)
class Glimpse:
    """Equal only to itself, so that what is worked out from it can be kept with it."""

    color: NDArray[np.uint8]
    """(side, side, 3), RGB, with the thing in the middle."""
    mask: NDArray[np.bool_]

    @classmethod
    def cut(cls, color: NDArray[np.uint8], mask: NDArray[np.bool_]) -> "Glimpse":
        """From a whole frame, and a mask of its size with at least one pixel set."""
        left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
        side = round(max(width, height) * _ROOM) + 8
        rows = np.arange(side) + top - (side - height) // 2
        columns = np.arange(side) + left - (side - width) // 2
        v, u = np.ix_(rows.clip(0, mask.shape[0] - 1), columns.clip(0, mask.shape[1] - 1))
        in_frame = (v == rows[:, None]) & (u == columns)
        piece = np.where(in_frame[..., None], color[v, u], np.uint8(128))
        return cls(piece, mask[v, u] & in_frame)

    def turned(self, quarters: int) -> "Glimpse":
        return Glimpse(np.rot90(self.color, quarters).copy(), np.rot90(self.mask, quarters).copy())

    def pictures(self, side: int) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """(side, side, 3) each: the thing in its surroundings, and alone on white."""
        how = cv2.INTER_AREA if len(self.mask) > side else cv2.INTER_CUBIC
        color = cv2.resize(self.color, (side, side), interpolation=how).astype(np.uint8)
        mask = (cv2.resize(self.mask * np.uint8(255), (side, side)) > 127).astype(np.uint8)
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side // 9 | 1,) * 2)
        mask |= cv2.morphologyEx(mask, cv2.MORPH_CLOSE, disc, borderValue=[0]).astype(np.uint8)
        grown = cv2.dilate(mask, np.ones((5, 5), np.uint8)).astype(np.float32)
        alpha = cv2.GaussianBlur(grown, (0, 0), 2)[..., None]
        return color, (color * alpha + 255 * (1 - alpha)).astype(np.uint8)
