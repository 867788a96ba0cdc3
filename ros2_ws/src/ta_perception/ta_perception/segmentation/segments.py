"""Splits what stands on the table into things, with no idea of what they are.

Colour has sharp edges, too many of them; depth has the right edges, blurred. So the picture is cut
into small cells along colour, and cells are joined unless depth shows a break between them.
"""

from collections.abc import Sequence
from copy import copy

import cv2
import numpy as np
from numpy.typing import NDArray
from ta_core.signals import Array

from ta_perception.segmentation.height_map import HeightMap, Image, Mask, survey
from ta_perception.segmentation.regions import Regions

Labels = NDArray[np.int32]

_CELL = 5
"""Pixels between the cells' seeds."""
_SMALLEST = 0.00018
"""Square metres of the picture that a thing fills."""
_SCRAP = 0.0006
_SCRAP_ODDS = 2.0
_ROOM = 30
"""Pixels around what is raised, in which its low parts are looked for."""
_PATCHES = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4)
_SUREST = -4.4
LIKELIEST = -0.7
"""Below even odds, since a wrong join does more harm than a wrong split."""


def segment(
    color: NDArray[np.uint8],
    depth: Image,
    intrinsics: Array,
    pose: Array,
    ignore: Mask | None = None,
) -> Labels:
    """An image with 0 for the table and for what is to be ignored, and 1, 2, ... for the things.

    `depth` is in metres, and 0 where unknown. `pose` is the optical frame in a frame whose z = 0 is
    the table.
    """
    return partitions(color, depth, intrinsics, pose, ignore, (LIKELIEST,))[0]


def partitions(
    color: NDArray[np.uint8],
    depth: Image,
    intrinsics: Array,
    pose: Array,
    ignore: Mask | None,
    limits: Sequence[float],
) -> list[Labels]:
    """As `segment`, for each of the rising `limits`: the log odds up to which parts are joined."""
    results = [np.zeros(depth.shape, np.int32) for _ in limits]
    wanted = np.ones(depth.shape, bool) if ignore is None else ~ignore
    terrain = survey(color, depth, intrinsics, pose)
    raised = (wanted & (terrain.height > terrain.floor)).view(np.uint8)
    left, top, width, height = cv2.boundingRect(cv2.erode(raised, np.ones((3, 3), np.uint8)))
    if not width:
        return results
    window = np.s_[
        max(top - _ROOM, 0) : top + height + _ROOM, max(left - _ROOM, 0) : left + width + _ROOM
    ]
    terrain = terrain.cut(window)
    cells = _standing(terrain, _cells(terrain) * wanted[window])
    if not (cells.any() and terrain.known[cells > 0].any()):
        return results
    regions = Regions(terrain, cells)
    for roughness in _PATCHES:
        regions.join(regions.roughness(), roughness)
    odds = _SUREST
    for labels, limit in zip(results, limits, strict=True):
        # The surest joins come first, since each makes the evidence for the next ones better.
        while odds < limit:
            regions.join(regions.odds_apart(), odds)
            odds += 0.4
        while regions.join(regions.odds_apart(), limit):
            pass
        labels[window] = _things(copy(regions))[cells]
    return results


def _cells(terrain: HeightMap) -> Labels:
    seeds = np.zeros(terrain.depth.shape, np.int32)
    grid = seeds[2:-1:_CELL, 2:-1:_CELL]
    grid[:] = np.arange(1, grid.size + 1).reshape(grid.shape)
    # Height shares the channels with colour, so that cells also end where white meets white.
    fold = np.abs(terrain.height * 1000 % 160 - 80).astype(np.uint8)
    tint = cv2.merge([fold, fold, 80 - fold])
    picture = cv2.addWeighted(terrain.lab, 0.8, tint, 0.6, 0)
    cells = cv2.watershed(picture, seeds).astype(np.float32)
    filled = cv2.dilate(cells, np.ones((3, 3), np.uint8))
    return np.where(cells > 0, cells, np.maximum(filled, 0)).astype(np.int32)


def _standing(terrain: HeightMap, cells: Labels) -> Labels:
    """The cells that are not table, numbered afresh from 1."""
    size = np.maximum(np.bincount(cells.ravel()), 1)

    def share(mask: Mask) -> Array:
        return np.bincount(cells[mask], minlength=len(size)) / size

    known, foreign = share(terrain.known), share(terrain.foreign) > 0.5
    raised = share(terrain.height > terrain.floor) > np.maximum(0.6 * known, 0.25)
    # Colour goes on where depth cannot tell: on flat things, dark or shiny ones, a tray's floor.
    low = share(terrain.height > terrain.floor / 3) > 0.6 * known
    kept = raised | (foreign & (low | (known < 0.4) | (share(terrain.fenced) > 0.5)))
    kept[0] = False
    return (np.cumsum(kept) * kept).astype(np.int32)[cells]


def _things(regions: Regions) -> Labels:
    """Each cell's thing, once scraps have gone to their neighbours."""
    for _ in range(2):
        # Depth spills over a thing's outline, and so raises a fringe of the table's colour.
        scrap = regions.areas < np.where(regions.foreign > 0.3, _SCRAP, 3 * _SCRAP)
        regions.absorb(scrap | ~regions.raised, _SCRAP_ODDS)
    kept = (regions.areas > _SMALLEST) & regions.raised
    return (np.cumsum(kept) * kept).astype(np.int32)[regions.of_cell]
