"""Which ways the hand can take an object and let it go."""

import math
from dataclasses import dataclass, replace

import numpy as np
from ta_core.clearance import Hand, Hold, hold_clearance, holds, releases
from ta_core.scene import CONTACT, Scene, SceneObject
from ta_core.signals import Array

_LEAST_ROOM = -0.001
"""The high level plans for 2 mm. The rest allows for noise between its view and this one."""
_AMPLE_ROOM = 0.012
_SQUARE = 0.004
"""Sides that differ by less than this are alike."""


@dataclass(frozen=True)
class Grasp:
    item: SceneObject
    """As it is when the fingers close, or open."""
    hold: Hold
    room: float
    """Between the open hand and anything else; more than ample counts as ample."""

    @property
    def yaw(self) -> float:
        """The direction of the closing axis."""
        return self.item.yaw + self.hold.turn

    @property
    def point(self) -> Array:
        return self.hold.point(self.item)


def grasps(hand: Hand, item: SceneObject, scene: Scene) -> list[Grasp]:
    """Every grasp of `item` that has room, with the hand either way round."""
    near = near_hand(hand, item, scene)
    found = filter(None, (_with_room(hand, item, hold, near) for hold in holds(hand, item)))
    return [
        either
        for grasp in found
        if item.form or grasp.hold.width + hand.slack / 2 <= hand.max_opening
        for either in (
            grasp,
            replace(grasp, hold=replace(grasp.hold, turn=grasp.hold.turn + np.pi)),
        )
    ]


def placings(hand: Hand, hold: Hold, placed: SceneObject, scene: Scene) -> list[Grasp]:
    """The ways to let go, where `placed` is, of what is held by `hold`: the lowest that have room.

    A plain shape looks the same from several sides, and a round thing from all.
    """
    turns = np.arange(8) * np.pi / 4 if placed.is_round else [0.0]
    for pose in releases(placed, scene):
        if placed.form:
            near = near_hand(hand, pose, scene)
            ways = [_with_room(hand, replace(pose, yaw=pose.yaw + t), hold, near) for t in turns]
            found = [way for way in ways if way]
        else:
            found = [
                g for g in grasps(hand, pose, scene) if abs(g.hold.width - hold.width) < _SQUARE
            ]
        if found:
            return found
    return []


def near_hand(hand: Hand, item: SceneObject, scene: Scene) -> list[SceneObject]:
    """All that could leave the hand less than ample room around `item`, however it is turned."""
    reach = max(math.hypot(hand.palm_length, hand.palm_width) / 2, math.sqrt(2) * hand.wrist_radius)
    reach += _AMPLE_ROOM + (item.width / 2 if item.form else 0)
    return [o for o in scene if item.gap(o) < reach + 0.75 * o.width]


def seated(item: SceneObject, scene: Scene) -> SceneObject | None:
    """`item` exactly on the surface that it is about level with; None if there is none."""
    if support := scene.without(item.id).support(item):
        surface = support.top
    elif container := max(filter(item.is_inside, scene), key=lambda o: o.floor, default=None):
        surface = container.floor
        if container.form and surface + CONTACT < item.bottom <= container.top + CONTACT:
            return item  # It is too long for the floor, and lies on the wall.
    else:
        surface = 0.0
    return (
        item.placed(*item.xy, surface, item.yaw) if abs(item.bottom - surface) <= CONTACT else None
    )


def _with_room(hand: Hand, item: SceneObject, hold: Hold, near: list[SceneObject]) -> Grasp | None:
    room = min(float(hold_clearance(hand, item, np.array(item.xy), hold, near)), _AMPLE_ROOM)
    return Grasp(item, hold, room) if room >= _LEAST_ROOM else None
