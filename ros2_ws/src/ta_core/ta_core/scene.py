"""Objects on the table, in the work frame. Metres and radians; the table top is z = 0."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ta_core.form import DIRECTIONS, Cavity, Form, form_of, turned
from ta_core.signals import Array

Vector = tuple[float, float, float]

COLORS: dict[str, Vector] = {
    "red": (0.85, 0.10, 0.10),
    "green": (0.10, 0.65, 0.15),
    "blue": (0.10, 0.20, 0.85),
    "yellow": (0.95, 0.85, 0.10),
    "purple": (0.50, 0.15, 0.70),
    "cyan": (0.10, 0.80, 0.85),
    "orange": (0.95, 0.48, 0.08),
    "pink": (0.98, 0.55, 0.72),
}
"""The colours that have names, as RGB from 0 to 1."""

SHAPES = ("cube", "cylinder", "sphere", "bowl")

BOWL_FLOOR = 0.004
"""Height of a bowl's inner floor above its base."""
BOWL_WALL = 0.01
"""How much smaller the radius of a bowl's flat floor is than that of its rim."""
CONTACT = 0.008
"""Surfaces closer than this count as touching."""

_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


@dataclass(frozen=True)
class SceneObject:
    """A rigid, upright thing. `position` is the centre of its bounding box, for bowls too."""

    id: int
    label: str
    color: str
    position: Vector
    extents: Vector = (0.04, 0.04, 0.04)
    yaw: float = 0.0
    visible: bool = True
    """False while it is hidden and its pose is only remembered."""
    points: NDArray[np.float32] | None = field(default=None, compare=False, repr=False)
    """(points, 3) on its surface, from `position` and turned by `yaw`. None for a plain shape."""
    names: tuple[str, ...] = field(default=(), compare=False)
    """The user's phrases that fit it, the latest first."""

    @property
    def xy(self) -> tuple[float, float]:
        return self.position[:2]

    @property
    def top(self) -> float:
        return self.position[2] + self.extents[2] / 2

    @property
    def bottom(self) -> float:
        return self.position[2] - self.extents[2] / 2

    @property
    def width(self) -> float:
        return max(self.extents[:2])

    @property
    def kind(self) -> str:
        """What to call it, as in "white mug" or "red cube"."""
        return self.names[0] if self.names else f"{self.color} {self.label}"

    @property
    def form(self) -> Form | None:
        """What its points say of its shape. None for a plain shape."""
        return None if self.points is None else form_of(self.points)

    @property
    def cavity(self) -> Cavity | None:
        """The inside of a container that is known by its points."""
        return form.cavity if (form := self.form) else None

    @property
    def is_container(self) -> bool:
        return self.label == "bowl" or (self.points is not None and self.cavity is not None)

    @property
    def floor(self) -> float:
        """The height at which things stand in it, if it is a container."""
        return (
            self.position[2] + cavity.floor if (cavity := self.cavity) else self.bottom + BOWL_FLOOR
        )

    @property
    def is_round(self) -> bool:
        """Whether its outline from above is a circle, so that its yaw means nothing."""
        return (
            form.is_round if (form := self.form) else self.label in ("cylinder", "sphere", "bowl")
        )

    @property
    def has_flat_top(self) -> bool:
        return bool(form.flat_top) if (form := self.form) else self.label in ("cube", "cylinder")

    @property
    def is_squat(self) -> bool:
        """Whether it is too low to topple."""
        return self.extents[2] <= max(1.2 * min(self.extents[:2]), 4 * CONTACT)

    @property
    def slides(self) -> bool:
        """Whether a push moves it without its rolling away."""
        return self.has_flat_top or self.cavity is not None

    @property
    def movable(self) -> bool:
        return self.label != "bowl"

    def gap(self, other: "SceneObject") -> float:
        """Horizontal distance between the centres."""
        return math.dist(self.xy, other.xy)

    def local(self, xy: Array) -> Array:
        """Points (..., 2) of the table in its own frame."""
        return turned(xy - self.xy, -self.yaw)

    def outline(self, height: float = -1.0) -> Array:
        """(corners, 2) from its centre: the convex outline of its part above `height`."""
        if form := self.form:
            return turned(form.outline(height - self.position[2]), self.yaw)
        if self.is_round:
            return DIRECTIONS * self.width / 2
        return turned(_SQUARE * self.extents[:2], self.yaw)

    def reach(self, axis: Array) -> float:
        """From its centre to its farthest point along a unit vector (2,)."""
        return float((self.outline() @ axis).max())

    def distance(self, xy: Array, body: Array, yaw: float, height: float = -1.0) -> Array:
        """From its part above `height` to the outline `body` about each of `xy` (..., 2).

        `yaw` is the direction of one of the body's sides. An overlap is negative.
        """
        axes = np.concatenate([turned(DIRECTIONS, self.yaw), turned(DIRECTIONS[::12], yaw)]).T
        apart = (body @ axes).min(axis=0) - (self.outline(height) @ axes).max(axis=0)
        return np.asarray(((xy - self.xy) @ axes + apart).max(axis=-1))

    def rests_on(self, other: "SceneObject") -> bool:
        """Whether `other` carries some of its weight, however badly centred."""
        if abs(self.bottom - other.top) > CONTACT or not other.movable:
            return False
        if not (self.form or other.form):
            return self.gap(other) < (self.width + other.width) / 2 - CONTACT / 2
        if self.bottom < other.position[2] or self.is_inside(other):
            return False
        apart = other.distance(np.array(self.xy), self.outline(), self.yaw, other.top - CONTACT)
        return bool(apart < -CONTACT / 2)

    def is_inside(self, other: "SceneObject") -> bool:
        if not other.is_container or self.id == other.id:
            return False
        # Of two containers, one in the other, each may have its centre over the other's mouth.
        if self.form and min(self.extents[:2]) >= min(other.extents[:2]):
            return False
        if cavity := other.cavity:
            within = cavity.mouth.depth(other.local(np.array(self.xy))) > 0
            return bool(within) and self.bottom > other.bottom - CONTACT
        return self.gap(other) < other.width / 2

    def placed(self, x: float, y: float, bottom: float, yaw: float = 0.0) -> "SceneObject":
        """The same object standing at height `bottom`."""
        position = (float(x), float(y), bottom + self.extents[2] / 2)
        return replace(self, position=position, yaw=float(yaw))


