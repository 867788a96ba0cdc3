"""Connected regions of the foreground."""

import cv2
import numpy as np

from ta_perception.image.optics import Mask, Pixels, Window
from ta_perception.image.view import View, shrink

FEWEST_PIXELS = 14
"""Smaller patches, not counting their edges, are noise."""
_SQUARE = np.ones((3, 3), np.uint8)


def find_patches(view: View, pending: Mask) -> list[Pixels]:
    """The connected regions of one colour that are too large and too thick to be noise."""
    colors = (view.color + 1) * pending
    inner = (cv2.erode(colors, _SQUARE) == cv2.dilate(colors, _SQUARE)) & pending & view.raised
    return regions(view, inner, FEWEST_PIXELS)


def find_lumps(view: View, pending: Mask) -> list[Pixels]:
    """The same, whatever their colours."""
    return regions(view, shrink(pending & view.raised, 1), FEWEST_PIXELS * view.optics.slack**2)


def regions(view: View, inner: Mask, fewest: float) -> list[Pixels]:
    """The connected parts of a mask that have at least so many pixels."""
    left, top, width, height = cv2.boundingRect(inner.view(np.uint8))
    if not width:
        return []
    window = slice(top, top + height), slice(left, left + width)
    _, parts = cv2.connectedComponents(inner[window].view(np.uint8))
    pixels = np.flatnonzero(inner)
    rows, columns = np.divmod(pixels, inner.shape[1])
    owners = parts[rows - top, columns - left]
    return [pixels[owners == k] for k in np.flatnonzero(np.bincount(owners) >= fewest)]


def crop(view: View, pixels: Pixels) -> tuple[Window, Mask]:
    """A window with a little room around the pixels, and their mask in it."""
    rows, columns = (
        slice(max(c.min() - 2, 0), c.max() + 3) for c in np.divmod(pixels, view.optics.shape[1])
    )
    return (rows, columns), view.optics.mask(pixels)[rows, columns]
