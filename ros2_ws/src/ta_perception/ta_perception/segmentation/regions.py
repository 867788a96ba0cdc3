"""Regions of a picture that grow by joining, and the evidence that two are different things."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from ta_core.signals import Array

from ta_perception.segmentation.height_map import HeightMap, breaks

_BIAS = 0.4
_WEIGHTS = {
    "smaller": 0.1,
    "larger": 0.3,
    "smooth": -1.7,
    "same_colors": -3.4,
    "contact": -3.2,
    "hole": 3.2,
    "crease": 1.3,
    "step": 1.1,
    "rim": -2.5,
}
"""From a logistic regression on the borders in 20 real frames of household objects."""
_HUES = 12


class Regions:
    """Keeps sums over each region and each border, which stay true when regions are joined."""

    def __init__(self, terrain: HeightMap, cells: NDArray[np.int32]) -> None:
        """`cells` numbers the first regions from 1; 0 is none."""
        inside = cells > 0
        owner, count = cells[inside], int(cells.max()) + 1
        lab, depth, foreign = terrain.lab[inside], terrain.depth[inside], terrain.foreign[inside]
        raised = terrain.height[inside] > terrain.floor / (1 + foreign)
        self.ends, self._borders, outline = _borders(terrain, cells)
        """`ends` is (2, borders): the regions on either side."""
        palette = np.bincount(_shade(lab) * count + owner, minlength=(2 * _HUES + 4) * count)
        self._focal = terrain.focal
        self._sums = {
            "pixels": _pooled(owner, [np.ones(len(owner))], count),
            "depth": _pooled(owner, [depth, depth > 0], count),
            "marks": _pooled(owner, [raised, foreign], count),
            "lab": _pooled(owner, lab.T, count),
            "palette": palette.reshape(-1, count).astype(float),
            "outline": outline[None],
        }
        [heights] = _pooled(owner, [terrain.height[inside]], count)
        self._tops = heights / np.maximum(self._sums["depth"][1], 1)
        self.of_cell = np.arange(count)
        """The region that each cell is now in."""
        self._relabel(self.of_cell, count)

    @property
    def areas(self) -> Array:
        """Square metres, as seen from the camera."""
        depth, known = self._sums["depth"]
        distance = np.where(known > 0, depth / np.maximum(known, 1), depth.sum() / known.sum())
        return self._pixels * (distance / self._focal) ** 2

    @property
    def raised(self) -> NDArray[np.bool_]:
        return self._sums["marks"][0] > np.clip(0.15 * self._pixels, 12, 500)

    @property
    def foreign(self) -> Array:
        """The share of each region whose colour is none of the table's."""
        return self._sums["marks"][1] / self._pixels

    @property
    def _pixels(self) -> Array:
        return np.maximum(self._sums["pixels"][0], 1)

    def roughness(self) -> Array:
        """For each border: near 0 where both sides are surely one surface of one colour."""
        sharp, _, step, hole, _ = self._borders[1:] / self._borders[0]
        means = self._sums["lab"] / self._pixels
        light, a, b = means[:, self.ends[0]] - means[:, self.ends[1]]
        unlike = np.sqrt((0.35 * light) ** 2 + a**2 + b**2) / 40
        return 0.7 * np.maximum(sharp, step) + 0.1 * hole + unlike

    def odds_apart(self) -> Array:
        """For each border: the log odds that its sides are different things."""
        return np.sum([_WEIGHTS[k] * v for k, v in self.evidence().items()], axis=0) + _BIAS

    def evidence(self) -> dict[str, Array]:
        ends, length = self.ends, self._borders[0]
        _, crease, step, hole, smooth = self._borders[1:] / length
        smaller, larger = np.sort(np.log(np.maximum(self.areas[ends], 1e-5) / 0.001), axis=0)
        palette = np.sqrt(self._sums["palette"] / self._pixels)
        [outline] = self._sums["outline"]
        around = outline + np.bincount(ends.ravel(), np.tile(length, 2), len(outline))
        # Around a speck, a break in the depth is mostly noise.
        trust = np.clip(smaller / 2 + 0.7, 0, 1.5)
        contact = (length / around[ends]).max(axis=0)
        same_colors = (palette[:, ends[0]] * palette[:, ends[1]]).sum(axis=0)
        # A mug's near rim is a long step down to its inside, whose far rim is just as high.
        level = np.interp(np.ptp(self._tops[ends], axis=0), (0.012, 0.025), (1, 0))
        rim = level * np.interp(contact, (0.22, 0.32), (0, 1)) * np.maximum(step, hole)
        return {
            "smaller": smaller,
            "larger": larger,
            "smooth": smooth,
            "same_colors": same_colors,
            "contact": contact,
            "hole": trust * hole,
            "crease": trust * crease,
            "step": trust * step,
            "rim": trust * rim * same_colors,
        }

    def join(self, costs: Array, limit: float) -> bool:
        """Each region joins its cheapest larger neighbour, up to a limit. True if any did."""
        return self._join(self._pixels, costs, limit)

    def absorb(self, scraps: NDArray[np.bool_], limit: float) -> None:
        """Each of the scraps joins its likeliest neighbour, up to a limit on the log odds."""
        costs = np.where(scraps[self.ends].any(axis=0), self.odds_apart(), np.inf)
        self._join(np.where(scraps, self._pixels, np.inf), costs, limit)

    def _join(self, ranks: Array, costs: Array, limit: float) -> bool:
        a, b = self.ends
        lesser = np.where(ranks[a] <= ranks[b], a, b)
        best = np.full(len(ranks), limit, float)
        np.minimum.at(best, lesser, costs)
        chosen = costs == best[lesser]
        if chosen.any():
            links = coo_array((np.ones(chosen.sum()), (a[chosen], b[chosen])), (len(ranks),) * 2)
            count, groups = connected_components(links, directed=False)
            self._relabel(groups, count)
        return bool(chosen.any())

    def _relabel(self, groups: NDArray, count: int) -> None:
        self.of_cell = groups[self.of_cell]
        self._sums = {name: _pooled(groups, rows, count) for name, rows in self._sums.items()}
        tops = np.zeros(count)
        np.maximum.at(tops, groups, self._tops)
        self._tops = tops
        low, high = np.sort(groups[self.ends].astype(np.int64), axis=0)
        keys, pairs = np.unique((low * count + high)[low != high], return_inverse=True)
        self.ends = np.stack(np.divmod(keys, count))
        self._borders = _pooled(pairs, self._borders[:, low != high], len(keys))


