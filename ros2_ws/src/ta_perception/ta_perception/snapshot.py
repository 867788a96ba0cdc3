"""The things in one frame from a camera whose pose is unknown."""

from dataclasses import dataclass

import cv2
import numpy as np
from ta_core.errors import ErrorCode, TaskError
from ta_core.signals import Frame

from ta_perception.relief import Mask
from ta_perception.segments import segment
from ta_perception.table import Table, find_table, rays, thinned

_WORKING_WIDTH = 640
_MARGIN = 0.1
"""Metres beyond the table's visible outline in which things are looked for: they hide its edge."""
_TALLEST = 0.5
_WIDEST = 0.7


@dataclass(frozen=True)
class Snapshot:
    """Masks of the frame's size."""

    things: list[Mask]
    rejected: list[Mask]
    """Raised, but too large, or not standing on the table."""


def take_snapshot(frame: Frame) -> Snapshot:
    """Raises TaskError if the frame shows no table."""
    table = find_table(frame.depth, frame.intrinsics)
    if table is None:
        raise TaskError(ErrorCode.STALE_SENSOR, "The depth image shows no flat surface within 3 m.")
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
    labels = segment(color, depth, intrinsics, table.pose, beyond)
    snapshot = Snapshot([], [])
    for label in range(1, labels.max() + 1):
        mask = labels == label
        stands = _stands(table, points[mask & (depth > 0)])
        whole = cv2.resize(mask.view(np.uint8), frame.depth.shape[::-1]).view(bool)
        (snapshot.things if stands else snapshot.rejected).append(whole)
    return snapshot


def _stands(table: Table, points: np.ndarray) -> bool:
    low, high = np.percentile(points, (2, 98), axis=0)
    over_table = np.percentile(table.overhang(points[::5, :2]), 25) < 0.02
    return bool(over_table and high[2] < _TALLEST and (high - low).max() < _WIDEST)
