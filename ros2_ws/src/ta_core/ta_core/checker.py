"""The checker (HAL's Ψ): whether a statement about particular objects is true of a scene.

Each relation is a margin in metres, which is zero or more where it holds. Tolerances leave 3 mm
or more for the error of perception. Those that say what is near or beside grow with the work area's
`scale`, and those of regions with its `spread`.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, pairwise, permutations

import numpy as np

from ta_core import bulk
from ta_core.scene import CONTACT, Scene, SceneObject
from ta_core.signals import Array
from ta_core.workspace import CORNERS, SIDES, Workspace

Point = tuple[float, float]

SIDE_REACH = 0.144
NEAR = 0.094
APART = 0.107
REGION_DEPTH = 0.124
MIDDLE_RADIUS = 0.074
LEAST_SHIFT = 0.036
EXACT = 0.01
"""How far an object may be from a stated distance, or from the centre of its support."""
LINE_WIDTH = 0.014


@dataclass(frozen=True)
class Fact:
    """A relation of one object to others, or to the table."""

    name: str
    subject: int
    anchors: tuple[int, ...] = ()
    word: str = ""
    """A direction or a region."""
    length: float | None = None
    point: Point = (0.0, 0.0)
    axis: Point = (0.0, 0.0)
    raised: bool = False
    """Whether the subject may be up in a stack, because the same goal builds one."""

    @property
    def subjects(self) -> tuple[int, ...]:
        return (self.subject,)


@dataclass(frozen=True)
class Pattern:
    """An arrangement of groups of objects: "line", "tower", "groups", "corners" or "clear"."""

    name: str
    groups: tuple[tuple[int, ...], ...]
    word: str = ""
    """The course of a line."""

    @property
    def subjects(self) -> tuple[int, ...]:
        return () if self.name == "clear" else sum(self.groups, ())

    @property
    def anchors(self) -> tuple[int, ...]:
        return self.groups[0] if self.name == "clear" else ()


Condition = Fact | Pattern


@dataclass(frozen=True)
class Sector:
    """What "on that side of" means in one world: a wedge that opens from the anchor. In metres."""

    reach: float
    nearest: float = LEAST_SHIFT
    spread: float = 1.0
    """The tangent of half the wedge's angle."""
    slack: float = 0.008
    rounded: bool = False
    """Whether `reach` bounds the distance itself, and not only its part along the axis."""

    def margin(self, offset: Array, axis: Array) -> Array:
        """For offsets (..., 2) from the anchor, and the side's unit axis."""
        ahead, aside = project(offset, axis)
        far = np.hypot(ahead, aside) if self.rounded else ahead
        wedge = (self.spread * ahead - aside - self.slack) / 2
        return np.asarray(np.minimum(np.minimum(ahead - self.nearest, self.reach - far), wedge))

    def margins(self, xy: Array, axes: Array) -> Array:
        """Whole scenes at once: (..., objects, 2) to (..., subject, anchor, side)."""
        offsets = xy[..., :, None, :] - xy[..., None, :, :]
        flat = np.stack([self.margin(offsets.reshape(-1, 2), axis) for axis in axes], axis=-1)
        return flat.reshape(*offsets.shape[:-1], len(axes))


def unmet(conditions: Iterable[Condition], scene: Scene, area: Workspace) -> list[Condition]:
    return [condition for condition in conditions if not holds(condition, scene, area)]


def holds(condition: Condition, scene: Scene, area: Workspace) -> bool:
    if not all(i in scene for i in (*condition.subjects, *condition.anchors)):
        return False
    moved = [scene[i] for i in condition.subjects if condition.name != "keep"]
    if any(area.inset(np.array(o.xy)) < 0 for o in moved):
        return False
    if isinstance(condition, Pattern):
        return _pattern_holds(condition, scene, area)
    item = scene[condition.subject]
    inside = margin(condition, np.array(item.xy), scene, area) >= 0
    return bool(inside) and _at_right_height(condition, item, scene)


def margin(fact: Fact, xy: Array, scene: Scene, area: Workspace) -> Array:
    """How far inside the relation's bounds its subject would be at each point of (..., 2)."""
    item, anchors = scene[fact.subject], [scene[i] for i in fact.anchors]
    if fact.name in bulk.RELATIONS and (item.form or anchors[0].form):
        if fact.name == "side":
            return bulk.side_margin(item, xy, anchors[0], area.axis(fact.word), fact.length)
        return bulk.margin(fact.name, item, xy, anchors[0])
    offset = xy - np.array(anchors[0].xy if anchors else fact.point)
    gap = np.linalg.norm(offset, axis=-1)
    contact = (item.width + anchors[0].width) / 2 if anchors else 0.0
    length, scale = fact.length or 0.0, area.scale
    bounds: list[Array]
    match fact.name:
        case "side" if fact.length is not None:
            ideal = area.axis(fact.word) * (contact + length)
            bounds = [EXACT - np.linalg.norm(offset - ideal, axis=-1)]
        case "side":
            reach = max(SIDE_REACH * scale, contact + 0.04 * scale)
            sector = Sector(reach, LEAST_SHIFT * scale)
            bounds = [sector.margin(offset, area.axis(fact.word))]
        case "near":
            bounds = [max(NEAR * scale, contact + 0.03 * scale) - gap]
        case "against":
            bounds = [contact + 1.5 * EXACT - gap]
        case "far":
            bounds = [gap - length]
        case "off":
            bounds = [gap - contact + CONTACT]
        case "on":
            bounds = [max(1.3 * EXACT * scale, (anchors[0].width - item.width) / 2) - gap]
        case "in":
            bounds = [anchors[0].width / 2 - 0.018 * scale - gap]
        case "between":
            span = np.subtract(anchors[1].xy, anchors[0].xy)
            size = max(float(np.linalg.norm(span)), 1e-9)
            ahead, aside = project(offset, span / size)
            bounds = [0.2 * size - 0.004 - np.abs(ahead - size / 2), 0.025 * scale - aside]
        case "at":
            bounds = [region_margin(fact.word, xy, area)]
        case "spot" | "keep":
            bounds = [(length or EXACT) - gap]
        case "moved":
            ahead, aside = project(offset, np.array(fact.axis))
            bounds = [ahead - LEAST_SHIFT * scale, 0.7 * ahead - aside]
        case "table":
            bounds = [np.ones_like(gap)]
        case _:
            raise ValueError(f"unknown relation {fact.name!r}")
    return np.asarray(np.min(bounds, axis=0))


