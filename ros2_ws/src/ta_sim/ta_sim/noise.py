"""The faults of a stereo RGB-D camera, laid over a perfect image."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from ta_sim.conditions import Conditions

_COLOR_NOISE = 3.0
"""Standard deviation, in grey levels."""
_EXPOSURE_FLICKER = 0.01
_DEPTH_NOISE = 0.0015
"""Standard deviation in metres at a range of 1 m. It grows with the square of the range."""
_RANGE = (0.2, 3.0)
_EDGE = (0.010, 0.035)
"""Depth steps across three pixels, in metres, at which pixels begin to drop out, and all do."""
_GAP_SHARE = 0.005
_GAP_SIZE = 2.5
"""Roughly the radius of a gap, in pixels."""
_SLIDE = 256
"""Fresh noise costs more than rendering does, so frames take windows into larger fields."""
_RIPPLE, _HOLE = 24, 60
"""How many of each fit across the height of an image."""


def add_noise(
    rng: np.random.Generator, color: NDArray[np.uint8], depth: NDArray[np.float32]
) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """Noisy colour, and depth in whole millimetres (as metres) with 0 where it is unknown."""
    height, width = depth.shape
    corners = rng.integers(_SLIDE, size=(3, 2))
    grain, roughness, tolerance = (
        field[y : y + height, x : x + width]
        for field, (y, x) in zip(_fields(height, width), corners, strict=True)
    )
    gain = rng.normal(1, _EXPOSURE_FLICKER)
    noisy = cv2.addWeighted(color, gain, grain, 1, -128)

    step = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    known = (step < tolerance) & (depth > _RANGE[0]) & (depth < _RANGE[1])
    # In place, since a new image for each step costs more than the arithmetic.
    measured = roughness * depth
    measured += 1
    measured *= depth
    measured *= 1000
    np.rint(measured, out=measured)
    measured *= np.float32(0.001)
    measured[~known] = 0
    return np.asarray(noisy, np.uint8), measured


def worsen(
    rng: np.random.Generator, depth: NDArray[np.float32], conditions: Conditions
) -> NDArray[np.float32]:
    """A depth image from `add_noise`, with the further faults that `conditions` name."""
    height, width = depth.shape

    def clouds(rng: np.random.Generator, rows: int) -> np.ndarray:
        coarse = rng.standard_normal((rows, rows * width // height), np.float32)
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC) / 0.85

    if conditions.flying:
        total, known = (cv2.blur(image, (5, 5)) for image in (depth, np.sign(depth)))
        depth = np.where((depth == 0) & (known > 0.1), total / np.maximum(known, 0.1), depth)
    if conditions.noise:
        # Half of the ripple belongs to the projector's pattern, and stays where it is.
        ripple = clouds(rng, _RIPPLE) + clouds(np.random.default_rng(conditions.seed), _RIPPLE)
        depth = depth * (1 + np.float32(conditions.noise / np.sqrt(2)) * ripple * depth)
    if conditions.holes:
        blotches = clouds(rng, _HOLE)
        depth = depth * (blotches > np.quantile(blotches[::4, ::4], conditions.holes))
    if conditions.flying or conditions.noise:
        depth = np.rint(depth * 1000) * np.float32(0.001)
    return depth.astype(np.float32, copy=False)


@cache
def _fields(height: int, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Colour grain around 128, depth error at 1 m, and the step at which each pixel drops out."""
    rng, shape = np.random.default_rng(0), (height + _SLIDE, width + _SLIDE)

    def blotches(size: float) -> np.ndarray:
        field = cv2.GaussianBlur(rng.standard_normal(shape, np.float32), (0, 0), size)
        return field / field.std()

    grain = np.rint(rng.normal(128, _COLOR_NOISE, (*shape, 3))).astype(np.uint8)
    # Stereo matching works on patches, so that neighbouring pixels share part of their error.
    roughness = _DEPTH_NOISE * (0.8 * rng.standard_normal(shape, np.float32) + 0.6 * blotches(1.5))
    tolerance, gaps = rng.uniform(*_EDGE, shape).astype(np.float32), blotches(_GAP_SIZE)
    tolerance[gaps < np.quantile(gaps, _GAP_SHARE)] = 0
    return grain, roughness, tolerance
