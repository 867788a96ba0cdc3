"""Whether an object, and the hand that holds it from above, fit among the others.

The high level and the low level ask the same questions here, so that a planned move can be made.
Everything is vectorised over candidate positions `xy` of shape (..., 2).
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from ta_core.form import turned
from ta_core.pinches import pinches
from ta_core.scene import BOWL_WALL, CONTACT, SHAPES, SceneObject
from ta_core.signals import Array

_OPEN = 1.0
"""The clearance, in metres, where nothing is near."""
_FOOT, _LIP = 0.7 * BOWL_WALL, 0.2 * BOWL_WALL
"""A bowl flares, and fingers taper: an object meets its wall low down, and the hand at the rim."""
_UNSEEN = 0.002
"""How far a thing may reach beyond its points."""
_DROP_STEP = 0.01
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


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
        if form := item.form:
            return bool(pinches(form, self))
        return item.label in SHAPES and min(item.extents[:2]) + self.slack / 2 <= self.max_opening

    def misfit(self, item: SceneObject) -> str:
        """Why it does not fit."""
        if not item.form and item.label not in SHAPES:
            return "the camera does not see its shape"
        if min(item.extents[:2]) + self.slack / 2 > self.max_opening:
            return "it is too wide for the hand"
        return "it is too flat to grip" if item.extents[2] < CONTACT else "it has no sides to grip"

    def opening(self, item: SceneObject, width: float) -> float:
        """To take it across `width`. The far side of a thing of any form is only guessed at."""
        return min(width + self.slack * (1.25 if item.form else 1), self.max_opening)

    def could_hold(self, item: SceneObject, width: float, opening: float) -> bool:
        """Whether closed fingers that are `opening` apart have `item` between them."""
        if item.form:
            return max(width / 2.5, width - 1.25 * self.slack) < opening < width + self.slack
        return abs(opening - width) < min(self.slack * 3 / 8, width / 3)

    def grasp_height(self, item: SceneObject) -> float:
        """The height of the grasp point: the centre, unless the palm or the table forbids it."""
        under_palm = item.top - self.palm_height + CONTACT
        return max(item.position[2], under_palm, item.bottom + self.finger_reach + 0.003)


@dataclass(frozen=True)
class Hold:
    """One way to hold an object. It goes with the object, wherever that is put."""

    turn: float
    """From the object's yaw to the closing axis."""
    width: float
    """Of the object, along that axis."""
    opening: float
    """Of the fingers, as they come down round it."""
    offset: tuple[float, float, float]
    """The grasp point, in the object's own frame."""
    cost: float = 0.0
    """How much less sure it is than the best, as metres of room."""

    def point(self, item: SceneObject) -> Array:
        """(3,): the grasp point where `item` stands."""
        return (
            np.append(turned(np.array(self.offset[:2]), item.yaw), self.offset[2]) + item.position
        )


def holds(hand: Hand, item: SceneObject) -> list[Hold]:
    """Each up to half a turn of the hand, the best first."""
    if not (form := item.form):
        return [_plain_hold(hand, item, yaw) for yaw in grasp_yaws(item)]
    return [
        Hold(p.angle, p.width, hand.opening(item, p.width), p.point, p.cost)
        for p in pinches(form, hand)
    ]


def grasp_yaws(item: SceneObject) -> list[float]:
    """The directions of the closing axis that can hold a plain shape, each up to half a turn."""
    if item.is_round:
        return [k * np.pi / 8 for k in (4, 0, 2, 6, 1, 3, 5, 7)]
    return [item.yaw + np.pi / 2, item.yaw]


def body_clearance(item: SceneObject, xy: Array, others: Iterable[SceneObject]) -> Array:
    """The least horizontal gap between `item`, moved to `xy`, and whatever is at its height."""
    half = np.zeros(2) if item.is_round else np.array(item.extents[:2]) / 2
    radius = item.width / 2 if item.is_round else 0.0
    level = [o for o in others if o.id != item.id and _overlap_in_height(item, o)]
    plain = [] if item.form else [o for o in level if not o.form]
    gaps = _least_gap(xy, half, item.yaw, plain, _FOOT) - radius
    for other in (o for o in level if item.form or o.form):
        gaps = np.minimum(gaps, _outline_gap(xy, item.outline(), item.yaw, other, item.bottom))
    return np.asarray(gaps)


def hand_clearance(
    hand: Hand, item: SceneObject, xy: Array, yaw: float, others: Iterable[SceneObject]
) -> Array:
    """`hold_clearance` for a plain shape, with the closing axis along `yaw`."""
    return hold_clearance(hand, item, xy, _plain_hold(hand, item, yaw), others)


def hold_clearance(
    hand: Hand, item: SceneObject, xy: Array, hold: Hold, others: Iterable[SceneObject]
) -> Array:
    """The least horizontal gap between the open hand around `item` at `xy` and anything else."""
    height, yaw = item.position[2] + hold.offset[2], item.yaw + hold.turn
    if item.form:
        xy = xy + hold.point(item)[:2] - item.xy
    span = hold.opening / 2 + hand.finger_thickness
    boxes = [
        (max(height - hand.finger_reach, item.bottom + CONTACT), span, hand.finger_width / 2),
        (height + hand.palm_height - CONTACT / 2, hand.palm_length / 2, hand.palm_width / 2),
        (height + hand.wrist_height - CONTACT, hand.wrist_radius, hand.wrist_radius),
    ]
    rest = [o for o in others if o.id != item.id]
    gaps = []
    for underside, *half in boxes:
        level = [o for o in rest if o.top > underside]
        gaps.append(_least_gap(xy, np.array(half), yaw, [o for o in level if not o.form], _LIP))
        gaps += [
            _outline_gap(xy, turned(_CORNERS * half, yaw), yaw, o, underside)
            for o in level
            if o.form
        ]
    return np.asarray(np.min(gaps, axis=0))


