"""The cube, cylinder or sphere that best accounts for the highest unexplained point."""

from collections.abc import Sequence

import numpy as np

from ta_core.scene import BOWL_FLOOR
from ta_perception.fitting import SIZES, USUAL_SIZE, gather, refine, score
from ta_perception.footprint import Footprint, Tally
from ta_perception.solids import CONVEX, Floats, Solid
from ta_perception.view import Mask, View, Window

_COARSE = 0.005
_TOLERANCES = (0.008, 0.006, 0.005, 0.004, 0.004)
_FINALISTS = {"cube": 5, "cylinder": 3, "sphere": 2}
_HEADINGS = np.radians(np.arange(-75, 76, 15))
_MAX_INTRUSION = 0.006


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
    coarse, fine = (gather(view, window, own, others, limit) for limit in (120, 300))
    unexplained = np.zeros(view.optics.shape, bool)
    unexplained[window] = own
    best, most = None, 0.0
    for label in CONVEX:
        poses = _guesses(label, cap)
        poses = _distinct(poses, score(label, poses, coarse, _COARSE), _FINALISTS[label])
        earlier = [hint for hint in hints if hint.label == label and hint.color == color]
        poses = refine(label, np.vstack([poses, *(h.pose for h in earlier)]), fine, _TOLERANCES)
        for pose in _distinct(poses, score(label, poses, fine, 0.003), 3):
            solid = Solid.from_pose(label, color, pose)
            footprint = Footprint.draw(view.optics, solid)
            tally = footprint.compare(view)
            shown = footprint.explained(view)
            # Only new pixels count, and those on the surface count for more than those near it.
            points = view.points(shown[unexplained.take(shown)], smooth=True)
            gain = np.maximum(1 - (solid.distance(points) / 0.003) ** 2, 0).sum()
            merit = _merit(solid, tally, float(gain), earlier)
            if merit > most and tally.convincing and _has_room(solid, cap, others):
                best, most = solid, merit
    return best


def _merit(solid: Solid, tally: Tally, gain: float, earlier: Sequence[Solid]) -> float:
    """Where little can be seen, what was there before wins, and then the usual size."""
    known = any(np.abs(solid.pose - hint.pose)[:4].max() < 0.005 for hint in earlier)
    odd = min(abs(solid.width - USUAL_SIZE) / 0.002, 4)
    return (gain - 2 * tally.against) * (1.1 if known else 1) + 10 * known - odd


def _has_room(solid: Solid, cap: Floats, others: Sequence[Solid]) -> bool:
    if solid.bottom < -_MAX_INTRUSION or np.abs(solid.distance(cap)).min() > _COARSE:
        return False
    return all(solid.intrusion(o) < _MAX_INTRUSION for o in others if o.label in CONVEX)


def _guesses(label: str, cap: Floats) -> Floats:
    """Poses (h, 5) that have an outermost point of the cap on their rim, or at a corner.

    Starting from the outside in takes a row of twins apart at the right places.
    """
    top = float(np.quantile(cap[2], 0.7))
    spots = cap[0] + 1j * cap[1]
    middle = spots.mean()
    first = spots[np.abs(spots - middle).argmax()]
    second = spots[np.abs(spots - first).argmax()]
    third = spots[np.minimum(np.abs(spots - first), np.abs(spots - second)).argmax()]
    anchors = np.array([first, second, third])[:, None, None]
    ladder = [s for s in (0.025, 0.032, USUAL_SIZE, 0.05, 0.062, 0.08) if s < top - 0.01]
    sizes = np.clip([*ladder, *([top, top - BOWL_FLOOR] if top < SIZES[1] else [0.1])], *SIZES)
    headings = _HEADINGS if label == "cube" else _HEADINGS[1::2]
    angles = np.angle(middle - anchors) + headings[:, None]
    centres = anchors + sizes * np.exp(1j * angles) * (np.sqrt(0.5) if label == "cube" else 0.5)
    if label == "sphere":
        centres[2] = middle
    columns = centres.real, centres.imag, top - sizes / 2, sizes, angles - np.pi / 4
    return np.stack(np.broadcast_arrays(*columns), axis=-1).reshape(-1, 5).astype(np.float32)


def _distinct(poses: Floats, scores: Floats, count: int) -> Floats:
    """Up to `count` of the best poses, no two of them alike."""
    chosen = []
    while len(poses) and len(chosen) < count:
        chosen.append(poses[scores.argmax()])
        differs = np.abs(poses - chosen[-1])[:, :4].max(axis=1) > 0.004
        poses, scores = poses[differs], scores[differs]
    return np.array(chosen)
