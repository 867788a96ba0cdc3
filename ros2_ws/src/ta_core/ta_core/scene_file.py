"""Scene files: which objects a simulated world starts with. Metres and radians."""

from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

from ta_core.clearance import body_clearance
from ta_core.documents import DocumentError, Section, read_document, validate
from ta_core.scene import BOWL_FLOOR, BOWL_WALL, COLORS, SHAPES, Scene, SceneObject, Vector
from ta_core.workspace import Workspace

MAX_OBJECTS = 12
TABLE = Workspace(x=(0.15, 0.85), y=(-0.5, 0.5))
"""The part of the table top where objects may stand. The robot is bolted on behind it."""

_OBJECT_SIZE = 0.04
_BOWL_EXTENTS = (0.16, 0.16, 0.04)
_SIZE_RANGE = (0.01, 0.3)
_SMALLEST_BOWL = 0.05
_ROUNDING = 0.001
"""How far a position in a file may sink into a neighbour, or hover over it."""


def _numbers(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


class ObjectSpec(Section):
    name: Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]
    shape: str
    color: str
    position: Vector
    """The centre; for a bowl, the centre of its base."""
    size: float | Vector | None = None
    """The width, or the extents along x, y and z."""
    yaw: float = 0.0

    @field_validator("shape", "color")
    @classmethod
    def _is_known(cls, value: str, info: ValidationInfo) -> str:
        choices = SHAPES if info.field_name == "shape" else COLORS
        if value not in choices:
            raise ValueError(f"{value!r} is not one of {', '.join(choices)}")
        return value

    @field_validator("position", "size", "yaw", mode="wrap")
    @classmethod
    def _is_numeric(cls, value: Any, parse: Any, info: ValidationInfo) -> Any:
        """One plain message, in place of one for each form that the field may take."""
        expected = {
            "position": "[x, y, z] in metres",
            "size": "a width or [x, y, z] in metres",
            "yaw": "an angle in radians",
        }[str(info.field_name)]
        fault = ValueError(f"expected {expected}, got {value!r:.60}")
        if any(isinstance(v, bool) for v in _numbers(value)):
            raise fault
        try:
            return parse(value)
        except ValueError:
            raise fault from None

    @field_validator("size")
    @classmethod
    def _fits_shape(cls, size: Any, info: ValidationInfo) -> Any:
        if size is None:
            return size
        shape, sizes = info.data.get("shape"), _numbers(size)
        low, high = _SIZE_RANGE
        if not all(low <= s <= high for s in sizes):
            raise ValueError(f"must be from {low} to {high}, in metres; got {size}")
        if shape == "bowl" and sizes[0] < _SMALLEST_BOWL:
            raise ValueError(f"a bowl is at least {_SMALLEST_BOWL} m across")
        if shape != "cube" and len(set(sizes if shape == "sphere" else sizes[:2])) > 1:
            raise ValueError(f"a {shape} is round, so it cannot measure {sizes}")
        return size

    @field_validator("yaw")
    @classmethod
    def _is_in_radians(cls, yaw: float) -> float:
        if abs(yaw) > 2 * np.pi + _ROUNDING:
            raise ValueError(f"{yaw:g} is over a full turn; give it in radians")
        return yaw

    @property
    def extents(self) -> Vector:
        if isinstance(self.size, tuple):
            return self.size
        if self.shape == "bowl":
            across = self.size or _BOWL_EXTENTS[0]
            return (across, across, _BOWL_EXTENTS[2])
        return (self.size or _OBJECT_SIZE,) * 3

    def as_object(self, object_id: int) -> SceneObject:
        x, y, z = self.position
        centre = (x, y, z + self.extents[2] / 2 if self.shape == "bowl" else z)
        return SceneObject(object_id, self.shape, self.color, centre, self.extents, self.yaw)