def _borders(terrain: HeightMap, cells: NDArray[np.int32]) -> tuple[NDArray, Array, Array]:
    """For each two pixels across a border, their cells (2, n) and what lies between them (6, n).

    Also the length of each cell's border with the table.
    """
    index = np.arange(cells.size).reshape(cells.shape)
    pairs = []
    for a, b in (np.s_[:, :-1], np.s_[:, 1:]), (np.s_[:-1], np.s_[1:]):
        across = cells[a] != cells[b]
        pairs.append([index[a][across], index[b][across]])
    pixels = np.concatenate(pairs, axis=1)
    ends = cells.take(pixels)
    inner = ends.min(axis=0) > 0
    outline = np.bincount(ends.max(axis=0)[~inner], minlength=cells.max() + 1)
    at = pixels[0, inner]
    sharp, broad, step = (image.take(at) for image in breaks(terrain))
    hole = ~terrain.known.take(at)
    smooth = (np.maximum(sharp, step) < 0.2) & ~hole
    between = np.array([np.ones(len(at)), sharp, broad, step, hole, smooth])
    return ends[:, inner], between, outline.astype(float)


def _shade(lab: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Each colour's bin: a hue, pale or strong, or one of four greys."""
    a, b = lab[:, 1] - np.float32(128), lab[:, 2] - np.float32(128)
    hue = ((np.arctan2(b, a) / np.pi + 1) * (_HUES / 2)).astype(np.intp) % _HUES
    chroma = np.hypot(a, b)
    return np.where(chroma < 10, 2 * _HUES + lab[:, 0] // 64, 2 * hue + (chroma > 25))


def _pooled(groups: NDArray, rows: Iterable[NDArray], count: int) -> Array:
    return np.array([np.bincount(groups, row, count) for row in rows], float)
