"""A bowl: convex pieces to collide with, and one smooth mesh to look at."""

import mujoco
import numpy as np
from ta_core.scene import BOWL_FLOOR, BOWL_WALL, SceneObject

HIDDEN = 3
"""The geom group that no camera draws."""

_THICKNESS = 0.003
_STAVES = 20
_SEGMENTS = 48


def add_bowl(spec: mujoco.MjSpec, body: mujoco.MjsBody, bowl: SceneObject) -> mujoco.MjsGeom:
    """Give `body`, which sits at the bowl's centre, its shape. Returns the geom that is drawn."""
    radius, top = bowl.width / 2, bowl.extents[2] / 2
    # The cross-section as (radius, height), from the middle of the floor out, over and down.
    foot, lip = (radius - BOWL_WALL, BOWL_FLOOR - top), (radius - _THICKNESS, top)
    outline = [(0.0, foot[1]), foot, lip, (radius, top), (foot[0] + _THICKNESS, -top)]

    # The floor reaches down into the table, so that nothing can be pressed through it.
    floor = body.add_geom(type=mujoco.mjtGeom.mjGEOM_CYLINDER, group=HIDDEN)
    floor.size, floor.pos = (foot[0] + _THICKNESS / 2, top, 0), (0, 0, foot[1] - top)
    _add_staves(body, np.array(foot), np.array(lip))

    vertices, faces = _revolve(np.array(outline))
    spec.add_mesh(
        name=body.name,
        uservert=vertices.ravel(),
        userface=faces.ravel(),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )
    return body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_MESH, meshname=body.name, contype=0, conaffinity=0
    )


def _add_staves(body: mujoco.MjsBody, foot: np.ndarray, lip: np.ndarray) -> None:
    radius, height = (foot + lip) / 2 + (_THICKNESS / 2, 0)
    lean = np.arctan2(*(lip - foot))
    size = (_THICKNESS / 2, lip[0] * np.tan(np.pi / _STAVES), np.linalg.norm(lip - foot) / 2)
    for angle in np.linspace(0, 2 * np.pi, _STAVES, endpoint=False):
        stave = body.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=size, group=HIDDEN)
        stave.pos = (radius * np.cos(angle), radius * np.sin(angle), height)
        mujoco.mju_euler2Quat(stave.quat, np.array([0, lean, angle]), "XYZ")


def _revolve(outline: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each band has its own vertices, so that shading is smooth around it and sharp across."""
    angles = np.linspace(0, 2 * np.pi, _SEGMENTS, endpoint=False)
    rings = np.repeat(np.maximum(outline, (1e-4, -np.inf)), 2, axis=0)[1:-1]
    vertices = np.array([(r * np.cos(a), r * np.sin(a), z) for r, z in rings for a in angles])
    here = np.arange(_SEGMENTS)
    ahead = np.roll(here, -1)
    band = np.concatenate(
        [
            np.stack([here, here + _SEGMENTS, ahead + _SEGMENTS], axis=1),
            np.stack([here, ahead + _SEGMENTS, ahead], axis=1),
        ]
    )
    return vertices, np.concatenate([band + 2 * _SEGMENTS * k for k in range(len(outline) - 1)])
