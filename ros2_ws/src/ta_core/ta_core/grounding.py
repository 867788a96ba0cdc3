"""Turns bound statements into the conditions that the checker tests, or finds them impossible."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from ta_core import captioner
from ta_core.binding import ids
from ta_core.checker import EXACT, Condition, Fact, Pattern, Point
from ta_core.errors import ErrorCode, TaskError
from ta_core.grammar import RELATIONS
from ta_core.scene import Scene, SceneObject
from ta_core.selection import Objects
from ta_core.signals import Array
from ta_core.statements import Argument, Call, Length, Selector
from ta_core.workspace import CORNERS, Workspace

_FAR = 0.26
_FARTHER = 0.04
_SAME_PLACE = 0.02
_SIZE_STEP = 0.006


@dataclass
class Grounder:
    """Turns the bound statements of one stage into conditions, given the scene at its start."""

    scene: Scene
    area: Workspace
    before: dict[int, Scene] = field(default_factory=dict)
    """For each object that has been moved, the scene before that."""

    def conditions(self, stage: tuple[Call, ...]) -> list[Condition]:
        kept = {i for s in stage if s.name == "keep" for i in ids(s.args[0])}
        found: list[Condition] = []
        shifts: dict[int, Array] = defaultdict(lambda: np.zeros(2))
        for statement in stage:
            subjects = self._objects(statement.args[0])
            if statement.name not in ("keep", "clear", "tower", "line", "group", "swap"):
                subjects = [o for o in subjects if o.id not in kept] or subjects
            if statement.name not in ("keep", "clear"):
                for item in (o for o in subjects if not o.movable):
                    raise self._impossible(
                        f"{self._name(item)} is fixed. Move things into it instead"
                    )
            if statement.name == "shift" and isinstance(length := statement.args[-1], Length):
                for item in subjects:
                    shifts[item.id] += self.area.axis(str(statement.args[1])) * length.metres
            else:
                found += self._ground(statement, subjects)
        found += [self._shifted(self.scene[i], offset) for i, offset in shifts.items()]
        return _keep_stacks_whole(list(dict.fromkeys(found)), self.scene)

    def _ground(self, statement: Call, subjects: Objects) -> list[Condition]:
        name, rest = statement.name, statement.args[1:]
        members = tuple(o.id for o in subjects)
        word = rest[0] if rest and isinstance(rest[0], str) else ""
        length = rest[-1].metres if rest and isinstance(rest[-1], Length) else None
        if rest and isinstance(rest[0], Selector):
            return self._relation(name, subjects, self._objects(rest[0]), length)
        if name in ("swap", "line", "tower", "group", "spread") and len(subjects) < 2:
            raise self._impossible(
                f"that takes two objects or more, and I found only {self._name(subjects[0])}"
            )
        match name:
            case "at" | "table":
                return [Fact(name, i, word=word) for i in members]
            case "spot":
                return [
                    self._spot(o, *(x for x in rest if isinstance(x, Length))) for o in subjects
                ]
            case "keep":
                return [Fact("keep", o.id, length=_SAME_PLACE, point=o.xy) for o in subjects]
            case "shift":
                return [self._moved(o, self.area.axis(word), None) for o in subjects]
            case "toward" | "away":
                sign = 1 if name == "toward" else -1
                return [self._moved(o, sign * self._heading(o, word), length) for o in subjects]
            case "return":
                return [self._returned(o) for o in subjects]
            case "swap" if len(subjects) > 2:
                raise self._impossible(f"a swap takes two objects, not {len(subjects)}")
            case "swap":
                a, b = subjects
                trade = {a.id: b.id, b.id: a.id}
                return [self._in_place_of(x, y, self.scene, trade) for x, y in ((a, b), (b, a))]
            case "tower" if word:
                return self._stack(subjects if word == "up" else subjects[::-1])
            case "tower":
                return [self._tower(subjects)]
            case "line" | "clear":
                return [Pattern(name, (members,), word)]
            case "group":
                return [Pattern("groups", (members,))]
            case "spread":
                return [Pattern("groups", tuple((i,) for i in members))]
            case "corners":
                return [self._corners([[o] for o in subjects])]
        return self._sort(subjects, word, str(rest[1]) if len(rest) > 1 else "")

    def _relation(
        self, name: str, subjects: Objects, anchors: Objects, length: float | None
    ) -> list[Condition]:
        for item in (o for o in subjects if o in anchors):
            raise self._impossible(f"{self._name(item)} cannot be placed relative to itself")
        if name == "between":
            if len(anchors) != 2:
                raise self._impossible(f"'between' takes two objects, not {len(anchors)}")
            return [Fact("between", o.id, tuple(a.id for a in anchors)) for o in subjects]
        if name in ("on", "in", "instead", "against") and len(anchors) > 1:
            return self._shared_out(name, subjects, anchors)
        if name == "on" and _side_by_side(subjects, anchors[0]):
            return [Fact("on", o.id, (anchors[0].id,), "side by side") for o in subjects]
        if name == "on" and not anchors[0].is_container:
            return self._stack([anchors[0], *sorted(subjects, key=stacking_order)])
        return [self._pair(name, o, anchor, length) for o in subjects for anchor in anchors]

    def _shared_out(self, name: str, subjects: Objects, anchors: Objects) -> list[Condition]:
        if len(subjects) < len(anchors) and len(subjects) == 1:
            raise self._impossible(f"{self._name(subjects[0])} can go to only one of those")
        shares = [(subjects[k :: len(anchors)], anchor) for k, anchor in enumerate(anchors)]
        return [c for share, anchor in shares for c in self._relation(name, share, [anchor], None)]

    def _pair(
        self, name: str, item: SceneObject, anchor: SceneObject, length: float | None
    ) -> Fact:
        heading = np.subtract(anchor.xy, item.xy) / max(item.gap(anchor), 1e-9)
        match name:
            case _ if name in RELATIONS:
                return Fact("side", item.id, (anchor.id,), RELATIONS[name], length)
            case "in" | "on" if anchor.is_container:
                return Fact("in", item.id, (anchor.id,))
            case "in":
                raise self._impossible(f"{self._name(anchor)} is solid. Say 'on' or 'next to'")
            case "instead":
                return self._in_place_of(item, anchor, self.scene, {})
            case "toward" if length is None:
                return Fact("near", item.id, (anchor.id,))
            case "toward" | "away" if length is not None and heading.any():
                return self._moved(item, heading if name == "toward" else -heading, length)
            case "far" | "away":
                room = max(np.linalg.norm(self.area.landmark(c) - anchor.xy) for c in CORNERS)
                spread = self.area.spread
                least = _FAR * spread if name == "far" else 0
                wanted = max(item.gap(anchor) + _FARTHER * spread, length or least)
                return Fact(
                    "far", item.id, (anchor.id,), length=min(wanted, float(room) - 0.06 * spread)
                )
            case "toward":
                raise self._impossible(f"{self._name(item)} is there already")
        return Fact(name, item.id, (anchor.id,))

    def _stack(self, levels: Objects) -> list[Condition]:
        for base in (o for o in levels[:-1] if not o.has_flat_top):
            raise self._impossible(f"nothing stays on {self._name(base)}. Stack on something flat")
        return [Fact("on", upper.id, (lower.id,)) for lower, upper in pairwise(levels)]

    def _tower(self, members: Objects) -> Pattern:
        self._stack(sorted(members, key=stacking_order))
        return Pattern("tower", (tuple(o.id for o in members),))

    def _sort(self, subjects: Objects, attribute: str, layout: str) -> list[Condition]:
        groups = _classes(subjects, attribute)
        members = [tuple(o.id for o in group) for group in groups]
        if layout == "corners":
            return [self._corners(groups)]
        if layout in ("lines", "towers") and len(groups) == len(subjects):
            raise self._impossible(
                f"no two of those have the same {attribute}, to make {layout} of"
            )
        if layout == "lines":
            return [Pattern("line", (group,), "horizontal") for group in members if group[1:]]
        if layout == "towers":
            return [self._tower(group) for group in groups if group[1:]]
        homes = self._bowls_for(groups, attribute == "color", asked=layout == "bowls")
        inside = [Fact("in", i, (bowl.id,)) for k, bowl in homes.items() for i in members[k]]
        rest = tuple(group for k, group in enumerate(members) if k not in homes)
        # Kinds that have no bowl are gathered on the table.
        gathered = [Pattern("groups", rest)] if sum(map(len, rest)) > 1 or not homes else []
        return [*inside, *gathered]

    def _bowls_for(
        self, groups: list[Objects], by_color: bool, asked: bool
    ) -> dict[int, SceneObject]:
        """A bowl for each group, by its index. Unless `asked`, only where the colours invite it."""
        bowls = [o for o in self.scene if o.is_container and not any(o in g for g in groups)]
        homes = {
            k: b for k, g in enumerate(groups) for b in bowls if by_color and b.color == g[0].color
        }
        spare = [bowl for bowl in bowls if bowl not in homes.values()]
        homeless = [k for k in range(len(groups)) if k not in homes]
        if not asked:
            return homes if not homeless or (len(homes) > 1 and not spare) else {}
        if not bowls:
            raise TaskError(ErrorCode.NO_SUCH_OBJECT, "I see no bowl. Sort into corners instead.")
        if len(homeless) <= len(spare):
            return homes | dict(zip(homeless, spare, strict=False))
        if not homes:
            raise self._impossible(f"there are {len(groups)} kinds, and bowls for {len(bowls)}")
        return homes

    def _corners(self, groups: list[Objects]) -> Pattern:
        if len(groups) > len(CORNERS):
            raise self._impossible(f"that takes {len(groups)} corners, and there are four")
        return Pattern("corners", tuple(tuple(o.id for o in group) for group in groups))

    def _heading(self, item: SceneObject, place: str) -> Array:
        if place != "middle" and place not in CORNERS:
            return self.area.axis(place)
        offset = self.area.landmark(place) - item.xy
        return offset / max(float(np.linalg.norm(offset)), 1e-9)

    def _moved(self, item: SceneObject, axis: Array, length: float | None) -> Fact:
        if length is not None:
            return self._shifted(item, axis * length)
        return Fact("moved", item.id, point=item.xy, axis=_point(axis))

    def _shifted(self, item: SceneObject, offset: Array) -> Fact:
        distance = float(np.linalg.norm(offset))
        if self.area.inset(item.xy + offset) < 0:
            raise self._impossible(f"{self._name(item)} would leave the work area. Ask for less")
        if distance < EXACT - 1e-6:
            raise self._impossible("that is finer than I can see. Ask for 1 cm or more")
        return Fact(
            "spot", item.id, length=min(EXACT, distance / 2), point=_point(item.xy + offset)
        )

    def _spot(self, item: SceneObject, x: Length, y: Length) -> Fact:
        xy = self.area.centre - self.area.half_size + (x.metres, y.metres)
        if self.area.inset(xy) < 0:
            raise self._impossible(f"the spot of {self._name(item)} is outside the work area")
        return Fact("spot", item.id, word="in its place", length=EXACT, point=_point(xy))

    def _returned(self, item: SceneObject) -> Fact:
        if item.id not in self.before:
            raise self._impossible(f"I have not moved {self._name(item)}. Say where it should go")
        earlier = self.before[item.id]
        return self._in_place_of(item, earlier[item.id], earlier, {}, "back where it was")

    def _in_place_of(
        self,
        item: SceneObject,
        other: SceneObject,
        scene: Scene,
        trade: dict[int, int],
        words: str = "",
    ) -> Fact:
        """`item` where `other` is in `scene`. `trade` maps supports that change places too."""
        support = scene.support(other)
        if (
            support
            and (base := trade.get(support.id, support.id)) != item.id
            and base in self.scene
        ):
            [fact] = self._stack([self.scene[base], item])
            assert isinstance(fact, Fact)
            return fact
        words = words or f"where {self._name(other)} was"
        return Fact("spot", item.id, word=words, length=_SAME_PLACE, point=other.xy)

    def _objects(self, selector: Argument) -> Objects:
        if not all(i in self.scene for i in ids(selector)):
            raise TaskError(
                ErrorCode.OBJECT_LOST, "An object has left the table. Put it back and ask again."
            )
        return [self.scene[i] for i in ids(selector)]

    def _name(self, item: SceneObject) -> str:
        return captioner.name(item, self.scene, self.area)

    @staticmethod
    def _impossible(why: str) -> TaskError:
        return TaskError(ErrorCode.IMPOSSIBLE, f"I cannot do that: {why}.")


def stacking_order(item: SceneObject) -> tuple[bool, int, float]:
    """Flat before round, wide before narrow, and low before high."""
    return not item.has_flat_top, -round(item.width / 0.01), round(item.bottom, 2)


def _side_by_side(subjects: Objects, base: SceneObject) -> bool:
    """Whether several things on `base` means each on it, as on a book, rather than a tower."""
    areas = [o.extents[0] * o.extents[1] for o in (base, *subjects)]
    return len(subjects) > 1 and bool(base.form) and base.has_flat_top and areas[0] > sum(areas[1:])


def _keep_stacks_whole(conditions: list[Condition], scene: Scene) -> list[Condition]:
    """Lets a stack that is built or shifted as one meet its other facts where its base stands."""
    shifted = {
        c.subject: c for c in conditions if isinstance(c, Fact) and c.name in ("spot", "moved")
    }
    for i, fact in shifted.items():
        base = scene.support(scene[i])
        if (
            base
            and base.id in shifted
            and math.dist(fact.point, shifted[base.id].point) < _SAME_PLACE
        ):
            conditions = [Fact("on", i, (base.id,)) if c == fact else c for c in conditions]
    in_tower = {i for c in conditions if c.name == "tower" for i in c.subjects}
    subjects = {i for c in conditions for i in c.subjects}
    in_tower |= {c.subjects[0] for c in conditions if c.name == "on" and c.anchors[0] in subjects}
    return [
        replace(c, raised=True)
        if isinstance(c, Fact) and c.name != "on" and c.subject in in_tower
        else c
        for c in conditions
    ]


def _classes(objects: Objects, attribute: str) -> list[Objects]:
    if attribute != "size":
        classes = defaultdict(list)
        for item in objects:
            classes[item.color if attribute == "color" else item.label].append(item)
        return list(classes.values())
    groups: list[Objects] = []
    for item in sorted(objects, key=lambda o: o.width):
        if not groups or item.width - groups[-1][-1].width > _SIZE_STEP:
            groups.append([])
        groups[-1].append(item)
    return groups


def _point(xy: Array) -> Point:
    return float(xy[0]), float(xy[1])
