"""Judges captions and rebuilt arrangements by the simulator's truth, not by the checker."""

import re
from itertools import permutations

import numpy as np
from ta_core.scene import Scene, SceneObject
from ta_core.workspace import Workspace

from ta_tools.bags.segments import Segment
from ta_tools.bags.staged.demonstrations import TrueMove
from ta_tools.bench import judge

_SAME = 0.02
"""Metres between two places that count as one."""
_SIDES = {
    "to the left of": "left",
    "to the right of": "right",
    "in front of": "front",
    "behind": "back",
}
_NAME = r"the (?:(\w+) )??(\w+) (cube|cylinder|sphere|bowl)(?: from the (\w+)| at \(.*?\))?"
_ENDS = {"leftmost": "left", "rightmost": "right", "backmost": "back", "frontmost": "front"}
_ORDINALS = ("first", "second", "third", "fourth", "fifth")


def caption_is_true(segment: Segment, move: TrueMove, area: Workspace) -> bool:
    """Its words alone must give the right skill, the right objects, and something that came true.

    If the object ends on or in another, nothing less will do.
    """
    parts = re.fullmatch(rf"(\w+) {_NAME} (.*?)(?: {_NAME})?", segment.caption)
    if not parts or (parts[1] == "push") != (move.skill == "push"):
        return False
    words, before, after = parts[6], move.before, move.after
    item, old = after[move.object_id], before[move.object_id]
    if _meant(parts.group(2, 3, 4, 5), before, area) != item.id:
        return False
    holder = next((o for o in after.without(item.id) if _holds(o, item)), None)
    anchor = _meant(parts.group(7, 8, 9, 10), before, area) if parts[8] else None
    if holder:
        return (words, anchor) == ("in" if holder.is_container else "on", holder.id)
    if anchor is not None:
        other = after[anchor]
        if words in _SIDES:
            return judge.beside(item, other, area.axis(_SIDES[words]))
        return (
            judge.near(item, other)
            if words == "next to"
            else words == "off" and judge.on(old, before[anchor])
        )
    if region := re.fullmatch(r"in the (middle|\w+ \w+(?= corner)).*", words):
        return judge.at(item, region[1], area)
    if step := re.fullmatch(r"(\d+) cm to the (.+)", words):
        ahead, aside = judge.offset(item, old, area.axis(step[2]))
        return abs(item.gap(old) - int(step[1]) / 100) <= 0.015 and aside <= ahead / 2
    return False


def is_rebuilt(scene: Scene, shown: Scene) -> bool:
    """Each object is where one like it was shown, or in the same bowl. Twins may trade places."""

    def agrees(item: SceneObject, model: SceneObject) -> bool:
        bowl = next(
            (o for o in shown if o.is_container and o.id != model.id and judge.inside(model, o)),
            None,
        )
        if bowl:
            return judge.inside(item, scene[bowl.id])
        return item.gap(model) <= _SAME and abs(item.bottom - model.bottom) < 0.005

    for kind in {(o.color, o.label) for o in shown if o.movable}:
        items, models = ([o for o in s if (o.color, o.label) == kind] for s in (scene, shown))
        if not any(all(map(agrees, order, models)) for order in permutations(items)):
            return False
    return True


def _holds(other: SceneObject, item: SceneObject) -> bool:
    if other.is_container:
        return judge.inside(item, other) and item.bottom < 0.01
    return judge.on(item, other)


def _meant(name: tuple[str, ...], scene: Scene, area: Workspace) -> int | None:
    """The one object that a listener would take these words for."""
    rank, color, label, start = name
    like = [o for o in scene if (o.color, o.label) == (color, label)]
    if not rank:
        return like[0].id if len(like) == 1 else None
    side, index = _ENDS.get(rank, start or rank), _ORDINALS.index(rank) if rank in _ORDINALS else 0
    axis = {"top": (0, 0, 1), "bottom": (0, 0, -1)}.get(side) or (*area.axis(side), 0)
    like.sort(key=lambda o: -np.dot(o.position, axis))
    return like[index].id if index < len(like) else None
