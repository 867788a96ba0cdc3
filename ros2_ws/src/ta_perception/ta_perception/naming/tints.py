"""How much of a thing has each colour that people name. The image-text model is lax about that."""

import cv2
import numpy as np

from ta_perception.naming.glimpse import Glimpse

_HUES = {
    "red": (-20, 14),
    "orange": (10, 42),
    "brown": (0, 48),
    "yellow": (38, 70),
    "green": (62, 182),
    "cyan": (155, 205),
    "blue": (175, 258),
    "purple": (252, 325),
    "pink": (290, 368),
}
"""Degrees. The ranges overlap, as people's words do."""
_LIGHTNESS = {"black": (0.0, 0.27), "grey": (0.2, 0.75), "white": (0.55, 1.0)}
WORDS = {name: name for name in (*_HUES, *_LIGHTNESS)} | {
    "gray": "grey",
    "silver": "grey",
    "teal": "cyan",
    "turquoise": "cyan",
    "navy": "blue",
    "violet": "purple",
    "magenta": "pink",
}
"""The tint that each colour word stands for."""


def tints(glimpse: Glimpse) -> dict[str, float]:
    """The share of its pixels that could be called by each name."""
    pixels = glimpse.color[glimpse.mask][None].astype(np.float32) / 255
    hue, saturation, value = cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV)[0].T
    colored = np.interp(saturation, (0.12, 0.3), (0, 1)) * np.interp(value, (0.05, 0.15), (0, 1))
    # Lamps and shadows tint white, and noise tints black.
    plain = np.maximum(np.interp(saturation, (0.2, 0.4), (1, 0)), value < 0.2)
    shares = {}
    for name, (low, high) in _HUES.items():
        beyond = np.abs((hue - (low + high) / 2 + 180) % 360 - 180) - (high - low) / 2
        shares[name] = float(np.mean(colored * np.interp(beyond, (-4, 6), (1, 0))))
    for name, (dark, light) in _LIGHTNESS.items():
        beyond = np.maximum(dark - value, value - light)
        shares[name] = float(np.mean(plain * np.interp(beyond, (0, 0.1), (1, 0))))
    return shares
