"""An arrangement of objects as statements that mean the same whatever the objects start from."""

from collections.abc import Collection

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


def goal_for(scene: Scene, area: Workspace, wanted: Collection[int]) -> Goal:
    """An object that has `names` goes by the first. Bases come before what stands on them."""
    statements = []
    for item in sorted((scene[i] for i in wanted), key=lambda o: (round(o.bottom, 2), o.xy[::-1])):
        subject = _selector(item, scene, area)
        if base := holder(item, scene):
            relation = "in" if item.is_inside(base) else "on"
            statements.append(Call(relation, (subject, _selector(base, scene, area))))
        else:
            statements.append(Call("spot", (subject, *_spot(item, area))))
    return Goal((tuple(statements),))


def holder(item: SceneObject, scene: Scene) -> SceneObject | None:
    """What it stands on, or else the innermost thing that it is in."""
    around = (o for o in scene if item.is_inside(o))
    return scene.support(item) or min(around, key=lambda o: o.width, default=None)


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


def _selector(item: SceneObject, scene: Scene, area: Workspace) -> Selector:
    kind: tuple[Call, ...]
    ranks = []
    if item.names:
        kind = (Call('"', item.names[:1]),)
        twins = [o for o in scene if item.names[0] in o.names]
    else:
        kind = Call(item.color), Call(item.label)
        like = [o for o in scene if (o.color, o.label) == (item.color, item.label)]
        twins = [o for o in like if abs(o.width - item.width) < _SIZE_STEP]
        if len(twins) < len(like):
            smaller = sum(o.width < item.width for o in like if o not in twins)
            ranks.append(Call("smallest", (smaller + 1,) if smaller else ()))
    # Numbered as the resolver will, so that twins which are in their places stay there.
    resolver = Resolver(Scene(tuple(twins)), area)
    for number in (Call("number", (n + 1,)) for n in range(len(twins)) if twins[1:]):
        if resolver.select(Selector((Term((number,)),)), "anchor") == [item]:
            ranks.append(number)
    return Selector((Term((*ranks, *kind)),))
