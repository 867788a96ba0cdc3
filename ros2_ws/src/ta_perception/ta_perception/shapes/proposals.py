"""The cube, cylinder or sphere that best accounts for the highest unexplained point."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from ta_core.scene import BOWL_FLOOR

from ta_perception.image.footprint import Footprint
from ta_perception.image.optics import Mask, Window
from ta_perception.image.view import View
from ta_perception.shapes.fitting import SIZES, gather, refine, score
from ta_perception.solids.solid import CONVEX, Floats, Solid

_COARSE, _FINE = 0.005, 0.0025
_SAMPLES = (150, 400, 4000)
"""How many points serve to screen the guesses, to refine the best, and to pick one."""
_CONTENDER = 0.5
"""A shape whose best guess scores less than this share of another's is not refined."""
_TOLERANCES = (0.008, 0.006, 0.005, 0.004, 0.004)
_FINALISTS = {"cube": 3, "cylinder": 2, "sphere": 1}
"""How many guesses of the usual size are refined, and how many of other sizes."""
_LADDER = np.array([0.625, 0.8, 1, 1.25, 1.55, 2])
"""The sizes to try, over the usual one."""
_HEADINGS = np.radians(np.arange(-75, 76, 15))
_MAX_INTRUSION = 0.006
_MAX_ERROR = 0.0015


def propose(
    view: View,
    window: Window,
    own: Mask,
    cap: Floats,
    color: int,
    others: Sequence[Solid],
    hints: Sequence[Solid],
) -> Solid | None:
    """The best solid whose top holds `cap`, points (3, n); None if no shape fits.

    `own` marks the unexplained pixels of its colour in `window`. `hints` are earlier fits.
    """
    spot, usual = cap[:2].mean(axis=1), view.optics.usual
    coarse, fine, full = (gather(view, window, own, color, spot, others, n) for n in _SAMPLES)
    earlier = [hint for hint in hints if hint.color == color]
    merits, ground = {}, float(full.floors[0])
    under = _under(cap, others)
    guesses = {label: np.vstack([under, _guesses(label, cap, ground, usual)]) for label in CONVEX}
    screened = {label: score(label, guesses[label], coarse, _COARSE) for label in CONVEX}
    hopeless = _CONTENDER * max(scores.max() for scores in screened.values())
    for label, scores in screened.items():
        starts = [hint.pose[None] for hint in earlier if hint.label == label]
        if not starts and scores.max() < hopeless > 0:
            continue
        is_under = np.arange(len(scores)) < len(under)
        plain = guesses[label][:, 3] == np.float32(usual)
        kinds = (
            (plain & ~is_under, _FINALISTS[label]),
            (~plain & ~is_under, _FINALISTS[label]),
            (is_under, 1),
        )
        starts += [_distinct(guesses[label][kind], scores[kind], count) for kind, count in kinds]
        poses = refine(label, np.vstack(starts), fine, _TOLERANCES)
        for pose, fit in zip(poses, score(label, poses, full, _FINE), strict=True):
            solid = Solid.from_pose(label, color, pose)
            merits[solid] = _merit(solid, float(fit), earlier, others, ground, usual)
    ranked = sorted((s for s in merits if merits[s] > 0), key=merits.__getitem__, reverse=True)
    return next((s for s in ranked if _has_room(s, cap, others) and _is_seen(s, view)), None)


def propose_base(
    view: View, window: Window, own: Mask, gap: Solid, others: Sequence[Solid]
) -> Solid | None:
    """The best solid that fills the height of `gap`, the box under a floating solid."""
    evidence = gather(view, window, own, gap.color, gap.centre[:2], others, _SAMPLES[1])
    size, (x, y, z) = gap.extents[2], gap.centre
    shifts = 0.15 * size * np.array([-1, 0, 1])
    grid = product(x + shifts, y + shifts, [z], [size], _HEADINGS[_HEADINGS >= 0])
    guesses, fits = np.array(list(grid), np.float32), {}
    for label in ("cube", "cylinder"):
        starts = _distinct(guesses, score(label, guesses, evidence, _COARSE), 3)
        poses = refine(label, starts, evidence, _TOLERANCES)
        for pose, fit in zip(poses, score(label, poses, evidence, _FINE), strict=True):
            fits[Solid.from_pose(label, gap.color, pose)] = fit
    ranked = sorted(fits, key=fits.__getitem__, reverse=True)
    return next((s for s in ranked if abs(s.width - size) < _COARSE and _is_seen(s, view)), None)


