"""Which patches of colour are worth a fit. A fit is dear, and a printed box has many patches."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from ta_core.scene import BOWL_FLOOR

from ta_perception.detector import Split
from ta_perception.image.colors import GREY
from ta_perception.image.optics import Mask, Pixels
from ta_perception.image.view import View, shrink
from ta_perception.solids.solid import Floats

SAME_SIZE = 0.002
_STRIKES = 2
_MOTTLED = 0.15
"""A thing with more than this share of white, grey or black is no heap of coloured shapes."""
_GREY_PIXELS = 60
_DIAGONALS = (1.05, 2.1)
"""Of the box around what shows of a lone shape, over its size."""


class Screening:
    """Things are split off only once there is a sign of any, since that takes time too."""

    def __init__(
        self, view: View, pending: Mask, sizes: Sequence[float], split: Callable[[], Split]
    ) -> None:
        self._view, self._sizes, self._split = view, np.array(sizes), split
        self._strikes: Counter[int] = Counter()
        solid = shrink(pending & view.raised, 1)
        grey = solid & (view.color == GREY)
        if np.count_nonzero(grey) > _GREY_PIXELS:
            owners = split().owners
            total = np.bincount(owners[solid])
            mottled = np.bincount(owners[grey], minlength=len(total)) > _MOTTLED * total
            self._strikes.update(dict.fromkeys(np.flatnonzero(mottled).tolist(), _STRIKES))

    def is_written_off(self, pixels: Pixels) -> bool:
        """Whether they are part of a thing that has proved to be no heap of shapes."""
        return bool(self._strikes) and self._strikes[self._split().owner(pixels)] >= _STRIKES

    def strike(self, patch: Pixels) -> None:
        self._strikes[self._split().owner(patch)] += 1

    def is_familiar(self, size: float) -> bool:
        return bool(np.abs(self._sizes - size).min() < SAME_SIZE)

    def looks_familiar(self, patch: Pixels) -> bool:
        """Whether it is about as large as one shape of a known size."""
        spans = np.ptp(self._view.points(patch, smooth=True), axis=1)
        ratios = np.linalg.norm(spans) / self._sizes
        plump = spans.min() > 0.35 * self._sizes
        return bool(np.any((ratios > _DIAGONALS[0]) & (ratios < _DIAGONALS[1]) & plump))

    def is_slab(self, cap: Floats) -> bool:
        """Whether a top is too long for one shape of its height, and at no height of known ones."""
        top = float(np.median(cap[2]))
        storeys = (top - np.array([[0], [BOWL_FLOOR]])) / self._sizes
        off = np.abs(storeys - np.maximum(storeys.round(), 1)) * self._sizes
        return bool(off.min() > 2 * SAME_SIZE and np.hypot(*np.ptp(cap[:2], axis=1)) > 2.2 * top)
