"""The captioner (HAL's ω): objects, conditions and scenes in words."""

import math
from collections.abc import Iterable, Iterator
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from ta_core.checker import Condition, Fact, Pattern, Point, Sector, holds
from ta_core.grammar import RELATIONS
from ta_core.scene import CONTACT, Scene, SceneObject
from ta_core.signals import Array
from ta_core.statements import Argument, Call, Length, referral
from ta_core.workspace import CORNERS, SIDES, Workspace

SIDE_WORDS = {
    "left": "to the left of",
    "right": "to the right of",
    "front": "in front of",
    "back": "behind",
}
_RELATION_WORDS = {
    "near": "next to",
    "against": "against",
    "far": "away from",
    "off": "off",
    "on": "on",
    "in": "in",
    "between": "between",
}
_REGION_WORDS = {
    "middle": "in the middle",
    "corner": "in a corner",
    "edge": "at an edge",
    "inner": "on the robot's side",
    "outer": "on the side away from the robot",
    **{corner: f"in the {corner} corner" for corner in CORNERS},
    **{side: f"on the {side} side" for side in SIDES},
}
_PATTERN_WORDS = {
    "line": "in a line",
    "tower": "in a tower",
    "groups": "in their groups",
    "corners": "in their corners",
    "clear": "clear",
}
_COURSE_WORDS = {
    "horizontal": " across the table",
    "vertical": " down the table",
    **{side: f" toward the {side}" for side in SIDES},
}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh".split()  # noqa: SIM905


def name(item: SceneObject, scene: Scene, area: Workspace) -> str:
    """As in "the red cube", or among twins "the leftmost red cube"."""
    kind = item.kind
    twins = [o for o in scene.with_objects(item) if o.kind == kind]
    if len(twins) == 1:
        return f"the {kind}"
    views = [
        ("left", "leftmost", "rightmost", [np.dot(o.xy, area.axis("right")) for o in twins]),
        ("back", "backmost", "frontmost", [np.dot(o.xy, area.axis("front")) for o in twins]),
        ("bottom", "bottom", "top", [o.bottom for o in twins]),
    ]
    own = [o.id for o in twins].index(item.id)
    for start, first, last, values in views:
        if sum(abs(value - values[own]) <= 2 * CONTACT for value in values) > 1:
            continue
        rank = sum(value < values[own] for value in values)
        if rank in (0, len(twins) - 1):
            return f"the {last if rank else first} {kind}"
        if rank < len(_ORDINALS):
            return f"the {_ORDINALS[rank]} {kind} from the {start}"
    return f"the {kind} at ({item.xy[0]:.2f}, {item.xy[1]:.2f})"


def join(parts: Iterable[str], conjunction: str = "and") -> str:
    *rest, last = parts
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last


def describe(condition: Condition, scene: Scene, area: Workspace) -> str:
    """As in "the red cube on the blue cube"."""

    def names(ids: Iterable[int]) -> str:
        return join(name(scene[i], scene, area) for i in ids)

    if isinstance(condition, Pattern):
        course = _COURSE_WORDS.get(condition.word, "")
        return f"{names(sum(condition.groups, ()))} {_PATTERN_WORDS[condition.name]}{course}"
    match condition.name:
        case "side":
            space = "" if condition.length is None else f"{_centimetres(condition.length)} "
            where = f"{space}{SIDE_WORDS[condition.word]} {names(condition.anchors)}"
        case "at":
            where = _REGION_WORDS[condition.word]
        case "table":
            where = condition.word or "on the table"
        case "keep":
            where = "where it is"
        case "moved":
            where = f"further to the {_heading(np.array(condition.axis), area)}"
        case "spot" if condition.word:
            where = condition.word
        case "spot":
            heading, length = step(scene[condition.subject].xy, condition.point, area)
            where = f"{length} to the {heading}"
        case _:
            where = f"{_RELATION_WORDS[condition.name]} {names(condition.anchors)}"
    return f"{names(condition.subjects)} {where}"


def describe_move(
    reason: Fact, moved: SceneObject, scene: Scene, area: Workspace
) -> tuple[str, Call]:
    """The move of an object from where `scene` has it, as an order and as a statement."""
    subject = referral(moved.id)
    if reason.name in ("spot", "moved"):
        heading, length = step(scene[moved.id].xy, moved.xy, area)
        order = f"move {name(scene[moved.id], scene, area)} {length} to the {heading}"
        statement = Call("shift", (subject, heading, length))
        return (f"put {describe(reason, scene, area)}" if reason.word else order), statement
    args: tuple[Argument, ...] = (referral(*reason.anchors),) if reason.anchors else ()
    if reason.name == "side":
        relation = next(r for r, side in RELATIONS.items() if side == reason.word)
        statement = Call(relation, (subject, *args))
    elif reason.name in ("off", "table"):
        statement = Call("table", (subject,))
    else:
        statement = Call(reason.name, (subject, *(args or (reason.word,))))
    verb = {"off": "take", "far": "move"}.get(reason.name, "put")
    return f"{verb} {describe(reason, scene, area)}", statement


def step(start: Point, end: Point, area: Workspace) -> tuple[str, Length]:
    """The way between two points, as in "back left" and 12 cm."""
    return _heading(np.subtract(end, start), area), _centimetres(math.dist(end, start))


def _heading(offset: Array, area: Workspace) -> str:
    return max((*SIDES, *CORNERS), key=lambda direction: area.axis(direction) @ offset)


def _centimetres(metres: float) -> Length:
    return Length(round(metres * 100), "cm")


def true_facts(scene: Scene, area: Workspace) -> Iterator[Fact]:
    """Every relation between two objects, or an object and a region, that holds."""
    candidates = [Fact("at", o.id, word=r) for o in scene for r in (*SIDES, *CORNERS, "middle")]
    for a, b in permutations(scene, 2):
        if a.movable:
            candidates += [Fact("side", a.id, (b.id,), side) for side in SIDES]
            candidates += [
                Fact(n, a.id, (b.id,)) for n in ("near", "in" if b.is_container else "on")
            ]
    return (fact for fact in candidates if holds(fact, scene, area))


def true_sides(xy: Array, axes: Array, sector: Sector) -> NDArray[np.bool_]:
    """The side relations of whole scenes: (..., objects, 2) to (..., subject, anchor, side)."""
    return sector.margins(xy, axes) >= 0


def inventory(scene: Scene) -> str:
    """As in "2 red cubes and a blue bowl"."""
    kinds = [o.kind for o in scene]
    counted = [
        f"{kinds.count(k)} {k.removesuffix('s')}s"
        if kinds.count(k) > 1
        else f"{'an' if k[0] in 'aeiou' else 'a'} {k}"
        for k in sorted(set(kinds))
    ]
    return join(counted or ["nothing"])
