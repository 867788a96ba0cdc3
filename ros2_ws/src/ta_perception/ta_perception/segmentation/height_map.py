"""A frame as a landscape over the table: what is raised, and where its surface breaks."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray
from ta_core.signals import Array

from ta_perception.image.table import rays

Image = NDArray[np.float32]
Mask = NDArray[np.bool_]

_LOWEST = 0.004
"""Metres. Nothing flatter is an object, however good the camera."""
_REACH = 0.009
"""Metres to each side of a pixel, over which the surface's bend is measured."""


@dataclass(frozen=True)
class HeightMap:
    """Its arrays are images of one size."""

    lab: NDArray[np.uint8]
    depth: Image
    """0 where unknown."""
    height: Image
    """Over the table, whose own warp is taken out; 0 where unknown."""
    known: Mask
    foreign: Mask
    """Where the colour is none of the table's."""
    fenced: Mask
    """Where raised things lie all around, as they do around the floor of a bowl."""
    noise: float
    """Of the table's height, in metres."""
    focal: float

    @property
    def floor(self) -> float:
        """The height above which a pixel is surely not the table."""
        return _LOWEST + 3 * self.noise

    def cut(self, window: tuple[slice, slice]) -> "HeightMap":
        images = ("lab", "depth", "height", "known", "foreign", "fenced")
        return replace(self, **{name: getattr(self, name)[window].copy() for name in images})


def survey(color: NDArray[np.uint8], depth: Image, intrinsics: Array, pose: Array) -> HeightMap:
    depth = np.where(np.isfinite(depth) & (depth > 0), depth, np.float32(0))
    depth = np.asarray(cv2.medianBlur(depth, 3), np.float32)
    known = depth > 0
    slope = rays(intrinsics, depth.shape) @ pose[2, :3].astype(np.float32)
    height: Image = depth * slope + np.float32(pose[2, 3])
    warp, noise = _warp(height[::4, ::4], known[::4, ::4])
    height = np.asarray((height - cv2.resize(warp, depth.shape[::-1])) * known, np.float32)
    lab = np.asarray(cv2.cvtColor(np.ascontiguousarray(color), cv2.COLOR_RGB2Lab), np.uint8)
    bare = known[::2, ::2] & (np.abs(height[::2, ::2]) < 0.001 + 1.5 * noise)
    fenced = _fenced(height > _LOWEST + 3 * noise)
    foreign = _foreign(lab, bare & ~fenced[::2, ::2])
    return HeightMap(lab, depth, height, known, foreign, fenced, noise, float(intrinsics[0, 0]))


def _fenced(raised: Mask) -> Mask:
    fences = cv2.morphologyEx(raised.view(np.uint8), cv2.MORPH_CLOSE, np.ones((11, 11), np.uint8))
    for outline in cv2.findContours(fences, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        # A fence around most of the picture is the bin that the things lie in.
        if cv2.contourArea(outline) < 0.6 * fences.size:
            cv2.fillPoly(fences, [outline], [1])
    return fences.view(bool)


def _warp(height: Image, known: Mask) -> tuple[Image, float]:
    """A depth camera bends a plane by millimetres. Gives that bend, and the noise about it."""
    warp, noise, size = np.zeros_like(height), 0.003, (height.shape[1] // 5 | 1,) * 2
    for _ in range(3):
        bare = known & (np.abs(height - warp) < 0.001 + 2.5 * noise)
        if not bare.any():
            break
        weight = bare.astype(np.float32)
        warp = cv2.blur(height * weight, size) / (cv2.blur(weight, size) + 0.02)
        noise = 1.4826 * float(np.median(np.abs(height - warp)[bare]))
    return warp, noise


def _foreign(lab: NDArray[np.uint8], bare: Mask) -> Mask:
    """`bare` marks the table in every second row and column."""
    light, a, b = np.moveaxis(lab, -1, 0)
    codes = (light >> 4).astype(np.uint16) << 12 | (a >> 2).astype(np.uint16) << 6 | b >> 2
    counts = np.bincount(codes[::2, ::2][bare], minlength=1 << 16).reshape(16, 64, 64)
    for axis in range(3):
        counts = counts + np.roll(counts, 1, axis) + np.roll(counts, -1, axis)
    return (counts.ravel() < 0.01 * np.count_nonzero(bare)).take(codes)


def breaks(terrain: HeightMap) -> tuple[Image, Image, Image]:
    """Sharp creases, broad creases and steps, each from 0 to 1.

    Things are mostly convex, so all three are commoner between things than within one.
    """
    pitch = float(np.median(terrain.depth[terrain.height > terrain.floor])) / terrain.focal
    reach = int(np.clip(round(_REACH / pitch), 2, 8))
    weight = cv2.GaussianBlur(terrain.known.astype(np.float32), (0, 0), reach / 3)
    blurred = cv2.GaussianBlur(terrain.depth, (0, 0), reach / 3)
    smooth = np.asarray(blurred / np.maximum(weight, 1e-3), np.float32)
    smooth[~terrain.known] = np.nan
    # A step often hides in a band without depth, so there it is measured across the band.
    step = np.where(terrain.known, _rise(terrain, 5) - 8 * pitch, _rise(terrain, 11) - 12 * pitch)
    return (
        _crease(smooth, reach, terrain.focal),
        _crease(smooth, 2 * reach, terrain.focal),
        np.clip(step / np.float32(0.02), 0, 1),
    )


def _rise(terrain: HeightMap, side: int) -> Image:
    square = np.ones((side, side), np.uint8)
    nearest = cv2.erode(np.where(terrain.known, terrain.depth, np.float32(99)), square)
    return np.asarray(cv2.dilate(terrain.depth, square) - nearest, np.float32)


def _crease(depth: Image, reach: int, focal: float) -> Image:
    """The sharpest concave bend over `reach` pixels to each side, in four directions."""
    padded = np.pad(depth, reach, constant_values=np.nan)
    rows, columns = depth.shape
    crease, slant = np.zeros_like(depth), round(reach * 0.7)
    scale = np.float32(focal / reach) / depth
    for v, u in ((0, reach), (reach, 0), (slant, slant), (slant, -slant)):
        before = padded[reach - v :, reach - u :][:rows, :columns]
        after = padded[reach + v :, reach + u :][:rows, :columns]
        bend = np.arctan((depth - before) * scale) - np.arctan((after - depth) * scale)
        crease = np.fmax(crease, bend)
    return np.asarray(cv2.dilate(np.clip(crease - 0.1, 0, 1), np.ones((3, 3))), np.float32)
