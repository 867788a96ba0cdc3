"""The table, the floor and the light."""

import cv2
import mujoco
import numpy as np
from scipy.spatial.transform import Rotation
from ta_core.workspace import Workspace

from ta_sim.conditions import Conditions
from ta_sim.scenes import TABLE

TABLE_HEIGHT = 0.75

_TABLE_BACK = -0.25
_TABLE_THICKNESS = 0.04
_GEOM = mujoco.mjtGeom
_TEXELS = 512
_WOOD = (0.72, 0.55, 0.38)


def add_room(spec: mujoco.MjSpec, area: Workspace = TABLE) -> None:
    """With a table that reaches from under the robot to the far side of `area`."""
    world = spec.worldbody
    world.add_geom(
        name="table",
        type=_GEOM.mjGEOM_BOX,
        size=((area.x[1] - _TABLE_BACK) / 2, area.half_size[1], _TABLE_THICKNESS / 2),
        pos=((area.x[1] + _TABLE_BACK) / 2, area.centre[1], -_TABLE_THICKNESS / 2),
        rgba=(0.58, 0.57, 0.55, 1),
    )
    floor = world.add_geom(name="floor", type=_GEOM.mjGEOM_PLANE, size=(6, 6, 6))
    floor.pos, floor.rgba = (0, 0, -TABLE_HEIGHT), (0.3, 0.31, 0.33, 1)
    light = world.add_light(name="ceiling", type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL)
    light.pos, light.dir = (0.9, -0.5, 2), (-0.3, 0.25, -1)
    light.diffuse, light.specular = (0.35,) * 3, (0.05,) * 3
    headlight = spec.visual.headlight
    headlight.ambient, headlight.diffuse, headlight.specular = (0.42,) * 3, (0.25,) * 3, (0,) * 3
    spec.stat.extent = 1.0
    spec.visual.map.znear, spec.visual.map.zfar = 0.1, 20.0


def dress_room(spec: mujoco.MjSpec, conditions: Conditions, workspace: Workspace) -> None:
    """Change the light and the table of a finished world."""
    table, lamp, headlight = spec.geom("table"), spec.light("ceiling"), spec.visual.headlight
    if conditions.shadows:
        lamp.dir, lamp.diffuse = conditions.shadows, (0.6,) * 3
        lamp.pos = np.array([*workspace.centre, 0]) - 2 * lamp.dir
        headlight.ambient, headlight.diffuse = (0.25,) * 3, (0.15,) * 3
        spec.visual.quality.shadowsize = 1024
    tint = conditions.light * np.array(conditions.cast)
    for source in (lamp.diffuse, headlight.ambient, headlight.diffuse):
        source *= tint
    if color := conditions.color or (_WOOD if conditions.texture == "wood" else None):
        table.rgba[:3] = color
    if conditions.texture:
        _add_pattern(spec, _pattern(conditions.texture, np.random.default_rng(conditions.seed)))
    pivot, tilt = np.array([*workspace.centre, 0]), Rotation.from_rotvec([*conditions.tilt, 0])
    if any(conditions.tilt):
        table.pos, table.quat = pivot + tilt.apply(table.pos - pivot), np.roll(tilt.as_quat(), 1)


def _add_pattern(spec: mujoco.MjSpec, pattern: np.ndarray) -> None:
    texture = spec.add_texture(name="table", type=mujoco.mjtTexture.mjTEXTURE_2D, nchannel=3)
    texture.width = texture.height = _TEXELS
    texture.data = (255 * np.clip(pattern, 0, 1)).astype(np.uint8).tobytes()
    material = spec.add_material(name="table")
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = spec.geom("table").material = "table"


def _pattern(name: str, rng: np.random.Generator) -> np.ndarray:
    """(texels, texels, 3): factors on the table's colour."""

    def clouds(rows: int, columns: int) -> np.ndarray:
        coarse = rng.standard_normal((rows, columns, 3))
        return cv2.resize(coarse, (_TEXELS, _TEXELS), interpolation=cv2.INTER_CUBIC)

    if name == "wood":
        grain = np.sin(4 * clouds(40, 3)[..., :1]) + 0.5 * clouds(256, 12)[..., :1]
        return 0.85 + grain * np.array([0.07, 0.1, 0.13])
    if name == "checks":
        stripes = (np.indices((_TEXELS, _TEXELS)) // rng.integers(8, 24) % 2).sum(axis=0)
        return np.asarray(rng.uniform(0.45, 0.95, 3) ** stripes[..., None])
    return 0.8 + 0.15 * clouds(128, 128)[..., :1] + 0.08 * clouds(96, 96)