class SceneSpec(Section):
    version: Literal[1] = 1
    objects: tuple[ObjectSpec, ...]

    def as_scene(self) -> Scene:
        """The objects where they start. Their ids index `objects`."""
        return Scene(tuple(o.as_object(i) for i, o in enumerate(self.objects)))

    @field_validator("objects", mode="before")
    @classmethod
    def _is_short_list(cls, objects: Any) -> Any:
        if not isinstance(objects, list | tuple):
            raise ValueError("expected a list")
        if len(objects) > MAX_OBJECTS:
            raise ValueError(f"there are {len(objects)}; a scene holds at most {MAX_OBJECTS}")
        return objects

    @model_validator(mode="after")
    def _can_exist(self) -> Self:
        scene, names = self.as_scene(), [o.name for o in self.objects]
        for index, name in enumerate(names):
            if name in names[:index]:
                raise ValueError(f"objects[{index}].name: {name!r} is used twice")
        faults = [(o, _off_table(o)) for o in scene]
        faults += [
            (b, f"overlaps {names[a.id]!r}") for a, b in combinations(scene, 2) if _overlap(a, b)
        ]
        faults += [(o, _unsupported(o, scene)) for o in scene]
        for item, fault in faults:
            if fault:
                raise ValueError(f"objects[{item.id}].position: {names[item.id]!r} {fault}")
        return self


def load_scene(path: Path | str) -> SceneSpec:
    """Read a YAML or JSON scene file. Raises DocumentError, naming the file and the field."""
    try:
        return parse_scene(read_document(Path(path)))
    except DocumentError as error:
        raise DocumentError(f"{path}: {error}") from None


def parse_scene(data: Any) -> SceneSpec:
    """Check the contents of a scene file. Raises DocumentError, naming the field."""
    return validate(SceneSpec, data)


def _off_table(item: SceneObject) -> str:
    if TABLE.inset(np.array(item.xy)) < item.width / 2:
        return f"is off the table, which spans x {list(TABLE.x)} and y {list(TABLE.y)}, in metres"
    if item.bottom < -_ROUNDING:
        height = 0 if item.is_container else item.extents[2] / 2
        return f"is sunk into the table; standing on it, its z is {height:g}"
    return ""


def _overlap(a: SceneObject, b: SceneObject) -> bool:
    if min(a.top, b.top) - max(a.bottom, b.bottom) <= _ROUNDING:
        return False
    outer, inner = (a, b) if a.is_container else (b, a)
    if inner.is_container and inner.gap(outer) < (inner.width + outer.width) / 2 - _ROUNDING:
        return True
    # Levelled, since the clearance test overlooks overlaps in height of a few millimetres.
    levelled = inner.placed(*inner.xy, outer.bottom, inner.yaw)
    return bool(body_clearance(levelled, np.array(inner.xy), [outer]) < -_ROUNDING)


def _unsupported(item: SceneObject, scene: Scene) -> str:
    """A centre must be over the table, a bowl's floor or a flat top, and at its height."""
    if item.is_container:
        return "" if item.bottom <= _ROUNDING else "floats; a bowl stands on the table, at z 0"
    below = [o for o in scene if o.id != item.id and _covers(o, item) and o.bottom <= item.bottom]
    floor = max((BOWL_FLOOR if o.is_container else o.top for o in below), default=0.0)
    if any(o.label == "sphere" for o in below):
        return "is on a sphere, where nothing can stand"
    if item.bottom > floor + _ROUNDING:
        return f"floats; resting on what is under it, its z is {floor + item.extents[2] / 2:g}"
    return ""


def _covers(base: SceneObject, item: SceneObject) -> bool:
    if base.is_round:
        return item.gap(base) < base.width / 2 - (BOWL_WALL if base.is_container else 0)
    offset = (complex(*item.xy) - complex(*base.xy)) * np.exp(-1j * base.yaw)
    return bool(abs(offset.real) < base.extents[0] / 2 and abs(offset.imag) < base.extents[1] / 2)
