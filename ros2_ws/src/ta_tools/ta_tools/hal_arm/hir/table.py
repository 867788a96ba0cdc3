"""The kinematic table on which the low level trains: many moves from one scene at once.

It has no physics. A move happens if `ta_core.clearance` leaves room for it, and it fulfils a
statement if `ta_core.checker` says so with some millimetres to spare.
"""

import numpy as np
from numpy.typing import NDArray
from ta_core.checker import Fact, margin
from ta_core.clearance import best_grasp, body_clearance
from ta_core.placement import Placer
from ta_core.profile import Profile
from ta_core.scene import CONTACT, Scene, SceneObject
from ta_core.workspace import Workspace
from ta_low_level.hir.places import TABLE, Places
from ta_low_level.skills.grasps import near_hand

Mask = NDArray[np.bool_]
_ROOM = 0.002
_SPARE = 0.004
"""How far inside a relation's bounds a place must be, to survive the error of placing."""
_CENTRED = 0.002
_INSET = 0.015


def can_lift(item: SceneObject, places: Places, scene: Scene, profile: Profile) -> Mask:
    hand, rest = profile.hand, scene.without(item.id)
    possible = np.zeros(len(places), bool)
    if not hand.fits(item) or best_grasp(hand, item, near_hand(hand, item, rest))[1] < _ROOM / 2:
        return possible
    stands = np.ones(len(places), bool)
    for base in (o for o in rest if o.movable and o.id in places.surface):
        centred = np.hypot(*(places.xy - base.xy).T) <= 0.3 * min(base.extents[:2])
        stands &= (places.surface != base.id) | (centred & base.has_flat_top)
    for bottom in np.unique(places.bottom[stands]):
        rows = stands & (places.bottom == bottom)
        pose = item.placed(*item.xy, bottom, places.yaw)
        room = Placer(profile.workspace, hand).room(item, pose, places.xy[rows], rest.objects)
        possible[rows] = room >= _ROOM
    return possible


def can_push(item: SceneObject, places: Places, scene: Scene) -> Mask:
    """In a straight line, with room for the fingers behind the item."""
    if not item.has_flat_top or item.bottom > CONTACT or any(map(item.is_inside, scene)):
        return np.zeros(len(places), bool)
    shift = places.xy - item.xy
    behind = -item.width * shift / (np.hypot(*shift.T)[:, None] + 1e-9)
    way = item.xy + np.concatenate([np.linspace(0.1 * shift, shift, 10), behind[None]])
    return (places.surface == TABLE) & (body_clearance(item, way, scene).min(0) >= _ROOM)


def fulfils(fact: Fact, places: Places, scene: Scene, area: Workspace) -> Mask:
    """Stricter than the checker: only "on" and "in" are met anywhere but on the bare table."""
    if fact.name in ("spot", "on"):
        point = scene[fact.anchors[0]].xy if fact.anchors else fact.point
        there = np.hypot(*(places.xy - point).T) <= _CENTRED
    else:
        there = margin(fact, places.xy, scene, area) >= _SPARE
        there &= area.inset(places.xy) >= _INSET
    surface = fact.anchors[0] if fact.name in ("on", "in") else TABLE
    return np.asarray(there & ((places.surface == surface) | (fact.name == "spot")))