def best_grasp(hand: Hand, item: SceneObject, others: Iterable[SceneObject]) -> tuple[float, float]:
    """The closing axis with the most room around `item` where it stands, and that room."""
    rest, xy = list(others), np.array(item.xy)
    options = [
        (item.yaw + hold.turn, float(hold_clearance(hand, item, xy, hold, rest)))
        for hold in holds(hand, item)
    ]
    return max(options, key=lambda option: option[1], default=(0.0, -_OPEN))


def has_room(hand: Hand, item: SceneObject, others: Collection[SceneObject], room: float) -> bool:
    """Whether any hold leaves `room` metres around `item` where it stands."""
    xy = np.array(item.xy)
    return any(hold_clearance(hand, item, xy, hold, others) >= room for hold in holds(hand, item))


def releases(placed: SceneObject, others: Iterable[SceneObject]) -> list[SceneObject]:
    """Where the hand may let go of it, the lowest first.

    A hand does not fit into every container, so what cannot topple may be dropped into one.
    """
    rims = [o.top for o in others if o.cavity and placed.is_inside(o)]
    drop = max(rims, default=0.0) - placed.bottom
    if not placed.is_squat:
        drop = min(drop, _DROP_STEP)
    if drop <= 0:
        return [placed]
    heights = np.linspace(0, drop, int(np.ceil(drop / _DROP_STEP)) + 1)[1:]
    return [placed, *(placed.placed(*placed.xy, placed.bottom + h, placed.yaw) for h in heights)]


def _plain_hold(hand: Hand, item: SceneObject, yaw: float) -> Hold:
    width = item.width if item.is_round else item.extents[round(abs(np.sin(yaw - item.yaw)))]
    offset = (0.0, 0.0, hand.grasp_height(item) - item.position[2])
    return Hold(yaw - item.yaw, width, hand.opening(item, item.width), offset)


def _overlap_in_height(a: SceneObject, b: SceneObject) -> bool:
    thinnest = min(a.extents[2], b.extents[2])
    return min(a.top, b.top) - max(a.bottom, b.bottom) > min(CONTACT, 0.8 * thinnest)


def _outline_gap(xy: Array, body: Array, yaw: float, other: SceneObject, bottom: float) -> Array:
    """From the outline `body` about each of `xy`, whose underside is at `bottom`, to `other`."""
    gap = other.distance(xy, body, yaw, bottom - CONTACT)
    if cavity := other.cavity:
        space = cavity.space(bottom + CONTACT / 2 - other.position[2])
        gap = np.maximum(gap, space.depth(other.local(xy), turned(body, -other.yaw)))
    elif other.is_container:
        spokes = np.linalg.norm((xy - other.xy)[..., None, :] + body, axis=-1)
        gap = np.maximum(gap, other.width / 2 - _FOOT - spokes.max(axis=-1))
    return np.asarray(gap - _UNSEEN)


def _least_gap(xy: Array, half: Array, yaw: float, others: list[SceneObject], wall: float) -> Array:
    """From rectangles centred on `xy` to the nearest of some plain shapes; negative in overlap."""
    points = turned(xy.reshape(-1, 2), -yaw)
    gaps = [np.full((1, len(points)), _OPEN)]
    if discs := [o for o in others if o.is_round]:
        gaps.append(_disc_gaps(points, half, yaw, discs, wall))
    if boxes := [o for o in others if not o.is_round]:
        gaps.append(_box_gaps(points, half, yaw, boxes))
    return np.asarray(np.concatenate(gaps).min(axis=0).reshape(xy.shape[:-1]))


def _disc_gaps(
    points: Array, half: Array, yaw: float, discs: list[SceneObject], wall: float
) -> Array:
    """(discs, points). The rectangles may also stand inside a bowl."""
    x, y = np.abs(_offsets(points, yaw, discs))
    radii = np.array([[o.width / 2] for o in discs])
    gaps = np.sqrt(np.maximum(x - half[0], 0) ** 2 + np.maximum(y - half[1], 0) ** 2) - radii
    for k in (k for k, o in enumerate(discs) if o.is_container):
        gaps[k] = np.maximum(gaps[k], radii[k] - wall - np.hypot(x[k] + half[0], y[k] + half[1]))
    return np.asarray(gaps)


def _box_gaps(points: Array, half: Array, yaw: float, boxes: list[SceneObject]) -> Array:
    """(boxes, points): the widest gap along any side of either."""
    x, y = _offsets(points, yaw, boxes)
    turn, length, width = np.array([(o.yaw - yaw, *o.extents[:2]) for o in boxes]).T[..., None]
    cos, sin = np.cos(turn), np.sin(turn)
    along, across = np.abs(cos), np.abs(sin)
    gaps = (
        np.abs(x) - (half[0] + (along * length + across * width) / 2),
        np.abs(y) - (half[1] + (across * length + along * width) / 2),
        np.abs(cos * x + sin * y) - (length / 2 + along * half[0] + across * half[1]),
        np.abs(cos * y - sin * x) - (width / 2 + across * half[0] + along * half[1]),
    )
    return np.asarray(np.max(gaps, axis=0))


def _offsets(points: Array, yaw: float, others: list[SceneObject]) -> Array:
    """(2, others, points): to their centres from `points` (n, 2), in a frame turned by `yaw`."""
    centres = turned(np.array([o.xy for o in others]), -yaw)
    return np.asarray(centres.T[:, :, None] - np.ascontiguousarray(points.T)[:, None])
