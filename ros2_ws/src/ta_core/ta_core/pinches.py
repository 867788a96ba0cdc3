"""Where two fingers can hold a thing of any form from above. Metres, in the thing's own frame."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ta_core.form import DIRECTIONS, Form
from ta_core.signals import Array

if TYPE_CHECKING:
    from ta_core.clearance import Hand

_ANGLES = np.arange(36) * np.pi / 36
_SHIFTS = np.array([0, -5, 5, -10, 10, -18, 18, -28, 28, -40, 40]) / 1000
"""From the centre of mass, square to the closing axis."""
_RISES = (0.0, 0.01, 0.02)
"""Above the deepest grasp."""
_BLUR = 0.003
"""The fingers count as this much larger, since the true surface runs between the points."""
_UNDER_PALM, _OVER_TABLE, _LEAST_BITE = 0.008, 0.003, 0.003
_STEEPEST = 0.6
"""The tangent of the largest angle between a finger and the surface that it presses on."""
_MOST = 10
_LARGEST_CUP, _WALL, _RIM_BITE = 0.12, 0.005, 0.025
"""By its wall, a wider container would hang askew."""


@dataclass(frozen=True)
class Pinch:
    point: tuple[float, float, float]
    """Midway between the fingers."""
    angle: float
    """Of the closing axis."""
    width: float
    cost: float
    """How much worse it is than the best, as metres of room."""


@lru_cache(maxsize=128)
def pinches(form: Form, hand: "Hand") -> tuple[Pinch, ...]:
    """A few that differ, the best first. None if the thing is too wide, or too flat."""
    lowest = form.bottom + hand.finger_reach + _OVER_TABLE
    deepest = max(form.centre_of_mass[2], form.top - hand.palm_height + _UNDER_PALM, lowest)
    found = [
        _across(form, hand, deepest + rise, 0.3 * rise)
        for rise in _RISES
        if form.top - (deepest + rise - hand.finger_reach) >= _LEAST_BITE + min(rise, 0.012)
    ]
    rows = np.concatenate([np.empty((0, 6)), *found])
    rows = rows[np.argsort(rows[:, 5], kind="stable")]
    chosen: list[Pinch] = []
    least = rows[:, 5].min(initial=np.inf)
    while len(rows) and len(chosen) < _MOST and rows[0, 5] < least + 0.025:
        x, y, z, angle, width, cost = rows[0].tolist()
        chosen.append(Pinch((x, y, z), angle, width, cost - least))
        turned = np.abs(np.sin(rows[:, 3] - angle)) > 0.4
        rows = rows[turned | (np.linalg.norm(rows[:, :3] - (x, y, z), axis=1) > 0.017)]
    # A cup that only just fits is safer held by its wall.
    tight = all(pinch.width + hand.slack / 2 > hand.max_opening for pinch in chosen)
    return (_on_rim(form, hand) if tight else ()) or tuple(chosen)


def _across(form: Form, hand: "Hand", height: float, penalty: float) -> Array:
    """(pinches, 6): x, y, z, angle, width and cost of those that hold at `height`."""
    centre, tips = form.centre_of_mass, height - hand.finger_reach
    points = form.points[form.points[:, 2] > tips - 4 * _BLUR]
    axes = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
    squares = axes @ np.array([[0, 1], [-1, 0]])
    # Both are (angles, shifts, points).
    along = (axes @ (points[:, :2] - centre[:2]).T)[:, None].astype(np.float32)
    aside = ((squares @ (points[:, :2] - centre[:2]).T)[:, None] - _SHIFTS[:, None]).astype("f")

    def sides(chosen: Array) -> Array:
        """(2, angles, shifts): how far the chosen points reach each way; -1 if there are none."""
        return np.array([np.where(chosen, way, -1).max(axis=-1) for way in (along, -along)])

    half, reached = hand.finger_width / 2 + _BLUR, points[:, 2] > tips - _BLUR
    between = np.abs(aside) < half
    reach = sides(between & reached)
    width, middle = reach.sum(axis=0), (reach[0] - reach[1]) / 2
    left, right = (sides(reached & (np.abs(aside - s * half) < half * 0.8)) for s in (-1, 1))
    slant = np.abs(left - right).max(axis=0) / (1.5 * half)
    # A handle, or a corner, stands proud of what is on either side of it.
    proud = np.maximum(reach - np.maximum(left, right), 0).max(axis=0)
    taper = (sides(between).sum(axis=0) - width) / (6 * _BLUR)
    lever = np.hypot(_SHIFTS, middle)
    cost = 0.5 * lever + 0.025 * slant + proud + 0.015 * taper + 0.25 * width + penalty
    # So few points may miss the widest part, so those beside the fingers must fit too.
    span = np.max([reach, left, right], axis=0).sum(axis=0)
    holds = (width > 0.004) & (span + hand.slack / 4 <= hand.max_opening)
    a, s = np.nonzero(holds & (slant < _STEEPEST) & (taper < 1.5 * _STEEPEST))
    xy = centre[:2] + axes[a] * middle[a, s, None] + squares[a] * _SHIFTS[s, None]
    return np.column_stack([xy, np.full(len(a), height), _ANGLES[a], width[a, s], cost[a, s]])


def _on_rim(form: Form, hand: "Hand") -> tuple[Pinch, ...]:
    """One finger inside a cup that is too wide to span, away from its handle."""
    if not (cavity := form.cavity) or np.ptp(form.outline(), axis=0).min() > _LARGEST_CUP:
        return ()
    tips = form.top - min(_RIM_BITE, hand.palm_height + hand.finger_reach - _UNDER_PALM)
    space = cavity.space(tips)
    if tips < cavity.floor + _UNDER_PALM or space.reach.min() < hand.finger_thickness + _BLUR:
        return ()
    offsets = form.points[form.points[:, 2] > tips - _BLUR, :2] - cavity.centre
    found = []
    for inner, (x, y) in zip(space.reach[::6], DIRECTIONS[::6], strict=True):
        wall = offsets[np.abs(offsets @ (-y, x)) < hand.finger_width / 2 + _BLUR] @ (x, y)
        if len(wall) and 0 <= (thickness := wall.max() - inner) < 2.5 * _WALL:
            px, py = cavity.centre + (inner + thickness / 2) * np.array([x, y])
            point = (px, py, tips + hand.finger_reach)
            lever = float(np.linalg.norm(form.centre_of_mass[:2] - (px, py)))
            found.append(Pinch(point, np.arctan2(y, x), max(thickness, _WALL), 0.2 * lever))
    return tuple(sorted(found, key=lambda pinch: pinch.cost))
