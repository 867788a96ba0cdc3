"""Turns the perceived scene and the joint states into one row of numbers for each object.

A row holds three things: the observation that the HRSSM explains, the circumstances from which it
predicts what the object does next, and what the object did.
"""

import math
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from ta_core.kinematics import Kinematics
from ta_core.profile import Profile
from ta_core.scene import Scene, SceneObject
from ta_core.signals import Array, JointState

STEADY = ("grip", "push", "level")
"""Decoded from the abstract state alone, so that a change in one takes a boundary."""
SMOOTH = ("distance", "height")
"""Of the hand from the object. The observation state follows them within a segment."""
CIRCUMSTANCES = 11
SHIFTS = (0.004, 0.008, 0.016)
"""In metres, the bounds between classes of displacement. Going missing is in the last."""

_TOUCH = 0.004
"""The gap, in metres, at which `touch` has fallen to 1/e."""
_CLOSING = 0.005
"""By how much the opening shrinks between two views if the fingers are closing."""
_OPENING, _AWAY = 0.002, 0.05
"""Fingers that part by the first let go of an object, and at the second they have left it."""
_STRIDE = 0.004
"""A hand that comes this much closer between two views is well on its way."""
_SINKING = 0.002
"""Fingers that seem to be this deep in an object have moved it."""
_THINNEST, _ALOFT, _WANDER = 0.01, 0.015, 0.025
"""Metres, for a thing that is no plain shape: the least grip, lift and shift that are sure."""
_LEVELS = 0.12
"""The height, in metres, at which `level` is 1."""


@dataclass(frozen=True)
class Row:
    observation: Array
    """`STEADY`, then `SMOOTH`."""
    circumstances: Array
    shift: int
    """The class of its displacement since the view before."""
    closing: bool
    """Whether the fingers closed further, although they were at it already."""


@dataclass(frozen=True)
class _Hand:
    centre: Array
    opening: float
    pads: Array
    """(points, 3), on the fingertips' inner faces."""


@dataclass(frozen=True)
class _Track:
    item: SceneObject
    """Where it is believed to be."""
    reported: SceneObject | None
    """What perception said last; None while it is missing."""
    touch: float = 0.0
    level: float = 0.0
    handled: bool = False
    """Whether the fingers have touched it since it was last in plain view."""
    released: bool = False
    """Whether they have opened around it, and are still near."""


class Senses:
    def __init__(self, profile: Profile) -> None:
        self._profile, self._kinematics = profile, Kinematics(profile)
        self._tracks: dict[int, _Track] = {}
        self._hand: _Hand | None = None
        self._was_clear = True

    def forget(self) -> None:
        self._tracks, self._hand = {}, None

    def read(self, scene: Scene, joints: JointState) -> dict[int, Row]:
        """`joints` are those of the scene's moment. An object keeps its row while it is missing."""
        hand = self._find_hand(joints)
        last, tracks = self._hand or hand, self._tracks
        tracks |= {o.id: _Track(o, o) for o in scene if o.movable and o.id not in tracks}
        rows = {}
        for i, old in list(tracks.items()):
            reported = next((o for o in scene if o.id == i), None)
            if scene.arm_clear and not (reported or old.reported):
                del tracks[i]
                continue
            tracks[i] = new = _follow(old, reported, hand, last)
            rows[i] = Row(
                _observation(new, hand, last),
                _circumstances(old, hand, last, (self._was_clear, scene.arm_clear)),
                _shift(old, new, math.dist(hand.centre, last.centre)),
                old.touch > 0.1 and hand.opening < last.opening - _CLOSING and _is_lost(old, hand),
            )
        self._hand, self._was_clear = hand, scene.arm_clear
        return rows

    def _find_hand(self, joints: JointState) -> _Hand:
        profile, hand = self._profile, self._profile.hand
        pose = self._kinematics.forward(np.array([joints.positions[j] for j in profile.arm.joints]))
        opening = max(self._kinematics.fingers.opening(joints.positions), 0.0)
        pose = pose @ self._kinematics.fingers.middle(opening)
        across, sides = np.array([-0.5, 0, 0.5]) * hand.finger_width, (-opening / 2, opening / 2)
        pads = np.array(list(product(across, sides, (0.0, hand.finger_reach))))
        return _Hand(pose[:3, 3], opening, pads @ pose[:3, :3].T + pose[:3, 3])


def at_rest(bottom: Array) -> Array:
    """The observations (..., channels) of objects that stand at these heights, left alone."""
    rows = np.zeros((*np.shape(bottom), len(STEADY + SMOOTH)))
    rows[..., STEADY.index("level")], rows[..., len(STEADY) :] = bottom / _LEVELS, 0.8
    return rows


