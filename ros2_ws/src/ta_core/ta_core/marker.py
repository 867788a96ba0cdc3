"""The calibration marker: a ChArUco board that fits both A4 and Letter paper.

Its frame has the origin at the top left corner, x to the right, y down and z into the paper.
"""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from ta_core.signals import Array

SQUARES = (6, 4)
SQUARE = 0.04
"""Metres."""
SIZE = (SQUARES[0] * SQUARE, SQUARES[1] * SQUARE)
_CELLS = 8
"""Across a square: a code of four, its black frame, and a white margin."""


@cache
def board() -> cv2.aruco.CharucoBoard:
    codes = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    return cv2.aruco.CharucoBoard(SQUARES, SQUARE, SQUARE * (_CELLS - 2) / _CELLS, codes)


def corners() -> Array:
    """(corners, 3): where four squares meet."""
    return np.asarray(board().getChessboardCorners(), float)


def pattern() -> NDArray[np.bool_]:
    """(rows, columns): which of the equal cells that make up the board are white."""
    fine = 10
    image = board().generateImage((SQUARES[0] * _CELLS * fine, SQUARES[1] * _CELLS * fine))
    return np.asarray(image[fine // 2 :: fine, fine // 2 :: fine] > 0)
