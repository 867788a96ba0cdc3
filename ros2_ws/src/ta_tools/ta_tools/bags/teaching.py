"""From a recording to the goal of a routine."""

from collections.abc import Sequence
from pathlib import Path

from ta_core.scene import SHAPES
from ta_core.statements import Goal

from ta_tools.bags.arrangement import goal_for, members
from ta_tools.bags.messages import BagError
from ta_tools.bags.options import Source
from ta_tools.bags.survey import Survey


def learn(
    source: Source, bag: Path, name: str, calls: Sequence[str] = (), moved_only: bool = False
) -> Goal:
    """Raises BagError."""
    return goal_of(source.survey(bag), source, moved_only)


def goal_of(found: Survey, source: Source, moved_only: bool = False) -> Goal:
    scene, area = found.arrangement, source.profile.workspace
    if not found.views:
        raise BagError(
            f"{found.bag} shows no table, and so no arrangement. {' '.join(found.notes)}"
        )
    if found.unsettled:
        raise BagError(
            f"{found.bag} ends while {found.unsettled} is on its way or out of sight. Record until "
            "everything has stood in plain view for a second"
        )
    moved = [m.change.moved for m in found.moves if m.change]
    only = [
        o.id for o in scene if any(o.gap(m) < 0.01 and abs(o.top - m.top) < 0.01 for m in moved)
    ]
    wanted = members(scene, area, only if moved_only else None)
    return goal_for(
        scene, area, wanted, {o.id: f"{o.color} {o.label}" for o in scene if o.label not in SHAPES}
    )