def _gap(item: SceneObject, points: Array) -> Array:
    """From the nearest of `points` (..., n, 3) to the object's surface; negative inside it."""
    offset, half = points - item.position, np.array(item.extents) / 2
    if item.form:
        around = item.distance(points[..., :2], np.zeros((1, 2)), item.yaw)
        return np.asarray(np.maximum(around, np.abs(offset[..., 2]) - half[2]).min(axis=-1))
    if item.label == "sphere":
        return np.asarray(np.linalg.norm(offset, axis=-1).min(axis=-1) - half[0])
    flat = (offset[..., 0] + 1j * offset[..., 1]) * np.exp(-1j * item.yaw)
    sideways = [np.abs(flat)] * 2 if item.is_round else [np.abs(flat.real), np.abs(flat.imag)]
    beyond = np.stack([*sideways, np.abs(offset[..., 2])], axis=-1) - half
    return np.asarray(beyond.max(axis=-1).min(axis=-1))


def _nearness(gap: float, scale: float = _TOUCH) -> float:
    return math.exp(-((max(gap, 0.0) / scale) ** 2))


def _follow(old: _Track, reported: SceneObject | None, hand: _Hand, last: _Hand) -> _Track:
    seen = bool(reported and reported.visible)
    is_news = reported and (seen or not old.reported or reported.position != old.reported.position)
    item = reported if reported and is_news else old.item
    if not seen and _gap(item, hand.pads) < -_SINKING:
        # The hand hides what it pushes, which must still be ahead of the fingers.
        ways = np.outer(np.linspace(0, 1, 30), (hand.centre - last.centre) * (1, 1, 0))
        free = _gap(item, hand.pads - ways[:, None]) >= 0
        x, y, _ = item.position + ways[free.argmax() if free.any() else -1]
        item = replace(item, position=(x, y, item.position[2]))
    touch = _nearness(gap := float(_gap(item, hand.pads)))
    touched = touch > 0.5
    level = old.level if touched else item.bottom / _LEVELS
    opens = old.touch > 0.1 and hand.opening > last.opening + _OPENING
    stays = old.released and gap < _AWAY and hand.opening > last.opening - _OPENING
    handled = touched or (old.handled and not seen)
    return _Track(item, reported, touch, level, handled, opens or stays)


def _grip(track: _Track, hand: _Hand) -> float:
    """Shut fingers only push. A thing that is no plain shape may be held by a thin part."""
    span = _THINNEST if track.item.form else track.item.width
    return track.touch * min(2 * hand.opening / span, 1.0)


def _is_lost(track: _Track, hand: _Hand) -> bool:
    """Whether closing fingers are past it. Those that come off centre touch it, and close on."""
    item = track.item
    if item.form:
        return item.bottom > track.level * _LEVELS + _ALOFT
    return hand.opening < min(item.extents[:2]) - _TOUCH


def _observation(track: _Track, hand: _Hand, last: _Hand) -> Array:
    offset, grip = hand.centre - track.item.position, _grip(track, hand)
    distance = math.hypot(*offset[:2])
    approach = float((last.centre - hand.centre)[:2] @ offset[:2]) / max(distance, _TOUCH)
    # Fingers linger at an object after a push, so they count as pressing only while they advance.
    push = (track.touch - grip) * min(max(approach / _STRIDE, 0.0), 1.0)
    return np.array([grip, push, track.level, *np.tanh(np.array([distance, offset[2]]) / 0.3)])


def _circumstances(old: _Track, hand: _Hand, last: _Hand, clear: tuple[bool, bool]) -> Array:
    """How things stood at the view before, and where the hand has gone since."""
    gap = float(_gap(old.item, hand.pads))
    return np.array(
        [
            *(_nearness(gap, scale) for scale in (_TOUCH, 0.03, 0.15)),
            old.touch,
            _grip(old, last),
            math.tanh(math.dist(hand.centre, last.centre) / 0.05),
            old.handled,
            old.reported is None,
            bool(old.reported and old.reported.visible),
            *clear,
        ]
    )


def _shift(old: _Track, new: _Track, stride: float) -> int:
    """Only what the hand, which has moved by `stride`, does not account for at any speed."""
    before, now = old.reported, new.reported
    if before is None:
        return 0  # It may turn up anywhere. The news was that it went missing.
    if old.released or new.released:
        return 0  # Until it is seen again, its place is only a guess from the joints.
    if old.item.form:
        # Its middle is known only from the side in view, and wanders as the arm hides parts of it.
        seen = now and now.visible and before.visible and not old.handled
        return len(SHIFTS) if now and seen and now.gap(before) > _WANDER else 0
    if now is None:
        return len(SHIFTS)
    distance = math.dist(now.position, before.position)
    if max(old.touch, new.touch) > 0.1 and distance < 1.5 * stride + SHIFTS[1]:
        return 0
    return int(np.searchsorted(SHIFTS, distance))
