"""From the survey of a recording to the goal of a routine."""

import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count, product
from string import ascii_lowercase

from ta_core.scene import SHAPES, Scene
from ta_core.statements import Goal
from ta_core.workspace import Workspace
from ta_perception.naming.namer import Namer
from ta_perception.naming.saved import key, saved_names

from ta_tools.bags.arrangement import goal_for, holder, members
from ta_tools.bags.messages import BagError
from ta_tools.bags.survey import Survey

_SAME_PLACE = 0.01


def goal_of(
    found: Survey, area: Workspace, calls: Sequence[str] = (), moved_only: bool = False
) -> Goal:
    """`calls` are the user's words for things. Raises BagError or TaskError."""
    scene = found.arrangement
    if not found.views:
        raise BagError(f"{found.bag} shows no table, and so no arrangement")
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
    mentioned = {*wanted, *(o.id for o in holders if o)}
    things = [o.id for o in scene if o.id in mentioned and o.label not in SHAPES]
    return goal_for(_named(found, things, calls) if things or calls else scene, area, wanted)


def _named(found: Survey, things: Collection[int], calls: Sequence[str]) -> Scene:
    """Each thing goes by one of `calls`, or by a name that it has, or by one that is saved now."""
    scene, namer = found.arrangement, Namer()
    glimpses = {i: glimpse for i, glimpse in found.glimpses.items() if i in scene}
    for i in (i for i in things if i not in glimpses):
        raise BagError(f"{found.bag} never shows the {scene[i].color} thing with the arm clear")

    def call(phrase: str) -> bool:
        nonlocal scene
        fitting = [scene[i] for i in namer.find([phrase], glimpses)[phrase]]
        scene = scene.with_objects(*(replace(o, names=(*o.names, phrase)) for o in fitting))
        return bool(fitting)

    for phrase in map(key, calls):
        if not phrase.replace(" ", "").isalpha():
            raise BagError(f"--call {phrase!r}: a routine's names hold only letters and spaces")
        if not call(phrase):
            raise BagError(f"--call {phrase!r}: nothing on the table looks like that")
    saved = list(saved_names())
    for name in (name for name in saved if name.replace(" ", "").isalpha()):
        if not all(scene[i].names for i in things):
            call(name)
    for i in things:
        if not scene[i].names:
            name = next(n for n in _names_for(scene[i].color) if n not in saved)
            namer.remember(i, name, glimpses)
            saved.append(name)
            if not (call(name) and scene[i].names):
                raise BagError(
                    f"cannot tell the {scene[i].color} thing from the others. Use --call"
                )
            print(f'Saved the name "{name}" for a thing that had none.', file=sys.stderr)
    return scene


def _names_for(color: str) -> Iterator[str]:
    for length in count(1):
        for letters in product(ascii_lowercase, repeat=length):
            yield f"{color} thing {''.join(letters)}"
