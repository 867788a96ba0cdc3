"""Finds how a thing of known shape has moved and turned, from the part of it that is in view."""

from dataclasses import replace

import numpy as np

from ta_perception.solids.solid import Body, Floats, Solid

_SAMPLES = 120
_RELUCTANCE = 0.35
"""Turning half round must fit better by this share. A can or a box looks the same either way, and
its measured side always fits somewhat better than the side that was inferred."""


def align(thing: Solid, body: Body, points: Floats, sketch: Solid | None = None) -> Solid:
    """`thing`, moved so that the points (3, n) lie on it.

    It is tried where it is and, given a box around the points, there too in all headings.
    """
    some = points[:, np.random.default_rng(0).integers(points.shape[1], size=_SAMPLES)]
    starts = [(*thing.centre, thing.yaw)]
    if sketch:
        yaws = [thing.yaw, *(sketch.yaw + np.arange(8) * np.pi / 4)]
        starts += [(*sketch.centre[:2], sketch.top - thing.extents[2] / 2, yaw) for yaw in yaws]
    poses, errors = _iterate(body, some, np.array(starts), 6)
    turns = np.abs(np.angle(np.exp(1j * (poses[:, 3] - thing.yaw)))) / np.pi
    best = (errors * (1 + _RELUCTANCE * turns**2)).argmin()
    more = points[:, :: points.shape[1] // (3 * _SAMPLES) + 1]
    x, y, z, yaw = _iterate(body, more, poses[best : best + 1], 8)[0][0].tolist()
    return replace(thing, centre=(x, y, z), yaw=float(np.angle(np.exp(1j * yaw))))


def on_surface(thing: Solid, body: Body, points: Floats, slack: float) -> np.ndarray:
    """Which of the points (3, n) lie on it."""
    reach = 0.8 * body.spacing + 0.002 * slack
    return np.asarray(body.tree.query(thing.from_base(points).T, distance_upper_bound=reach)[0] < 1)


def _iterate(body: Body, points: Floats, poses: Floats, steps: int) -> tuple[Floats, Floats]:
    """Iterated closest points for poses (h, 4) of x, y, z and yaw; also each one's mean error."""
    spots, poses = points[0] + 1j * points[1], poses.copy()
    for _ in range(steps):
        local = (spots - (poses[:, :1] + 1j * poses[:, 1:2])) * np.exp(-1j * poses[:, 3:])
        gaps, nearest = body.tree.query(
            np.dstack([local.real, local.imag, points[2] - poses[:, 2:3]])
        )
        weights = 1 / (1 + (gaps / (2 * body.spacing)) ** 4)
        weights /= weights.sum(axis=1, keepdims=True)
        x, y, z = body.surface[:, nearest]
        theirs, ours = (weights * (x + 1j * y)).sum(axis=1), weights @ spots
        twist = (weights * (spots - ours[:, None]) * np.conj(x + 1j * y - theirs[:, None])).sum(1)
        centres = ours - theirs * np.exp(1j * np.angle(twist))
        heights = (weights * (points[2] - z)).sum(axis=1)
        poses = np.c_[centres.real, centres.imag, heights, np.angle(twist)]
    return poses, np.minimum(gaps, 3 * body.spacing).mean(axis=1)