@dataclass(frozen=True)
class Scene:
    """Everything on the table at one moment."""

    objects: tuple[SceneObject, ...]
    stamp: float = 0.0
    """When the image was taken, in seconds."""
    arm_clear: bool = True
    """Whether the arm was out of the way, hiding no part of the work area."""
    fault: str = ""
    """Why the newest image was of no use, if it was not. The rest is then an older one's."""

    def __iter__(self) -> Iterator[SceneObject]:
        return iter(self.objects)

    def __contains__(self, object_id: int) -> bool:
        return any(o.id == object_id for o in self.objects)

    def __getitem__(self, object_id: int) -> SceneObject:
        for o in self.objects:
            if o.id == object_id:
                return o
        raise KeyError(object_id)

    @property
    def is_plain(self) -> bool:
        """Whether it holds only what the learned parts were trained on."""
        return not any(o.form for o in self.objects)

    def with_objects(self, *changed: SceneObject) -> "Scene":
        """This scene with the given objects added, or put in place of those with their ids."""
        by_id = {o.id: o for o in (*self.objects, *changed)}
        return replace(self, objects=tuple(by_id.values()))

    def without(self, *object_ids: int) -> "Scene":
        return replace(self, objects=tuple(o for o in self.objects if o.id not in object_ids))

    def support(self, item: SceneObject) -> SceneObject | None:
        """The object that `item` stands on, if any. A bowl's floor is not one."""
        return min((o for o in self.objects if item.rests_on(o)), key=item.gap, default=None)

    def load(self, item: SceneObject) -> list[SceneObject]:
        """Everything that `item` carries, directly or not, from the bottom up."""
        direct = [
            o
            for o in self.objects
            if o.bottom > item.bottom and (o.rests_on(item) or (item.cavity and o.is_inside(item)))
        ]
        carried = {o.id: o for first in direct for o in (first, *self.load(first))}
        return sorted(carried.values(), key=lambda o: o.bottom)
