"""Guesses the hidden side of a thing. No point is added where the camera sees empty space.

Cans, mugs, bowls, bottles and fruit are round about an upright axis, so what is seen of them is
swept around it. Anything else is taken to go straight down from its outline.
"""

import cv2
import numpy as np
from scipy.ndimage import binary_fill_holes, distance_transform_edt

from ta_perception.image.optics import Mask
from ta_perception.image.view import View
from ta_perception.solids.solid import Floats

_ANGLES = np.exp(2j * np.pi * np.arange(24) / 24)
_ROUND_SHARE = 0.7
"""Of a round thing's points, at least so many can be swept. A handle cannot."""
_SHIFTS = (0, 0.0015, 0.003, 0.0045)
_CROWN = 0.12
"""The share of a dome's height that is in view all round."""
_BOXY = 0.87
"""An outline that fills this much of its rectangle is not round."""


def complete(view: View, seen: Floats, floor: float, spacing: float) -> Floats:
    """(3, n): `seen`, and points all over the rest of a thing that stands at height `floor`."""
    hidden = _swept(view, seen, floor, spacing)
    if hidden is None:
        back = _turned(view, seen, floor)
        hidden = np.c_[back, _dropped(view, np.c_[seen, back], floor, spacing)]
    both = np.c_[seen, hidden].astype(np.float32)
    _, first = np.unique(_cells(both, spacing), return_index=True)
    return both[:, np.union1d(first, np.arange(seen.shape[1]))]


def thin(points: Floats, spacing: float) -> Floats:
    """The mean of the points (3, n) in each cell of a grid."""
    _, cells, counts = np.unique(_cells(points, spacing), return_inverse=True, return_counts=True)
    return np.array([np.bincount(cells, row) / counts for row in points], np.float32)


def _cells(points: Floats, spacing: float) -> np.ndarray:
    x, y, z = np.floor(points / spacing).astype(np.int64)
    return np.asarray((x * 4096 + y) * 4096 + z)


def _swept(view: View, seen: Floats, floor: float, spacing: float) -> Floats | None:
    """The surface of revolution through the points, if they have one."""
    hull = cv2.convexHull(np.ascontiguousarray(1000 * seen[:2].T, np.float32))
    (x, y), (length, width), _ = cv2.minAreaRect(hull)
    if cv2.contourArea(hull) > _BOXY * length * width:
        return None
    spots = seen[0] + 1j * seen[1]
    middle, camera = complex(x, y) / 1000, complex(*view.optics.origin[:2, 0])
    # The far wall shows its inside and the near wall its outside, so their radii differ.
    far = ((spots - middle) * np.conj(middle - camera)).real > 0
    layers = 2 * ((seen[2] - seen[2].min()) / (1.5 * spacing)).astype(int) + far
    first = _axis(spots, layers, middle, max(length, width) / 1000, spacing)
    # An arc with rough ends looks flatter than it is, which puts its centre too far away.
    tries = [first + shift * np.exp(1j * np.angle(camera - first)) for shift in _SHIFTS]
    profiles = {axis: _profile(view, seen, axis, spacing) for axis in tries}
    shares = np.array([counts.sum() / len(spots) for _, _, counts in profiles.values()])
    if shares.max() < _ROUND_SHARE:
        return None
    axis = tries[int(np.argmax(shares > shares.max() - 0.06))]
    radii, heights, counts = profiles[axis]
    # A few stray points, or a handle that points at the camera, do not make a ring.
    whole = counts > 0.12 * 2 * np.pi * radii / spacing
    if not whole.any():
        return None
    rings = np.array([radii[whole], heights[whole]])
    rings = np.c_[rings, _underside(view, axis, rings, floor, spacing)]
    return np.concatenate([_ring(axis, r, z, spacing) for r, z in rings.T], axis=1)


def _profile(view: View, seen: Floats, axis: complex, spacing: float) -> tuple[np.ndarray, ...]:
    """The radius, the height and the count of points of each ring that can go all the way round."""
    radii = np.abs(seen[0] + 1j * seen[1] - axis)
    flat = np.array([radii, np.zeros_like(radii), seen[2]])
    _, cells, counts = np.unique(_cells(flat, spacing), return_inverse=True, return_counts=True)
    radii, heights = (np.bincount(cells, row) / counts for row in flat[::2])
    whole = _are_hidden(view, axis, radii, heights)
    return radii[whole], heights[whole], counts[whole].astype(float)


def _turned(view: View, seen: Floats, floor: float) -> Floats:
    """The far side of a dome, such as an egg or a lying can: its near side, turned half round."""
    crown = seen[:2, seen[2] > floor + (1 - _CROWN) * (seen[2].max() - floor)]
    middle, size, _ = cv2.minAreaRect(np.ascontiguousarray(1000 * crown.T, np.float32))
    _, whole, _ = cv2.minAreaRect(np.ascontiguousarray(1000 * seen[:2].T, np.float32))
    turned = np.vstack([np.array(middle)[:, None] / 500 - seen[:2], seen[2]])
    if min(size) > 0.8 * min(whole) or view.sees_through(turned).mean() > 0.1:
        return seen[:, :0]
    return np.asarray(turned[:, view.hides(turned)])


