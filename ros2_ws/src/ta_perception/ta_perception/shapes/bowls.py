"""Finding bowls by their walls, which stay partly in view whatever lies in them."""

import numpy as np
from ta_core.scene import BOWL_WALL

from ta_perception.image.footprint import BOWL_THICKNESS, Footprint
from ta_perception.image.optics import Mask, Pixels
from ta_perception.image.view import View, grow
from ta_perception.solids.solid import Floats, Solid, round_span

_RADII = (0.035, 0.16)
_USUAL_HEIGHT = 0.04
_DEEPEST = 1.25
"""Height over radius. A deeper one is a cup."""
_FEWEST_POINTS, _MOST_POINTS = 150, 6000
_TRIALS = 400
_FINALISTS = 5
_SECTORS = 24


def find_bowl(view: View, candidates: Mask, color: int) -> Solid | None:
    """The most evident bowl among `candidates`, a mask of pixels of one colour."""
    pixels = _steep(view, np.flatnonzero(candidates & view.raised))
    pixels = pixels[:: len(pixels) // _MOST_POINTS + 1]
    if len(pixels) < _FEWEST_POINTS:
        return None
    points = view.points(pixels, smooth=True).astype(float)
    for circle in _circles(points):
        height = _USUAL_HEIGHT
        for _ in range(3):
            circle, inner = _fit_wall(view, pixels, points, circle, height)
            # Only a hollow thing shows the inside of its far wall.
            if len(inner) < _FEWEST_POINTS / 2 or not _RADII[0] < circle[2] < _RADII[1]:
                break
            if not _is_curved(view.points(inner, smooth=True), circle):
                break
            height = _rim_height(view, inner, candidates, circle)
        else:
            x, y, radius = map(float, circle)
            bowl = Solid("bowl", color, (x, y, height / 2), (2 * radius, 2 * radius, height))
            tally = Footprint.draw(view.optics, bowl).compare(view)
            if tally.convincing and height < _DEEPEST * radius:
                return bowl
    return None


def _steep(view: View, pixels: Pixels) -> Pixels:
    """Those of the pixels that are not on a level surface."""
    row = view.optics.shape[1]
    pixels = pixels[(pixels >= 2 * row) & (pixels < view.depth.size - 2 * row)]
    above, here, below = (view.points(pixels + k * row, smooth=True)[2] for k in (-2, 0, 2))
    return pixels[np.minimum(np.abs(above - here), np.abs(below - here)) > 1.3 * view.optics.pitch]


def _circles(points: Floats) -> list[Floats]:
    """The few circles (x, y, radius) on which most of the points lie, seen from above."""
    rng = np.random.default_rng(0)
    spots = rng.permutation(points[0] + 1j * points[1])[:300]
    a, b, c = rng.choice(spots, (3, _TRIALS))
    with np.errstate(all="ignore"):
        ratio = (c - a) / (b - a)
        centres = a + (b - a) * (ratio - np.abs(ratio) ** 2) / (2j * ratio.imag)
    radii = np.abs(centres - a)
    likely = (radii > _RADII[0]) & (radii < _RADII[1])
    centres, radii = centres[likely], radii[likely]
    votes = (np.abs(np.abs(spots - centres[:, None]) - radii[:, None]) < 0.004).sum(axis=1)
    circles = []
    for _ in range(_FINALISTS):
        if votes.max(initial=0) * points.shape[1] / len(spots) < _FEWEST_POINTS:
            break
        best = votes.argmax()
        circles.append(np.array([centres[best].real, centres[best].imag, radii[best] + 0.004]))
        votes[np.abs(centres - centres[best]) < 0.015] = 0
    return circles


def _fit_wall(
    view: View, pixels: Pixels, points: Floats, rim: Floats, height: float
) -> tuple[Floats, Pixels]:
    """A better rim circle, and the pixels that show the inside of the wall."""
    rays = view.optics.rays_at(pixels)[:2]
    inset = (BOWL_WALL - BOWL_THICKNESS) * (1 - points[2] / height)
    for tolerance in (0.008, 0.005, 0.003, 0.003):
        offsets = points[:2] - rim[:2, None]
        radii = np.hypot(*offsets)
        inner = (offsets * rays).sum(axis=0) > 0
        errors = radii + inset + BOWL_THICKNESS * inner - rim[2]
        near = (np.abs(errors) < tolerance) & (points[2] < 2 * height)
        jacobian = np.vstack([offsets[:, near] / radii[near], np.ones(near.sum())]).T
        rim = rim + np.linalg.lstsq(jacobian, errors[near], rcond=None)[0]
    return rim, pixels[near & inner]


def _rim_height(view: View, inner: Pixels, candidates: Mask, rim: Floats) -> float:
    """From where the far wall's colour ends, since the thin rim itself returns no depth."""
    wall = view.optics.mask(inner)
    rays = view.optics.rays_at(np.flatnonzero(grow(wall, 5) & candidates))
    origin = view.optics.origin - np.array([[rim[0]], [rim[1]], [0]])
    enter, leave = round_span(tuple(origin[:2]), tuple(rays[:2]), rim[2])
    x, y, z = (origin + leave * rays)[:, enter < leave]
    sectors = ((np.arctan2(y, x) / (2 * np.pi)) % 1 * _SECTORS).astype(int) % _SECTORS
    highest = np.zeros(_SECTORS)
    np.maximum.at(highest, sectors, z)
    return float(np.median(highest[highest > 0])) if highest.any() else _USUAL_HEIGHT


def _is_curved(points: Floats, rim: Floats) -> bool:
    """Whether the points go far enough round the rim not to be the sides of a few cubes."""
    angles = np.arctan2(points[1] - rim[1], points[0] - rim[0])
    counts, _ = np.histogram(angles, _SECTORS, (-np.pi, np.pi))
    return bool(np.count_nonzero(counts >= 5) >= _SECTORS / 5)
