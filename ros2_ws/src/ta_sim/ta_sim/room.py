"""The table, the floor and the light."""

import mujoco
from ta_core.scene_file import TABLE

TABLE_HEIGHT = 0.75

_TABLE_BACK = -0.25
_TABLE_THICKNESS = 0.04
_GEOM = mujoco.mjtGeom


def add_room(spec: mujoco.MjSpec) -> None:
    world = spec.worldbody
    world.add_geom(
        name="table",
        type=_GEOM.mjGEOM_BOX,
        size=((TABLE.x[1] - _TABLE_BACK) / 2, TABLE.half_size[1], _TABLE_THICKNESS / 2),
        pos=((TABLE.x[1] + _TABLE_BACK) / 2, TABLE.centre[1], -_TABLE_THICKNESS / 2),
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
