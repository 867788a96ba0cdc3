"""Puts pieces of one thing back together.

The near wall of a container stands apart from the rest of it in depth, as a second thing would. But
it is only a shell, and shows no top of its own.
"""

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components

from ta_perception.identity import likeness
from ta_perception.solids import Solid

_TOUCHING = 0.014
_SAME_LOOK = 0.6
_OPEN = np.radians(100)
_CRUMB = 0.012
"""A piece that is no thicker than this in two directions is no thing of its own."""
_FLAT = 0.007


def regroup(sketches: list[Solid]) -> list[list[Solid]]:
    """Sketches in groups, each of which is one thing."""
    links = np.zeros((len(sketches),) * 2, bool)
    for index, piece in enumerate(sketches):
        crumb = sorted(piece.extents)[1] < _CRUMB
        if not (crumb or piece.extents[2] < _FLAT or _is_shell(piece)):
            continue
        flat = piece.extents[2] < _FLAT
        fits = [
            likeness(piece, other) + crumb if other is not piece and _touch(piece, other, flat) else 0
            for other in sketches
        ]
        links[index, np.argmax(fits)] = max(fits) > _SAME_LOOK
    count, groups = connected_components(links, directed=False) if sketches else (0, [])
    return [[sketches[i] for i in np.flatnonzero(np.equal(groups, k))] for k in range(count)]


def _touch(piece: Solid, other: Solid, flat: bool) -> bool:
    """A flat piece may be a container's floor, which is too low to be seen at its edge."""
    assert other.body
    if flat and other.distance(np.array([[*piece.centre[:2], other.centre[2]]]).T)[0] < 0:
        return True
    if not piece.is_near(other, _TOUCHING):
        return False
    return bool(other.body.tree.query(other.from_base(piece.skin()).T)[0].min() < _TOUCHING)


def _is_shell(piece: Solid) -> bool:
    """Whether, seen from above, it is a line or an arc, and not a ring or an area."""
    assert piece.body
    x, y, z = piece.body.seen
    upper = (x + 1j * y)[z > z.max() - max(0.5 * np.ptp(z), piece.body.spacing)]
    area = len(np.unique(np.round(upper / piece.body.spacing))) * piece.body.spacing**2
    if area / piece.width > max(0.4 * piece.top, 4 * piece.body.spacing):
        return False
    flat = np.c_[upper.real, upper.imag].astype(np.float32)
    (u, v), _ = cv2.minEnclosingCircle(flat)
    bearings = np.sort(np.angle(upper - complex(u, v)))
    return bool(np.diff(bearings, append=bearings[0] + 2 * np.pi).max() > _OPEN)
