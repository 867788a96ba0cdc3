"""The objects on the table, as MuJoCo bodies."""

from dataclasses import replace

import mujoco
import numpy as np
from scipy.spatial import ConvexHull
from ta_core.scene import COLORS, SceneObject

from ta_sim.bowl import HIDDEN, add_bowl
from ta_sim.meshes import Surface
from ta_sim.meshes.pieces import convex_pieces
from ta_sim.scenes import MeshObject

_DENSITY = 700.0
_CORNERS = 200
"""Of one convex piece, at most."""
_GEOM = mujoco.mjtGeom


def body_name(item: SceneObject) -> str:
    return f"object{item.id}"


def locate(data: mujoco.MjData, item: SceneObject) -> SceneObject:
    """`item` where it is now."""
    body = data.body(body_name(item))
    axes = body.xmat.reshape(3, 3)
    # A cube that has tumbled has a new side up, and so takes its yaw from another edge.
    level = axes[:, 1] if abs(axes[2, 0]) > np.sqrt(0.5) else axes[:, 0]
    yaw = float(np.arctan2(level[1], level[0]))
    position = tuple(body.xpos.tolist())
    if isinstance(item, MeshObject):
        return replace(item, position=position, yaw=yaw, tilt=float(np.arccos(min(axes[2, 2], 1))))
    return replace(item, position=position, yaw=0.0 if item.is_round else yaw)


def add_object(spec: mujoco.MjSpec, item: SceneObject) -> None:
    body = spec.worldbody.add_body(name=body_name(item), pos=item.position)
    body.quat = (np.cos(item.yaw / 2), 0, 0, np.sin(item.yaw / 2))
    half = np.array(item.extents) / 2
    if isinstance(item, MeshObject):
        _add_mesh(spec, body, item)
        return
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


def _add_mesh(spec: mujoco.MjSpec, body: mujoco.MjsBody, item: MeshObject) -> None:
    body.add_freejoint()
    hulls = [ConvexHull(piece) for piece in item.mesh.pieces or convex_pieces(item.mesh)]
    density = item.mass / sum(hull.volume for hull in hulls) if item.mass else _DENSITY
    for index, hull in enumerate(hulls):
        name = f"{body.name} piece {index}"
        spec.add_mesh(name=name, uservert=hull.points[hull.vertices].ravel(), maxhullvert=_CORNERS)
        geom = body.add_geom(type=_GEOM.mjGEOM_MESH, meshname=name, group=HIDDEN, density=density)
        geom.condim = 3 if item.form and item.slides else 6
    for index, surface in enumerate(item.mesh.surfaces):
        _add_surface(spec, body, surface, f"{body.name} surface {index}")


def _add_surface(spec: mujoco.MjSpec, body: mujoco.MjsBody, surface: Surface, name: str) -> None:
    mesh = spec.add_mesh(
        name=name,
        uservert=surface.vertices.ravel(),
        userface=surface.faces.ravel(),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )
    geom = body.add_geom(type=_GEOM.mjGEOM_MESH, meshname=name, contype=0, conaffinity=0, mass=0)
    if isinstance(surface.paint, tuple) or surface.uv is None:
        geom.rgba = (*surface.paint, 1)
        return
    height, width, _ = surface.paint.shape
    texture = spec.add_texture(name=name, type=mujoco.mjtTexture.mjTEXTURE_2D)
    texture.width, texture.height, texture.data = width, height, surface.paint.tobytes()
    spec.add_material(name=name).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
    mesh.usertexcoord, geom.material = surface.uv.ravel(), name
