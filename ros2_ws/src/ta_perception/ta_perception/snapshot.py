"""The things in one frame from a camera whose pose is unknown."""

from dataclasses import dataclass

import cv2
import numpy as np
from ta_core.errors import ErrorCode, TaskError
from ta_core.signals import Frame

from ta_perception.image.table import Table, find_table, rays, thinned
from ta_perception.segmentation.height_map import Mask
from ta_perception.segmentation.segments import LIKELIEST, partitions

_WORKING_WIDTH = 640
_MARGIN = 0.1
"""Metres beyond the table's visible outline in which things are looked for: they hide its edge."""
_TALLEST = 0.5
_WIDEST = 0.7
_FINER, _COARSER = -2.2, 0.8
_SAME = 0.8
"""Masks that overlap by more than this share of their union are one."""
_SMALLEST_PART = 0.001
"""Square metres."""


@dataclass(frozen=True)
class Snapshot:
    """Its masks are of the frame's size."""

    frame: Frame
    things: list[Mask]
    alternatives: list[Mask]
    """Parts and unions of the things. One frame leaves doubts that a phrase can settle."""
    rejected: list[Mask]
    """Raised, but too large, or not standing on the table."""


def take_snapshot(frame: Frame) -> Snapshot:
    """Raises TaskError if the frame shows no table."""
    table = find_table(frame.depth, frame.intrinsics)
    if table is None:
        message = "The depth image shows no table within 3 m. Check its unit and the intrinsics."
        raise TaskError(ErrorCode.STALE_SENSOR, message)
    step = max(round(frame.depth.shape[1] / _WORKING_WIDTH), 1)
    color, depth = frame.color[::step, ::step], frame.depth[::step, ::step]
    intrinsics = thinned(frame.intrinsics, step)
    directions = rays(intrinsics, depth.shape) @ table.pose[:3, :3].T.astype(np.float32)
    # A pixel without depth is taken to show the table's plane.
    to_table = -table.pose[2, 3] / np.minimum(directions[..., 2], -1e-3)
    points = directions * np.where(depth > 0, depth, to_table)[..., None] + table.pose[:3, 3]
    coarse = points[::4, ::4]
    overhang = table.overhang(coarse[..., :2].reshape(-1, 2)).reshape(coarse.shape[:2])
    overhang = overhang.repeat(4, axis=0).repeat(4, axis=1)[: depth.shape[0], : depth.shape[1]]
    beyond = overhang > np.where(depth > 0, _MARGIN, 0)
    limits = _FINER, LIKELIEST, _COARSER
    finer, likeliest, coarser = partitions(color, depth, intrinsics, table.pose, beyond, limits)
    things, alternatives, rejected = list[Mask](), list[Mask](), list[Mask]()
    for mask in _masks(likeliest):
        (things if _stands(table, points[mask & (depth > 0)]) else rejected).append(mask)
    for mask in _masks(finer) + _masks(coarser):
        seen = mask & (depth > 0)
        area = np.count_nonzero(mask) * (np.median(depth[seen]) / intrinsics[0, 0]) ** 2
        new = all(_overlap(mask, other) < _SAME for other in things + alternatives)
        if new and area > _SMALLEST_PART and _stands(table, points[seen]):
            alternatives.append(mask)
    size = frame.depth.shape[::-1]
    return Snapshot(
        frame,
        *(
            [cv2.resize(mask.view(np.uint8), size).view(bool) for mask in masks]
            for masks in (things, alternatives, rejected)
        ),
    )


def _masks(labels: np.ndarray) -> list[Mask]:
    return [labels == label for label in range(1, labels.max() + 1)]


def _overlap(a: Mask, b: Mask) -> float:
    return np.count_nonzero(a & b) / np.count_nonzero(a | b)


def _stands(table: Table, points: np.ndarray) -> bool:
    low, high = np.percentile(points, (2, 98), axis=0)
    over_table = np.percentile(table.overhang(points[::5, :2]), 25) < 0.02
    return bool(over_table and high[2] < _TALLEST and (high - low).max() < _WIDEST)
