"""Points at what phrases mean in a single frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ta_perception.naming.glimpse import Glimpse
from ta_perception.naming.namer import Namer
from ta_perception.segmentation.height_map import Mask
from ta_perception.snapshot import Snapshot

_STRANGER = 2.5
"""A part whose log odds are this far below another's may belong to something else."""


@dataclass(frozen=True)
class Sighting:
    phrase: str
    masks: Sequence[Mask] = ()
    """Each thing that the phrase fits, the best first."""
    pixel: tuple[int, int] | None = None
    """(u, v), well inside the best."""

    def __str__(self) -> str:
        several = f", the best of {len(self.masks)} that fit" if self.masks[1:] else ""
        return f"{self.phrase}: {f'at pixel {self.pixel}{several}' if self.masks else 'not here'}"


class Pointer:
    def __init__(self, snapshot: Snapshot, namer: Namer) -> None:
        self._color, self._namer = snapshot.frame.color, namer
        self._masks = snapshot.things + snapshot.alternatives
        self._glimpses = [Glimpse.cut(self._color, mask) for mask in self._masks]
        self._parts: dict[int, tuple[list[Mask], list[Glimpse]]] = {}

    def point(self, phrase: str) -> Sighting:
        """Raises TaskError."""
        fitting = self._namer.judge(phrase, self._glimpses).fitting() if self._masks else []
        if not fitting:
            return Sighting(phrase)
        masks: list[Mask] = []
        for mask in (self._masks[k] for k in fitting):
            if not any(np.any(mask & other) for other in masks):
                masks.append(mask)
        # The best may be two things, such as a can on a tin, or in a bowl.
        parts, glimpses = self._split(fitting[0])
        odds = self._namer.judge(phrase, glimpses).odds
        core = masks[0].copy()
        for part in (parts[k] for k in np.flatnonzero(odds < odds.max() - _STRANGER)):
            core &= ~part | parts[odds.argmax()]
        return Sighting(phrase, masks, _innermost(core))

    def _split(self, index: int) -> tuple[list[Mask], list[Glimpse]]:
        """The smaller masks in one, or else its two halves."""
        if index not in self._parts:
            whole = self._masks[index]
            inside = [k for k, mask in enumerate(self._masks) if _is_part(mask, whole)]
            if len(inside) > 1:
                parts = [self._masks[k] for k in inside], [self._glimpses[k] for k in inside]
            else:
                halves = _halves(whole)
                parts = halves, [Glimpse.cut(self._color, half) for half in halves]
            self._parts[index] = parts
        return self._parts[index]


def _is_part(mask: Mask, whole: Mask) -> bool:
    size = np.count_nonzero(mask)
    return mask is not whole and bool(np.count_nonzero(mask & whole) > 0.8 * size)


def _halves(mask: Mask) -> list[Mask]:
    """Across its long axis."""
    pixels = np.argwhere(mask)
    along = (pixels - pixels.mean(axis=0)) @ np.linalg.eigh(np.cov(pixels.T))[1][:, -1]
    half = np.zeros_like(mask)
    half[mask] = along > 0
    return [half, mask & ~half]


def _innermost(mask: Mask) -> tuple[int, int]:
    inland = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 3)
    v, u = np.unravel_index(inland.argmax(), inland.shape)
    return int(u) - 1, int(v) - 1
