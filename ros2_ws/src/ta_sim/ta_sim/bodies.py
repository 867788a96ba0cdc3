"""The objects on the table, as MuJoCo bodies."""

from dataclasses import replace

import mujoco
import numpy as np
from ta_core.scene import COLORS, SceneObject

from ta_sim.bowl import add_bowl

_DENSITY = 700.0
_GEOM = mujoco.mjtGeom


def body_name(item: SceneObject) -> str:
    return f"object{item.id}"


def locate(data: mujoco.MjData, item: SceneObject) -> SceneObject:
    """`item` where it is now."""
    body = data.body(body_name(item))
    axes = body.xmat.reshape(3, 3)
    # A cube that has tumbled has a new side up, and so takes its yaw from another edge.
    level = axes[:, 1] if abs(axes[2, 0]) > np.sqrt(0.5) else axes[:, 0]
    yaw = 0.0 if item.is_round else float(np.arctan2(level[1], level[0]))
    return replace(item, position=tuple(body.xpos.tolist()), yaw=yaw)


def add_object(spec: mujoco.MjSpec, item: SceneObject) -> None:
    body = spec.worldbody.add_body(name=body_name(item), pos=item.position)
    body.quat = (np.cos(item.yaw / 2), 0, 0, np.sin(item.yaw / 2))
    half = np.array(item.extents) / 2
    if item.is_container:
        geom = add_bowl(spec, body, item)
    else:
        body.add_freejoint()
        kind, size = {
            "cube": (_GEOM.mjGEOM_BOX, half),
            "cylinder": (_GEOM.mjGEOM_CYLINDER, (half[0], half[2], 0)),
            "sphere": (_GEOM.mjGEOM_SPHERE, half),
        }[item.label]
        geom = body.add_geom(type=kind, size=size, density=_DENSITY)
        geom.condim = 6 if item.label == "sphere" else 3
    geom.rgba = (*COLORS[item.color], 1)
