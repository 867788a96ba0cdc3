"""An arrangement of objects as statements that mean the same whatever the objects start from."""

from collections.abc import Collection, Mapping

import numpy as np
from ta_core.scene import Scene, SceneObject
from ta_core.selection import Resolver
from ta_core.statements import Call, Goal, Length, Selector, Term
from ta_core.workspace import Workspace

from ta_tools.bags.messages import BagError

_SIZE_STEP = 0.008
"""Like objects that differ by more than this, in metres, are told apart by their size."""
_INSET = 0.012
"""Spots keep this far inside the work area, so that a small error does not leave it."""


def goal_for(
    scene: Scene, area: Workspace, wanted: Collection[int], phrases: Mapping[int, str]
) -> Goal:
    """`phrases` name what is no primitive. Bases come before what stands on them."""

    def selector(item: SceneObject) -> Selector:
        return _selector(item, scene, area, phrases)

    statements = []
    for item in sorted((scene[i] for i in wanted), key=lambda o: (round(o.bottom, 2), o.xy[::-1])):
        if base := scene.support(item):
            statements.append(Call("on", (selector(item), selector(base))))
        elif container := next((o for o in scene if item.is_inside(o)), None):
            statements.append(Call("in", (selector(item), selector(container))))
        else:
            statements.append(Call("spot", (selector(item), *_spot(item, area))))
    return Goal((tuple(statements),))


def members(scene: Scene, area: Workspace, only: Collection[int] | None = None) -> list[int]:
    """What can be moved and stands in the work area, or those of `only` and what bears them."""
    inside = [o for o in scene if o.movable and area.inset(np.array(o.xy)) >= 0]
    found = [
        o.id for o in inside if only is None or {o.id, *(x.id for x in scene.load(o))} & {*only}
    ]
    if not found:
        raise BagError("in the end no object that could be arranged stands in the work area")
    return found


def _spot(item: SceneObject, area: Workspace) -> tuple[Length, Length]:
    offset = np.subtract(item.xy, area.centre - area.half_size)
    x, y = (np.round(offset.clip(_INSET, 2 * area.half_size - _INSET) * 200) / 2).tolist()
    return Length(x, "cm"), Length(y, "cm")


def _selector(
    item: SceneObject, scene: Scene, area: Workspace, phrases: Mapping[int, str]
) -> Selector:
    def kind(o: SceneObject) -> tuple[Call, ...]:
        return (Call('"', (phrases[o.id],)),) if o.id in phrases else (Call(o.color), Call(o.label))

    filters, like = kind(item), [o for o in scene if kind(o) == kind(item)]
    twins = [o for o in like if abs(o.width - item.width) < _SIZE_STEP or item.id in phrases]
    if len(twins) < len(like):
        smaller = sum(o.width < item.width for o in like if o not in twins)
        filters = (Call("smallest", (smaller + 1,) if smaller else ()), *filters)
    if len(twins) > 1:
        # Numbered as the resolver will, so that twins which are in their places stay there.
        resolver = Resolver(Scene(tuple(twins)), area)
        ranks = [Call("number", (n + 1,)) for n in range(len(twins))]
        rank = next(
            r for r in ranks if resolver.select(Selector((Term((r,)),)), "anchor") == [item]
        )
        filters = (*filters[: -len(kind(item))], rank, *kind(item))
    return Selector((Term(filters),))
