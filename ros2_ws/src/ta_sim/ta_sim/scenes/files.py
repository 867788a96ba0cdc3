"""Scene files: which objects a simulated world starts with. Metres and radians."""

from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator
from ta_core.documents import DocumentError, Section, read_document, validate, within
from ta_core.scene import COLORS, SHAPES, Scene, SceneObject, Vector
from ta_core.workspace import Workspace

from ta_sim.household import PREFIX, THINGS
from ta_sim.meshes import Mesh
from ta_sim.scenes.mesh_objects import MeshError, MeshObject, is_household, load_mesh, rgb
from ta_sim.scenes.standing import ROUNDING, overlap, sunk, unsupported

MAX_OBJECTS = 12
TABLE = Workspace(x=(0.15, 0.85), y=(-0.5, 0.5))
"""The part of the table top where objects may stand. The robot is bolted on behind it."""

_OBJECT_SIZE = 0.04
_BOWL_EXTENTS = (0.16, 0.16, 0.04)
_SIZE_RANGE = (0.01, 0.3)
_SMALLEST_BOWL = 0.05
_MESH_KEYS = ("mesh", "texture", "scale", "up", "mass")


def _numbers(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


class ObjectSpec(Section):
    name: Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]
    shape: str
    color: Annotated[str, Field(validate_default=True)] = ""
    """A mesh may keep its own."""
    position: Vector
    """The centre; for a bowl or a mesh, the centre of its base."""
    size: float | Vector | None = None
    """The width, or the extents along x, y and z."""
    yaw: float = 0.0
    mesh: Annotated[str, Field(validate_default=True)] = ""
    """An OBJ or STL file, or a household object."""
    texture: str = ""
    scale: Annotated[float, Field(ge=1e-6, le=1e3, strict=True)] = 1.0
    """Metres to one unit of the mesh."""
    up: Literal["y", "z"] = "z"
    mass: Annotated[float, Field(ge=0.001, le=5, strict=True)] | None = None

    @field_validator(*_MESH_KEYS)
    @classmethod
    def _is_for_a_mesh(cls, value: Any, info: ValidationInfo) -> Any:
        is_mesh, key = info.data.get("shape") == "mesh", str(info.field_name)
        if not is_mesh and value != cls.model_fields[key].default:
            raise ValueError("only `shape: mesh` takes this")
        if is_mesh and key == "mesh" and not value:
            raise ValueError("missing")
        if isinstance(value, str) and not (value.isprintable() and len(value) < 250):
            raise ValueError(f"{value!r:.60} is no file name")
        return value

    @field_validator("shape", "color")
    @classmethod
    def _is_known(cls, value: str, info: ValidationInfo) -> str:
        if info.data.get("shape") == "mesh":
            rgb(value or "grey")
            return value
        if not value:
            raise ValueError("missing")
        choices = (*SHAPES, "mesh") if info.field_name == "shape" else COLORS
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
        if shape == "mesh":
            raise ValueError("a mesh has a size of its own; change it with `scale`")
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
        if abs(yaw) > 2 * np.pi + ROUNDING:
            raise ValueError(f"{yaw:g} is over a full turn; give it in radians")
        return yaw

    @property
    def extents(self) -> Vector:
        if self.mesh:
            return self.load_mesh().extents
        if isinstance(self.size, tuple):
            return self.size
        if self.shape == "bowl":
            across = self.size or _BOWL_EXTENTS[0]
            return (across, across, _BOWL_EXTENTS[2])
        return (self.size or _OBJECT_SIZE,) * 3

    def load_mesh(self) -> Mesh:
        return load_mesh(self.mesh, self.scale, self.up, self.color, self.texture)

    def as_object(self, object_id: int) -> SceneObject:
        x, y, z = self.position
        centre = (x, y, z + self.extents[2] / 2 if self.shape in ("bowl", "mesh") else z)
        if not self.mesh:
            return SceneObject(object_id, self.shape, self.color, centre, self.extents, self.yaw)
        mesh, color, mass = self.load_mesh(), self.color, self.mass
        if is_household(self.mesh):
            thing = THINGS[self.mesh.removeprefix(PREFIX)]
            color, mass = color or thing.color, mass or thing.mass * self.scale**3
        pose = centre, mesh.extents, self.yaw
        return MeshObject(
            object_id, "object", color or "grey", *pose, points=mesh.points, mesh=mesh, mass=mass
        )


class _Listing(Section):
    """A scene whose objects may yet be where they cannot stand."""

    version: Literal[1] = 1
    objects: tuple[ObjectSpec, ...]
    drawn_for: Workspace | None = None
    """The work area that it was laid out in, if it is to be scaled to that of any arm."""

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
    def _has_meshes(self) -> Self:
        for index, spec in ((k, o) for k, o in enumerate(self.objects) if o.mesh):
            try:
                spec.load_mesh()
            except MeshError as error:
                raise ValueError(f"objects[{index}].{error.key}: {error}") from None
        return self


class SceneSpec(_Listing):
    @model_validator(mode="after")
    def _can_exist(self) -> Self:
        scene, names = self.as_scene(), [o.name for o in self.objects]
        for index, name in enumerate(names):
            if name in names[:index]:
                raise ValueError(f"objects[{index}].name: {name!r} is used twice")
        faults = [(o, sunk(o)) for o in scene]
        faults += [
            (b, f"overlaps {names[a.id]!r}") for a, b in combinations(scene, 2) if overlap(a, b)
        ]
        faults += [(o, unsupported(o, scene)) for o in scene]
        for item, fault in faults:
            if fault:
                raise ValueError(f"objects[{item.id}].position: {names[item.id]!r} {fault}")
        return self


def load_scene(path: Path | str, table: Workspace = TABLE) -> SceneSpec:
    """Read a YAML or JSON scene file. Raises DocumentError, naming the file and the field."""
    with within(path):
        return parse_scene(_files_beside(read_document(Path(path)), Path(path).parent), table)


def parse_scene(data: Any, table: Workspace = TABLE) -> SceneSpec:
    """Check the contents of a scene file. Raises DocumentError, naming the field."""
    listing = validate(_Listing, data)
    table = listing.drawn_for.table if listing.drawn_for else table
    for spec, item in zip(listing.objects, listing.as_scene(), strict=True):
        if table.inset(np.array(item.xy)) < item.width / 2:
            span = f"which spans x {list(table.x)} and y {list(table.y)}, in metres"
            raise DocumentError(
                f"objects[{item.id}].position: {spec.name!r} is off the table, {span}"
            )
    return validate(SceneSpec, data)


def _files_beside(data: Any, folder: Path) -> Any:
    """`data`, with the files that it names looked for from `folder`."""
    objects = data.get("objects") if isinstance(data, dict) else None
    for entry in objects if isinstance(objects, list) else []:
        for key in ("mesh", "texture") if isinstance(entry, dict) else ():
            if isinstance(name := entry.get(key), str) and name and not is_household(name):
                entry[key] = str(folder.absolute() / name.replace("\\", "/"))
    return data
