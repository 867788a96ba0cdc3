"""The cube, cylinder or sphere that best accounts for the highest unexplained point."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import cv2
import numpy as np
from ta_core.scene import BOWL_FLOOR

from ta_perception.image.footprint import Footprint, Found
from ta_perception.image.optics import Mask, Pixels, Window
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
_PROMISING = 0.3
"""The share of its points that a lone solid's first guess explains, at least."""
_CLOSE_RACE = 0.7
"""If another shape fits this nearly as well, only a full search may choose."""
_MAX_ERROR = 0.0015
_EXPLAINS, _EXPOSED = 0.95, 0.85
"""The share of its patch that a lone solid explains, and the share of it that is in view."""
FINAL_POINTS, FINAL_TOLERANCES = 600, (0.004,) * 4
"""Of a solid's last fit."""


def propose_lone(view: View, patch: Pixels, window: Window, own: Mask, cap: Floats) -> Found:
    """The solid right under `cap`, if it is in plain view and is all that `patch` shows.

    That leaves nothing to search for, and is how most objects stand.
    """
    (x, y), _, angle = cv2.minAreaRect(np.ascontiguousarray(1000 * cap[:2].T, np.float32))
    spot, top, color = (x / 1000, y / 1000), float(cap[2].mean()), int(view.color.take(patch[0]))
    evidence = gather(view, window, own, color, spot, [])
    sizes = np.clip([view.optics.usual, top - evidence.floors[0]], *SIZES)
    yaws = np.radians(angle + np.array([0, 30, 60]))
    guesses = np.array([(*spot, top - s / 2, s, yaw) for s in sizes for yaw in yaws], np.float32)
    coarse, fine = evidence.thinned(_SAMPLES[0]), evidence.thinned(FINAL_POINTS)
    screened = {label: score(label, guesses, coarse, _COARSE) for label in CONVEX}
    likeliest = max(CONVEX, key=lambda label: screened[label].max())
    if screened[likeliest].max() < _PROMISING * coarse.points.shape[1]:
        return {}
    fits = {}
    # A cylinder fits inside a cube, and beats one that is guessed a little askew.
    for label in (likeliest, "cube") if likeliest == "cylinder" else (likeliest,):
        poses = refine(label, guesses[[screened[label].argmax()]], fine, FINAL_TOLERANCES)
        fits[Solid.from_pose(label, color, poses[0])] = score(label, poses, fine, _FINE)[0]
    solid, *rivals = sorted(fits, key=fits.__getitem__, reverse=True)
    if any(fits[rival] > _CLOSE_RACE * fits[solid] for rival in rivals):
        return {}
    for footprint in (found := _first_seen(view, [solid])).values():
        shown = footprint.explained(view)
        whole = view.optics.mask(shown).take(patch).mean() > _EXPLAINS
        if whole and len(shown) > _EXPOSED * len(footprint.pixels):
            return found
    return {}


def propose(
    view: View,
    window: Window,
    own: Mask,
    cap: Floats,
    color: int,
    others: Sequence[Solid],
    hints: Sequence[Solid],
) -> Found:
    """The best solid whose top holds `cap`, points (3, n), if any shape fits.

    `own` marks the unexplained pixels of its colour in `window`. `hints` are earlier fits.
    """
    spot, usual = cap[:2].mean(axis=1).tolist(), view.optics.usual
    coarse, fine, full = map(gather(view, window, own, color, spot, others).thinned, _SAMPLES)
    earlier = [hint for hint in hints if hint.color == color]
    merits, ground = {}, float(full.floors[0])
    under = _under(cap, others)
    guesses = {label: np.vstack([under, poses]) for label, poses in _guesses(cap, ground, usual)}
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
    return _first_seen(view, (solid for solid in ranked if _has_room(solid, cap, others)))


def propose_base(
    view: View, window: Window, own: Mask, gap: Solid, others: Sequence[Solid]
) -> Found:
    """The best solid that fills the height of `gap`, the box under a floating solid."""
    evidence = gather(view, window, own, gap.color, gap.centre[:2], others).thinned(_SAMPLES[1])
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
    return _first_seen(view, (solid for solid in ranked if abs(solid.width - size) < _COARSE))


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


def _first_seen(view: View, solids: Iterable[Solid]) -> Found:
    """The first that the image bears out closely, and does not just pass near."""
    for solid in solids:
        footprint = Footprint.draw(view.optics, solid)
        if footprint.compare(view).convincing:
            errors = np.abs(solid.distance(view.points(footprint.explained(view), smooth=True)))
            close = np.count_nonzero(errors < _MAX_ERROR * view.optics.slack)
            if 2 * close > np.count_nonzero(errors < 0.1):
                return {solid: footprint}
    return {}


def _has_room(solid: Solid, cap: Floats, others: Sequence[Solid]) -> bool:
    if solid.bottom < -_MAX_INTRUSION or np.abs(solid.distance(cap)).min() > _COARSE:
        return False
    return all(solid.intrusion(o) < _MAX_INTRUSION for o in others if o.label in CONVEX)


def _guesses(cap: Floats, ground: float, usual: float) -> Iterator[tuple[str, Floats]]:
    """For each shape, poses (h, 5) with an outermost point of the cap on their rim or a corner.

    Starting from the outside in takes a row of twins apart at the right places.
    """
    top = float(np.sort(cap[2])[int(0.7 * cap.shape[1])])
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
    for label in CONVEX:
        reach = np.sqrt(0.5) if label == "cube" else 0.5
        centres = anchors + reach * sizes * np.exp(1j * angles)
        if label == "sphere":
            centres[2] = middle
        poses = np.empty((5, *centres.shape), np.float32)
        poses[0], poses[1], poses[2] = centres.real, centres.imag, top - sizes / 2
        poses[3], poses[4] = sizes, angles - np.pi / 4
        yield label, poses.reshape(5, -1).T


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
