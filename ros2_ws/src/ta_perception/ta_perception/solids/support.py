"""What stands on what."""

from collections.abc import Iterable

import numpy as np
from ta_core.scene import BOWL_FLOOR, CONTACT

from ta_perception.solids.solid import THING, Solid

_CORE = 0.8
"""The share of an object's sides within which it is carried. Beyond may be a container's wall."""


def floor_under(solid: Solid, others: Iterable[Solid], ceiling: float) -> float:
    """The height of the highest surface under `solid` that is lower than `ceiling`."""
    return max((_surface(solid, base, ceiling) for base in others), default=0.0)


def rests_on(solid: Solid, base: Solid) -> bool:
    surface = _surface(solid, base, solid.bottom + CONTACT)
    return solid is not base and surface > 0 and abs(solid.bottom - surface) < CONTACT


def _surface(solid: Solid, base: Solid, ceiling: float) -> float:
    if solid.gap(base) > solid.width + base.width:
        return 0.0
    if base.body:
        points = base.skin()
        x, y, _ = np.abs(solid.from_base(points))
        reach = np.maximum(_CORE * np.array(solid.extents[:2]) / 2, base.body.spacing)
        heights = points[2, (x < reach[0]) & (y < reach[1]) & (points[2] < ceiling)]
        return float(np.median(heights[heights > heights.max() - 0.004])) if len(heights) else 0.0
    top = base.bottom + BOWL_FLOOR if base.label == "bowl" else base.top
    overhang = solid.width / (2.5 if solid.label == THING else 4)
    return top if solid.gap(base) < base.width / 2 + overhang and top < ceiling else 0.0
