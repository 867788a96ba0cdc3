"""Which of the objects that turn up is which of those that went missing."""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import linear_sum_assignment

from ta_perception.solids.solid import THING, Solid

_NO_MATCH = 100.0
_SAME_LOOK = 0.45
"""The share of its colours that a thing keeps when it shows another side."""
_SAME_SIZE = 0.006


def match(solids: Iterable[Solid], earlier: dict[int, Solid]) -> dict[Solid, int]:
    """The ids that the solids inherit."""
    new, ids = list(solids), list(earlier)
    costs = np.array([[_cost(s, earlier[i]) for i in ids] for s in new]).reshape(len(new), len(ids))
    pairs = zip(*linear_sum_assignment(costs), strict=True)
    return {new[row]: ids[column] for row, column in pairs if costs[row, column] < _NO_MATCH}


def alike(a: Solid, b: Solid) -> bool:
    """Whether they could be two good views of one object."""
    if a.body and b.body:
        return likeness(a, b) > _SAME_LOOK and _size_error(a, b) < 0.3
    return (a.label, a.color) == (b.label, b.color) and abs(a.width - b.width) < _SAME_SIZE


def _cost(solid: Solid, earlier: Solid) -> float:
    """Concave in distance, so that one twin moving far beats all of them moving a little."""
    distance = float(np.linalg.norm(np.subtract(solid.centre, earlier.centre)))
    nearby = distance < max(solid.width, earlier.width)
    if solid.body and earlier.body:
        same, error = likeness(solid, earlier), _size_error(solid, earlier)
        # Something may hide most of it, or may have done so.
        possible = same > _SAME_LOOK and (error < 0.3 or nearby)
        return distance**0.5 + 2 * (1 - same + error) if possible else _NO_MATCH
    if alike(solid, earlier):
        return distance**0.5
    if any(s.label == THING and not s.body for s in (solid, earlier)):
        return 3 + distance if nearby and solid.label == earlier.label else _NO_MATCH
    # A glimpse can give the wrong shape or size, and a tumbled object has no shape at all.
    tumbled = THING in (solid.label, earlier.label) and _size_error(solid, earlier) < 0.4
    comparable = solid.color == earlier.color and "bowl" not in (solid.label, earlier.label)
    return 1 + distance if (nearby or tumbled) and comparable else _NO_MATCH


def likeness(a: Solid, b: Solid) -> float:
    """The share of their colours that two things have in common."""
    assert a.body and b.body
    return float(np.minimum(a.body.palette, b.body.palette).sum())


def _size_error(a: Solid, b: Solid) -> float:
    """Whichever side is up, as a share of the larger one's size."""
    ours, theirs = np.sort(a.extents), np.sort(b.extents)
    return float(np.abs(ours - theirs).sum() / max(ours.sum(), theirs.sum()))
