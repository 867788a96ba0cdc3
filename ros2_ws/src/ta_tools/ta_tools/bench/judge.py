"""Whether a task was done, by the simulator's truth.

It shares no code with the stack's own checker, so that one mistake cannot fool both. `scale` is
that of the work area.
"""

import math
from collections.abc import Collection, Sequence
from itertools import combinations, pairwise

import numpy as np
from ta_core.scene import Scene, SceneObject
from ta_core.workspace import Workspace

_NUDGE = 0.01
"""How far a bystander may move, in metres."""
_TOUCH = 0.005


def on_table(*items: SceneObject) -> bool:
    return all(abs(item.bottom) < _TOUCH for item in items)


def on(item: SceneObject, base: SceneObject) -> bool:
    return item.gap(base) <= min(base.width / 2, 0.02) and abs(item.bottom - base.top) < _TOUCH


def inside(item: SceneObject, bowl: SceneObject, scale: float = 1.0) -> bool:
    return item.gap(bowl) <= 0.065 * scale and item.position[2] <= 0.07 * scale


def offset(item: SceneObject, origin: SceneObject, axis: np.ndarray) -> tuple[float, float]:
    """Along the unit vector `axis`, and unsigned across it."""
    turned = (complex(*item.xy) - complex(*origin.xy)) / complex(*axis)
    return turned.real, abs(turned.imag)


def beside(item: SceneObject, other: SceneObject, axis: np.ndarray, scale: float = 1.0) -> bool:
    ahead, aside = offset(item, other, axis)
    return 0.03 <= ahead / scale <= 0.15 and aside <= ahead and on_table(item)


def near(item: SceneObject, other: SceneObject, scale: float = 1.0) -> bool:
    return item.gap(other) <= 0.10 * scale and on_table(item)


def shifted(item: SceneObject, before: SceneObject, axis: np.ndarray, metres: float) -> bool:
    ahead, aside = offset(item, before, axis)
    return abs(ahead - metres) <= 0.015 and aside <= 0.02


def between(item: SceneObject, a: SceneObject, b: SceneObject, scale: float = 1.0) -> bool:
    length = max(a.gap(b), 1e-9)
    ahead, aside = offset(item, a, np.subtract(b.xy, a.xy) / length)
    return 0.3 <= ahead / length <= 0.7 and aside <= 0.03 * scale and on_table(item)


def at(item: SceneObject, region: str, workspace: Workspace) -> bool:
    if region == "middle":
        return math.dist(item.xy, workspace.centre) <= 0.075 * workspace.spread + _TOUCH
    depth = 0.125 * workspace.spread + _TOUCH
    return all(workspace.to_edge(np.array(item.xy), side) <= depth for side in region.split())


def tower(items: Sequence[SceneObject]) -> bool:
    """From the bottom up."""
    return on_table(items[0]) and all(on(upper, lower) for lower, upper in pairwise(items))


def row(items: Sequence[SceneObject], scale: float = 1.0) -> bool:
    """Along y, in any order."""
    return bool(np.ptp([item.xy[0] for item in items]) <= 0.04 * scale) and on_table(*items)


def grouped_by_color(items: Sequence[SceneObject], scale: float = 1.0) -> bool:
    return all(
        (a.gap(b) <= 0.10 * scale) == (a.color == b.color) for a, b in combinations(items, 2)
    )


def settled(scene: Scene, workspace: Workspace) -> bool:
    """Everything is in the work area, and on the table, in a bowl or on another object."""
    return all(
        workspace.inset(np.array(item.xy)) >= 0
        and (
            on_table(item)
            or any(
                inside(item, o, workspace.scale) if o.is_container else on(item, o) for o in scene
            )
        )
        for item in scene
    )


def bystanders_stayed(start: Scene, end: Scene, movers: Collection[int]) -> bool:
    rest = start.without(*movers)
    return all(math.dist(o.position, end[o.id].position) <= _NUDGE for o in rest)