def _axis(
    spots: np.ndarray, layers: np.ndarray, start: complex, size: float, cell: float
) -> complex:
    """Where the points of each layer fall into the fewest rings. `spots` are x + iy."""
    some = slice(None, None, len(spots) // 400 + 1)
    spots, levels = spots[some], layers[some]
    offsets = (np.arange(-3, 4)[:, None] + 1j * np.arange(-3, 4)).ravel()
    for step in (size / 14, size / 40, size / 120):
        axes, band = start + step * offsets, max(step, 0.6 * cell)
        radii = np.abs(spots - axes[:, None]) / band
        bands, part = radii.astype(int), radii % 1
        shape = (len(axes), levels.max() + 1, bands.max() + 2)
        cells = np.ravel_multi_index((np.arange(len(axes))[:, None], levels, bands), shape)
        size_all = int(np.prod(shape))
        counts = np.bincount(cells.ravel(), 1 - part.ravel(), size_all)
        counts += np.bincount(cells.ravel() + 1, part.ravel(), size_all)
        crowding = counts[cells] * (1 - part) + counts[cells + 1] * part
        start = complex(axes[np.log(crowding).sum(axis=1).argmax()])
    return start


def _are_hidden(view: View, axis: complex, radii: Floats, heights: Floats) -> Mask:
    """For each ring about the axis, whether the camera sees through next to none of it."""
    spots = axis + radii[:, None] * _ANGLES
    points = np.array(np.broadcast_arrays(spots.real, spots.imag, heights[:, None]))
    return np.asarray(view.sees_through(points.reshape(3, -1)).reshape(spots.shape).sum(axis=1) < 2)


def _underside(view: View, axis: complex, rings: Floats, floor: float, spacing: float) -> Floats:
    """Radii and heights (2, n) from the widest ring down to the floor, and across it."""
    radius, top = rings[:, rings[0].argmax()]
    added = []
    for z in np.linspace(top, floor, int((top - floor) / spacing) + 2)[1:]:
        level = np.abs(rings[1] - z) < 0.6 * spacing
        outermost = rings[0, level].max(initial=0)
        if outermost > radius - 1.5 * spacing and z > floor:
            radius = min(radius, outermost)
            continue
        radii = np.arange(radius, 0, -spacing / 2)
        # So close to the floor, a ray that ends on it proves nothing.
        heights = np.full(len(radii), max(z, floor + view.optics.raised))
        radius = radii[_are_hidden(view, axis, radii, heights)].max(initial=min(radius, spacing))
        added.append((radius, z))
    added += [(r, floor) for r in np.arange(radius - spacing, 0, -spacing)]
    return np.array(added).T


def _ring(axis: complex, radius: float, height: float, spacing: float) -> Floats:
    count = int(2 * np.pi * radius / spacing) + 1
    spots = axis + radius * np.exp(2j * np.pi * np.arange(count) / count)
    return np.array([spots.real, spots.imag, np.full(count, height)])


def _dropped(view: View, seen: Floats, floor: float, spacing: float) -> Floats:
    """Walls under the outline, a lid where something hides the top, and the underside."""
    flat = np.ascontiguousarray(1000 * seen[:2].T, np.float32)
    (x, y), size, angle = cv2.minAreaRect(flat)
    middle, heading = complex(x, y) / 1000, np.exp(1j * np.radians(angle))
    # A grid along the thing's own sides, whose outermost nodes lie on them.
    sides = np.maximum(np.array(size) / 1000 - spacing / 4, 1e-3)
    steps = np.ceil(sides / spacing).astype(int)
    local = (seen[0] + 1j * seen[1] - middle) / heading
    nodes = np.rint((np.c_[local.real, local.imag] / sides + 0.5) * steps).clip(0, steps)
    rows, columns = nodes.astype(np.int32).T
    tops = np.full(steps + 1, -np.inf)
    np.maximum.at(tops, (rows, columns), seen[2])
    along, across = (np.linspace(-s / 2, s / 2, n + 1) for s, n in zip(sides, steps, strict=True))
    spots = middle + heading * (along[:, None] + 1j * across)

    known, hull = np.isfinite(tops), np.zeros(tops.shape, np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(np.c_[columns, rows]), (1,))
    tops = tops[tuple(distance_transform_edt(~known, return_indices=True)[1])]
    lid = np.array([spots.real, spots.imag, tops])
    guessed = hull.view(bool) & ~known
    guessed[guessed] = ~view.sees_through(lid[:, guessed] - np.array([[0], [0], [spacing / 2]]))
    solid = np.asarray(binary_fill_holes(known | guessed))
    inner = cv2.erode(solid.view(np.uint8), np.ones((3, 3), np.uint8), borderValue=(0,))
    edge = solid & (inner == 0)

    levels = np.arange(floor + spacing, tops.max() - spacing / 2, spacing)
    column, level = np.nonzero(levels < tops[edge][:, None] - spacing / 2)
    walls = np.array([*lid[:2, edge][:, column], levels[level]])
    base = np.array([*lid[:2, solid], np.full(solid.sum(), floor)])
    return np.c_[lid[:, guessed], walls[:, ~view.sees_through(walls)], base]
