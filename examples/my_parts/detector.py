"""A detector that takes every strongly coloured patch for a thing."""

from pathlib import Path

import cv2
from ta_core.profile import Profile
from ta_core.signals import Frame
from ta_perception.detector import Detection


class ColourfulThings:
    def __init__(self, profile: Profile, weights: Path | None) -> None:
        self._least_saturation = 110

    def detect(self, frame: Frame) -> list[Detection]:
        saturation = cv2.cvtColor(frame.color, cv2.COLOR_RGB2HSV)[..., 1]
        count, patches = cv2.connectedComponents((saturation > self._least_saturation).view("u1"))
        return [Detection(patches == k, "trinket") for k in range(1, count)]
