"""A picture of what was found in a frame, and of what was not."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from ta_perception.naming.pointing import Sighting
from ta_perception.snapshot import Snapshot

_WHITE, _RED, _BLACK = (255, 255, 255), (255, 60, 60), (0, 0, 0)
_COLORS = (0, 255, 120), (255, 220, 0), (0, 210, 255), (255, 120, 255), (255, 150, 40)
_LINE = 20
"""Pixels for each line of the legend, in a picture 640 wide."""


def draw_overlay(
    color: NDArray[np.uint8], snapshot: Snapshot, sightings: Sequence[Sighting]
) -> NDArray[np.uint8]:
    """RGB, with a legend under the frame."""
    scale = max(color.shape[1] / 640, 1)
    thin = round(scale)
    picture = color.copy()
    for masks, ink in (snapshot.rejected, _RED), (snapshot.things, _WHITE):
        for mask in masks:
            _outline(picture, mask, ink, thin)
    legend = [("white: on the table", _WHITE), ("red: rejected, too large or off the table", _RED)]
    for number, sighting in enumerate(sightings, 1):
        ink = _COLORS[number % len(_COLORS)]
        legend.append((f"{number}  {sighting}", ink if sighting.pixel else _RED))
        for mask in sighting.masks:
            _outline(picture, mask, ink, 2 * thin)
        if sighting.pixel:
            u, v = sighting.pixel
            cv2.circle(picture, (u, v), 12 * thin, _BLACK, -1)
            _write(picture, str(number), (u - 5 * thin * len(str(number)), v + 5 * thin), ink, thin)
    line = round(_LINE * scale)
    strip = np.zeros((line * len(legend) + line // 2, picture.shape[1], 3), np.uint8)
    for row, (text, ink) in enumerate(legend, 1):
        _write(strip, text, (line // 2, row * line), ink, scale)
    return np.vstack([picture, strip])


def _outline(picture: NDArray, mask: NDArray, ink: Sequence[int], width: int) -> None:
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(picture, contours, -1, ink, width)


def _write(
    picture: NDArray, text: str, at: tuple[int, int], ink: Sequence[int], scale: float
) -> None:
    cv2.putText(picture, text, at, cv2.FONT_HERSHEY_SIMPLEX, 0.5 * scale, ink, 1, cv2.LINE_AA)
