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
