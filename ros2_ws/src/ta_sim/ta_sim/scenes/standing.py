"""Whether objects can stand where a scene file puts them. Each check says why not, or nothing."""

import numpy as np
from ta_core.clearance import body_clearance
from ta_core.scene import BOWL_WALL, Scene, SceneObject

ROUNDING = 0.001
"""How far a position in a file may sink into a neighbour, or hover over it."""
_MESH_ROUNDING = 0.004
"""The same where one of them is a mesh, which is judged by its points."""


def sunk(item: SceneObject) -> str:
    if item.bottom < -ROUNDING:
        return f"is sunk into the table; standing on it, its z is {_height(item):g}"
    return ""


def overlap(a: SceneObject, b: SceneObject) -> bool:
    allowed = _MESH_ROUNDING if a.form or b.form else ROUNDING
    if min(a.top, b.top) - max(a.bottom, b.bottom) <= allowed:
        return False
    outer, inner = sorted((a, b), key=lambda o: (not o.is_container, -o.width))
    if not inner.movable and inner.gap(outer) < (inner.width + outer.width) / 2 - ROUNDING:
        return True
    if outer.cavity and inner.is_inside(outer):
        sunk = inner.bottom < outer.floor - allowed
        return sunk or bool(body_clearance(inner, np.array(inner.xy), [outer]) < -2 * allowed)
    # Levelled, since the clearance test overlooks overlaps in height of a few millimetres.
    levelled = inner.placed(*inner.xy, outer.bottom, inner.yaw)
    return bool(body_clearance(levelled, np.array(inner.xy), [outer]) < -allowed)


def unsupported(item: SceneObject, scene: Scene) -> str:
    """A centre must be over the table, a container's floor or a flat top, and at its height."""
    if not item.movable:
        return "" if item.bottom <= ROUNDING else "floats; a bowl stands on the table, at z 0"
    below = [o for o in scene if o.id != item.id and _covers(o, item) and o.bottom <= item.bottom]
    floor = max((o.floor if o.is_container else o.top for o in below), default=0.0)
    if any(o.label == "sphere" for o in below):
        return "is on a sphere, where nothing can stand"
    if item.bottom > floor + (_MESH_ROUNDING if any(o.form for o in below) else ROUNDING):
        return f"floats; resting on what is under it, its z is {round(floor + _height(item), 4):g}"
    return ""


def _height(item: SceneObject) -> float:
    """From its bottom to the point that its `position` in a file gives."""
    return 0 if item.form or item.is_container else item.extents[2] / 2


def _covers(base: SceneObject, item: SceneObject) -> bool:
    if base.cavity:
        return item.is_inside(base)
    if base.is_round:
        return item.gap(base) < base.width / 2 - (BOWL_WALL if base.is_container else 0)
    return bool((np.abs(base.local(np.array(item.xy))) < np.array(base.extents[:2]) / 2).all())
