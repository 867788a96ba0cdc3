"""The meshes that scene files name: the project's household objects, and users' files."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import ImageColor
from ta_core.scene import COLORS, SceneObject, Vector

from ta_sim.household import PREFIX, THINGS, household_mesh
from ta_sim.meshes import Mesh
from ta_sim.meshes.files import read_mesh, read_picture

_LONGEST, _THINNEST = (0.01, 0.4), 0.002
_UNITS = {"millimetres": 0.001, "centimetres": 0.01, "inches": 0.0254}


@dataclass(frozen=True)
class MeshObject(SceneObject):
    """An object as the simulator knows it."""

    mesh: Mesh = field(default=Mesh(()), compare=False, repr=False)
    mass: float | None = None
    tilt: float = 0.0
    """Radians from the way up that it started."""


class MeshError(ValueError):
    def __init__(self, key: str, reason: object) -> None:
        super().__init__(str(reason))
        self.key = key
        """Of the scene file's entry."""


def is_household(source: str) -> bool:
    return source.startswith(PREFIX) and not Path(source).suffix


def load_mesh(source: str, scale: float, up: str, color: str, texture: str) -> Mesh:
    """In metres, about the centre of its bounding box. Raises MeshError."""
    if is_household(source):
        if (name := source.removeprefix(PREFIX)) not in THINGS:
            raise MeshError("mesh", f"{PREFIX} has no {name!r}, only {', '.join(sorted(THINGS))}")
        if (scale, up, color, texture) == (1, "z", "", ""):
            return household_mesh(name)
    files = [Path(name) for name in (source, texture) if Path(name).is_file()]
    return _load(source, scale, up, color, texture, tuple(f.stat().st_mtime_ns for f in files))


def rgb(color: str) -> Vector:
    """One of the stack's colours, or any of CSS. Raises ValueError."""
    red, green, blue = COLORS.get(color) or (c / 255 for c in ImageColor.getrgb(color)[:3])
    return red, green, blue


@lru_cache(maxsize=32)
def _load(source: str, scale: float, up: str, color: str, texture: str, _edits: object) -> Mesh:
    try:
        own = is_household(source)
        mesh = household_mesh(source.removeprefix(PREFIX)) if own else read_mesh(Path(source))
    except ValueError as error:
        raise MeshError("mesh", error) from None
    mesh = mesh.scaled(scale).turned("x", 90 if up == "y" else 0).centred()
    _check_size(mesh.extents, scale)
    if texture and any(surface.uv is None for surface in mesh.surfaces):
        raise MeshError("texture", f"{Path(source).name} has no texture coordinates; give a color")
    if texture or color:
        try:
            paint = read_picture(Path(texture)) if texture else rgb(color)
        except ValueError as error:
            raise MeshError("texture", error) from None
        mesh = replace(mesh, surfaces=tuple(replace(s, paint=paint) for s in mesh.surfaces))
    return mesh


def _check_size(extents: Vector, scale: float) -> None:
    low, high = _LONGEST
    size = " x ".join(f"{extent:.3g}" for extent in extents)
    if not low <= max(extents) <= high:
        fits = [(unit, s) for unit, s in _UNITS.items() if low <= max(extents) / scale * s <= high]
        hint = "".join(f". If it is in {unit}, write scale: {s}" for unit, s in fits[:1])
        raise MeshError("scale", f"the mesh is {size} m; it must be {low} to {high} m long{hint}")
    if np.min(extents) < _THINNEST:
        raise MeshError("mesh", f"it is {size} m; it must be at least {_THINNEST} m thick")