def _merit(
    solid: Solid,
    fit: float,
    earlier: Sequence[Solid],
    others: Sequence[Solid],
    ground: float,
    usual: float,
) -> float:
    """In a close race, prefer what was there before, then a familiar size at a likely height."""
    if any(solid.coincides(hint) for hint in earlier):
        return 1.1 * fit + 10
    sizes = np.array([usual, *(other.width for other in others)])
    familiar = np.abs(sizes - solid.width).min() < _FINE
    storeys = (solid.bottom - np.array([0, BOWL_FLOOR, ground])) / solid.width
    stacked = np.abs(storeys - storeys.round()).min() * solid.width < _FINE
    doubts = int(not familiar) + int(not stacked)
    return fit * 0.92**doubts - 4 * doubts


def _is_seen(solid: Solid, view: View) -> bool:
    """Whether the image bears the solid out closely, and does not just pass near it."""
    footprint = Footprint.draw(view.optics, solid)
    if not footprint.compare(view).convincing:
        return False
    errors = np.abs(solid.distance(view.points(footprint.explained(view), smooth=True)))
    return bool(np.median(errors[errors < 0.1]) < _MAX_ERROR * view.optics.slack)


def _has_room(solid: Solid, cap: Floats, others: Sequence[Solid]) -> bool:
    if solid.bottom < -_MAX_INTRUSION or np.abs(solid.distance(cap)).min() > _COARSE:
        return False
    return all(solid.intrusion(o) < _MAX_INTRUSION for o in others if o.label in CONVEX)


def _guesses(label: str, cap: Floats, ground: float, usual: float) -> Floats:
    """Poses (h, 5) that have an outermost point of the cap on their rim, or at a corner.

    Starting from the outside in takes a row of twins apart at the right places.
    """
    top = float(np.quantile(cap[2], 0.7))
    spots = cap[0] + 1j * cap[1]
    middle = spots.mean()
    first = spots[np.abs(spots - middle).argmax()]
    second = spots[np.abs(spots - first).argmax()]
    third = spots[np.abs(((spots - first) * np.conj(second - first)).imag).argmax()]
    anchors = np.array([first, second, third])[:, None, None]
    # Depth is missing along outlines, so the cap ends a little short of them.
    anchors = anchors + 0.002 * np.exp(1j * np.angle(anchors - middle))
    ladder = [s for s in usual * _LADDER if s < top - 0.01]
    standing = [top - floor for floor in {0, BOWL_FLOOR, ground} if top - floor < SIZES[1]]
    sizes = np.clip([*ladder, *(standing or [0.1])], *SIZES)
    angles = np.angle(middle - anchors) + _HEADINGS[:, None]
    centres = anchors + sizes * np.exp(1j * angles) * (np.sqrt(0.5) if label == "cube" else 0.5)
    if label == "sphere":
        centres[2] = middle
    columns = centres.real, centres.imag, top - sizes / 2, sizes, angles - np.pi / 4
    return np.stack(np.broadcast_arrays(*columns), axis=-1).reshape(-1, 5).astype(np.float32)


def _under(cap: Floats, others: Sequence[Solid]) -> Floats:
    """Poses (h, 5) right under the solids that could be standing on the cap."""
    above = [o for o in others if o.label in CONVEX and abs(o.bottom - cap[2].max()) < 0.015]
    poses = [
        (*o.centre[:2], o.bottom - o.width / 2, o.width, o.yaw + turn)
        for o in above
        for turn in _HEADINGS[_HEADINGS >= 0]
    ]
    return np.array(poses, np.float32).reshape(-1, 5)


def _distinct(poses: Floats, scores: Floats, count: int) -> Floats:
    """Up to `count` of the best poses, no two of them alike."""
    chosen: list[Floats] = []
    while len(poses) and len(chosen) < count:
        chosen.append(poses[scores.argmax()])
        differs = np.abs(poses - chosen[-1])[:, :4].max(axis=1) > 0.004
        poses, scores = poses[differs], scores[differs]
    return np.array(chosen, np.float32).reshape(-1, 5)
