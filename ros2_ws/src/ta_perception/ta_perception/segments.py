"""Splits what stands on the table into things, with no idea of what they are.

Colour has sharp edges, too many of them; depth has the right edges, blurred. So the picture is cut
into small cells along colour, and cells are joined unless depth shows a break between them.
"""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from ta_core.signals import Array

from ta_perception.relief import Image, Mask, Relief, breaks, survey

Labels = NDArray[np.int32]

_CELL = 5
"""Pixels between the cells' seeds."""
_SMALLEST = 0.00018
"""Square metres of the picture that a thing fills."""
_SCRAP = 0.0006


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
    labels = np.zeros(depth.shape, np.int32)
    wanted = np.ones(depth.shape, bool) if ignore is None else ~ignore
    relief = survey(color, depth, intrinsics, pose)
    raised = (wanted & (relief.height > relief.floor)).view(np.uint8)
    left, top, width, height = cv2.boundingRect(cv2.erode(raised, np.ones((3, 3), np.uint8)))
    if not width:
        return labels
    window = np.s_[max(top - 30, 0) : top + height + 30, max(left - 30, 0) : left + width + 30]
    relief = relief.cut(window)
    cells = _standing(relief, _cells(relief) * wanted[window])
    if cells.any():
        labels[window] = _Regions(relief, cells).joined()[cells]
    return labels


def _cells(relief: Relief) -> Labels:
    seeds = np.zeros(relief.depth.shape, np.int32)
    grid = seeds[2:-1:_CELL, 2:-1:_CELL]
    grid[:] = np.arange(1, grid.size + 1).reshape(grid.shape)
    # Height shares the channels with colour, so that cells also end where white meets white.
    fold = np.abs(relief.height * 1000 % 160 - 80).astype(np.uint8)
    tint = cv2.merge([fold, fold, 80 - fold])
    picture = cv2.addWeighted(relief.lab, 0.8, tint, 0.6, 0)
    cells = cv2.watershed(picture, seeds).astype(np.float32)
    filled = cv2.dilate(cells, np.ones((3, 3), np.uint8))
    return np.where(cells > 0, cells, np.maximum(filled, 0)).astype(np.int32)


def _standing(relief: Relief, cells: Labels) -> Labels:
    """The cells that are not table, numbered afresh from 1."""
    size = np.maximum(np.bincount(cells.ravel()), 1)

    def share(mask: Mask) -> Array:
        return np.bincount(cells[mask], minlength=len(size)) / size

    known, foreign = share(relief.known), share(relief.foreign) > 0.5
    raised = share(relief.height > relief.floor) > np.maximum(0.6 * known, 0.25)
    # Colour goes on where depth cannot tell: on flat things, and on dark or shiny ones.
    low = share(relief.height > relief.floor / 3) > 0.6 * known
    kept = raised | (foreign & (low | (known < 0.4)))
    kept[0] = False
    return (np.cumsum(kept) * kept).astype(np.int32)[cells]


class _Regions:
    """Cells and their borders, as sums that stay true when cells are joined."""

    def __init__(self, relief: Relief, cells: Labels) -> None:
        inside = cells > 0
        owner, count = cells[inside], int(cells.max()) + 1
        lab, depth = relief.lab[inside], relief.depth[inside]
        raised = relief.height[inside] > relief.floor
        columns = np.ones(len(owner)), depth > 0, depth, raised, *lab.T
        self._sums = np.stack([np.bincount(owner, c, count) for c in columns], axis=1)
        self._focal = relief.focal
        crease, step = breaks(relief)
        strength = np.where(relief.known, np.maximum(crease, step), 0.4).ravel()
        index, flat = np.arange(cells.size).reshape(cells.shape), cells.ravel()
        pairs = []
        for a, b in (np.s_[:, :-1], np.s_[:, 1:]), (np.s_[:-1], np.s_[1:]):
            border = (cells[a] != cells[b]) & inside[a] & inside[b]
            pairs.append((index[a][border], index[b][border]))
        one, other = np.concatenate(pairs, axis=1)
        self._ends = np.stack([flat[one], flat[other]])
        self._borders = np.stack([np.ones(len(one)), strength[one]], axis=1)
        self._region = np.arange(count)
        self._relabel(self._region, count)

    def joined(self) -> Labels:
        """Each cell's thing."""
        for limit in (0.03, 0.06, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.5, 0.5):
            self._join(self._costs(), limit)
        for _ in range(3):
            scrap = self._areas()[self._ends].min(axis=0) < _SCRAP
            self._join(np.where(scrap, self._costs(), np.inf), 0.95)
        pixels, _, _, raised = self._sums.T[:4]
        kept = (self._areas() > _SMALLEST) & (raised > np.maximum(0.15 * pixels, 12))
        return (np.cumsum(kept) * kept).astype(np.int32)[self._region]

    def _areas(self) -> Array:
        pixels, known, depth = self._sums.T[:3]
        return pixels * (depth / np.maximum(known, 1) / self._focal) ** 2

    def _costs(self) -> Array:
        a, b = (self._sums[:, 4:] / np.maximum(self._sums[:, :1], 1))[self._ends]
        unlike = np.minimum(np.linalg.norm((a - b) * (0.35, 1, 1), axis=1) / 35, 1)
        broken = self._borders[:, 1] / self._borders[:, 0]
        return broken * (0.55 + 0.6 * unlike) + 0.15 * unlike

    def _join(self, costs: Array, limit: float) -> None:
        """Each region joins its best neighbour among the larger ones, if that is good enough."""
        count = len(self._sums)
        a, b = self._ends
        smaller = np.where(self._sums[a, 0] <= self._sums[b, 0], a, b)
        best = np.full(count, limit)
        np.minimum.at(best, smaller, costs)
        chosen = costs == best[smaller]
        links = coo_array((np.ones(chosen.sum()), (a[chosen], b[chosen])), (count, count))
        count, groups = connected_components(links, directed=False)
        self._relabel(groups, count)

    def _relabel(self, groups: NDArray, count: int) -> None:
        self._region, self._sums = groups[self._region], _pooled(groups, self._sums, count)
        low, high = np.sort(groups[self._ends].astype(np.int64), axis=0)
        keys, pairs = np.unique((low * count + high)[low != high], return_inverse=True)
        self._ends = np.stack(np.divmod(keys, count))
        self._borders = _pooled(pairs, self._borders[low != high], len(keys))


def _pooled(groups: NDArray, rows: Array, count: int) -> Array:
    return np.stack([np.bincount(groups, column, count) for column in rows.T], axis=1)
