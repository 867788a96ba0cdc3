"""From the survey of a recording to the goal of a routine."""

from collections.abc import Sequence

from ta_core.statements import Goal
from ta_core.workspace import Workspace

from ta_tools.bags.arrangement import goal_for, holder, members
from ta_tools.bags.messages import BagError
from ta_tools.bags.segmenting.naming import Naming, is_nameless
from ta_tools.bags.segments import Survey

_SAME_PLACE = 0.01
_LONGEST_BLINDNESS = 2.0


def goal_of(
    found: Survey, area: Workspace, calls: Sequence[str] = (), moved_only: bool = False
) -> Goal:
    """`calls` are the user's words for things. Raises BagError or TaskError."""
    scene = found.arrangement
    if not found.views:
        raise BagError(f"{found.bag} shows no table, and so no arrangement")
    if (blind := found.end - scene.stamp) > _LONGEST_BLINDNESS:
        raise BagError(
            f"the last {blind:.0f} s of {found.bag} show no table, so its end is unknown"
        )
    if found.unsettled:
        raise BagError(
            f"{found.bag} ends while {found.unsettled} is on its way. Record until everything "
            "has stood in plain view for a second"
        )
    ends = [move.change.moved for move in found.moves if move.change]
    moved = [
        o.id for o in scene if any(max(o.gap(e), abs(o.top - e.top)) < _SAME_PLACE for e in ends)
    ]
    wanted = members(scene, area, moved if moved_only else None)
    holders = (holder(scene[i], scene) for i in wanted)
    naming = Naming(found, calls)
    for i in sorted({*wanted, *(o.id for o in holders if o)}):
        if is_nameless(naming.arrangement[i]):
            naming.save_a_name(i)
    return goal_for(naming.arrangement, area, wanted)