def region_margin(region: str, xy: Array, area: Workspace) -> Array:
    if region == "middle":
        return np.asarray(MIDDLE_RADIUS * area.spread - np.linalg.norm(xy - area.centre, axis=-1))
    if region in ("corner", "edge"):
        options = CORNERS if region == "corner" else SIDES
        return np.asarray(np.max([region_margin(r, xy, area) for r in options], axis=0))
    depth = np.max([area.to_edge(xy, side) for side in region.split()], axis=0)
    return np.asarray(REGION_DEPTH * area.spread - depth)


def project(offset: Array, axis: Array) -> tuple[Array, Array]:
    """Offsets (..., 2) along a unit axis, and unsigned across it."""
    return offset @ axis, np.abs(offset @ np.array([-axis[1], axis[0]]))


def on_table(item: SceneObject, scene: Scene) -> bool:
    return item.bottom <= CONTACT and not any(item.is_inside(o) for o in scene)


def packing(members: list[SceneObject]) -> Array:
    """(members, 2): the tightest rows that leave room for fingers between one row and the next."""
    width, index = max(o.width for o in members), np.arange(len(members))
    pitch = (width + (0.007 if len(members) > 2 else 0.018), width + 0.035)
    forms = [np.stack([index % n, index // n], axis=-1) * pitch for n in index + 1]
    return np.asarray(min(forms, key=lambda form: np.linalg.norm(np.ptp(form, axis=0))))


def group_diameter(members: list[SceneObject], scale: float = 1.0) -> float:
    """How far apart the centres of a gathered group may be."""
    return max(NEAR * scale, float(np.linalg.norm(np.ptp(packing(members), axis=0))) + 0.007)


def course_axis(course: str, area: Workspace) -> Array:
    return area.axis({"horizontal": "right", "vertical": "front"}.get(course, course))


def _at_right_height(fact: Fact, item: SceneObject, scene: Scene) -> bool:
    match fact.name:
        case "on":
            return item.rests_on(scene[fact.anchors[0]])
        case "in":
            return bulk.is_in(item, scene[fact.anchors[0]])
        case "table":
            return on_table(item, scene)
        case "side" | "near" | "against" | "between":
            return fact.raised or on_table(item, scene)
        case "spot":
            return fact.raised or scene.support(item) is None
    return True


def _pattern_holds(pattern: Pattern, scene: Scene, area: Workspace) -> bool:
    groups = [[scene[i] for i in group] for group in pattern.groups]
    match pattern.name:
        case "line":
            return _is_line(groups[0], pattern.word, scene, area)
        case "tower":
            levels = sorted(groups[0], key=lambda o: o.bottom)
            joints = [Fact("on", upper.id, (lower.id,)) for lower, upper in pairwise(levels)]
            return not unmet(joints, scene, area)
        case "groups":
            pairs = [(a, b, g) for g in groups for a, b in combinations(g, 2)]
            strangers = [(a, b) for g, h in combinations(groups, 2) for a in g for b in h]
            tight = all(a.gap(b) <= group_diameter(group, area.scale) for a, b, group in pairs)
            return tight and all(a.gap(b) >= APART * area.scale for a, b in strangers)
        case "corners":
            places = [np.array([o.xy for o in group]) for group in groups]
            return any(
                all(
                    region_margin(c, xy, area).min() >= 0
                    for c, xy in zip(chosen, places, strict=True)
                )
                for chosen in permutations(CORNERS, len(groups))
            )
        case "clear":
            return not any(
                o.rests_on(base) or o.is_inside(base) for base in groups[0] for o in scene
            )
    raise ValueError(f"unknown arrangement {pattern.name!r}")


def _is_line(members: list[SceneObject], course: str, scene: Scene, area: Workspace) -> bool:
    if not all(on_table(o, scene) for o in members):
        return False
    xy = np.array([o.xy for o in members])
    if course:
        axis = course_axis(course, area)
        straight = np.ptp(xy @ np.array([-axis[1], axis[0]])) <= 2 * LINE_WIDTH * area.scale
        return bool(straight and (course not in SIDES or (np.diff(xy @ axis) > CONTACT).all()))
    first, last = max(combinations(xy, 2), key=lambda ends: math.dist(*ends))
    axis = (last - first) / math.dist(first, last)
    return bool(project(xy - first, axis)[1].max() <= LINE_WIDTH * area.scale)
