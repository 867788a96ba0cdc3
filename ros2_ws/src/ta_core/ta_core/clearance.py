"""Whether an object, and the hand that holds it from above, fit among the others.

The high level and the low level ask the same questions here, so that a planned move can be made.
Everything is vectorised over candidate positions `xy` of shape (..., 2).
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ta_core.scene import BOWL_WALL, CONTACT, SceneObject
from ta_core.signals import Array

_OPEN = 1.0
"""The clearance, in metres, where nothing is near."""
_FOOT, _LIP = 0.7 * BOWL_WALL, 0.2 * BOWL_WALL
"""A bowl flares, and fingers taper: an object meets its wall low down, and the hand at the rim."""


@dataclass(frozen=True)
class Hand:
    """A parallel gripper as boxes, in metres. Heights count up from the grasp point."""

    max_opening: float
    slack: float
    """How much wider than an object the fingers open to take it or let it go."""
    finger_width: float
    finger_thickness: float
    """Along the closing axis, at the height of a neighbour as tall as the object."""
    finger_reach: float
    """How far the fingertips extend below the grasp point."""
    palm_height: float
    palm_length: float
    """Along the closing axis."""
    palm_width: float
    wrist_height: float
    wrist_radius: float

    def fits(self, item: SceneObject) -> bool:
        return min(item.extents[:2]) + self.slack / 2 <= self.max_opening

    def grasp_height(self, item: SceneObject) -> float:
        """The height of the grasp point: the centre, unless the palm or the table forbids it."""
        under_palm = item.top - self.palm_height + CONTACT
        return max(item.position[2], under_palm, item.bottom + self.finger_reach + 0.003)


def grasp_yaws(item: SceneObject) -> list[float]:
    """The directions of the closing axis that can hold `item`, each up to half a turn."""
    if item.is_round:
        return [k * np.pi / 8 for k in (4, 0, 2, 6, 1, 3, 5, 7)]
    return [item.yaw + np.pi / 2, item.yaw]


def body_clearance(item: SceneObject, xy: Array, others: Iterable[SceneObject]) -> Array:
    """The least horizontal gap between `item`, moved to `xy`, and whatever is at its height."""
    half = np.zeros(2) if item.is_round else np.array(item.extents[:2]) / 2
    radius = item.width / 2 if item.is_round else 0.0
    level = [o for o in others if o.id != item.id and _overlap_in_height(item, o)]
    return _least_gap(xy, half, item.yaw, level, _FOOT) - radius


def hand_clearance(
    hand: Hand, item: SceneObject, xy: Array, yaw: float, others: Iterable[SceneObject]
) -> Array:
    """The least horizontal gap between the open hand around `item` at `xy` and anything else.

    `yaw` is the direction of the closing axis.
    """
    height = hand.grasp_height(item)
    span = min(item.width + hand.slack, hand.max_opening) / 2 + hand.finger_thickness
    boxes = [
        (max(height - hand.finger_reach, item.bottom + CONTACT), span, hand.finger_width / 2),
        (height + hand.palm_height - CONTACT / 2, hand.palm_length / 2, hand.palm_width / 2),
        (height + hand.wrist_height - CONTACT, hand.wrist_radius, hand.wrist_radius),
    ]
    rest = [o for o in others if o.id != item.id]
    gaps = [
        _least_gap(xy, np.array(half), yaw, [o for o in rest if o.top > underside], _LIP)
        for underside, *half in boxes
    ]
    return np.asarray(np.min(gaps, axis=0))


def best_grasp(hand: Hand, item: SceneObject, others: Iterable[SceneObject]) -> tuple[float, float]:
    """The closing axis with the most room around `item` where it stands, and that room."""
    rest, xy = list(others), np.array(item.xy)
    options = [(y, float(hand_clearance(hand, item, xy, y, rest))) for y in grasp_yaws(item)]
    return max(options, key=lambda option: option[1])


def _overlap_in_height(a: SceneObject, b: SceneObject) -> bool:
    return min(a.top, b.top) - max(a.bottom, b.bottom) > CONTACT


def _least_gap(xy: Array, half: Array, yaw: float, others: list[SceneObject], wall: float) -> Array:
    gaps = [_gap(xy, half, yaw, other, wall) for other in others]
    return np.asarray(np.min([np.full(xy.shape[:-1], _OPEN), *gaps], axis=0))


def _gap(xy: Array, half: Array, yaw: float, other: SceneObject, wall: float) -> Array:
    """Gap between rectangles centred on `xy` and the outline of `other`; negative in overlap."""
    offset, axes = np.array(other.xy) - xy, _axes(yaw)
    along = np.abs(offset @ axes.T)
    if other.is_round:
        outside = np.linalg.norm(np.maximum(along - half, 0), axis=-1) - other.width / 2
        if not other.is_container:
            return np.asarray(outside)
        inside = other.width / 2 - wall - np.linalg.norm(along + half, axis=-1)
        return np.asarray(np.maximum(outside, inside))
    other_axes, other_half = _axes(other.yaw), np.array(other.extents[:2]) / 2
    turn = np.abs(axes @ other_axes.T)
    ours = along - half - turn @ other_half
    theirs = np.abs(offset @ other_axes.T) - other_half - turn.T @ half
    return np.asarray(np.maximum(ours.max(axis=-1), theirs.max(axis=-1)))


def _axes(yaw: float) -> Array:
    return np.array([[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]])
