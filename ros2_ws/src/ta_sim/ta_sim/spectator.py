"""A third-person view of the simulator, for pictures and videos. No node reads it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from xml.etree.ElementTree import Element

import collada
import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation
from ta_core.profile import Profile
from ta_core.urdf import robot_tree

from ta_sim.bowl import HIDDEN
from ta_sim.rendering import Renderer
from ta_sim.room import TABLE_HEIGHT
from ta_sim.simulator import Simulator
from ta_sim.world import build_world

_SKY = (0.80, 0.84, 0.89)
_SCENERY = {"contype": 0, "conaffinity": 0, "density": 0}


class Spectator:
    """Follows `simulator` across resets. Use it on the simulator's thread."""

    def __init__(self, simulator: Simulator, width: int = 960, height: int = 540) -> None:
        self._simulator, self._size = simulator, (width, height)
        self._camera = mujoco.MjvCamera()
        self._camera.lookat = (simulator.profile.workspace.centre[0] - 0.12, 0, 0.31)
        self._camera.distance, self._camera.azimuth, self._camera.elevation = 1.8, 152, -24
        self._stage()

    def render(self) -> NDArray[np.uint8]:
        """RGB, (height, width, 3)."""
        if self._watched is not self._simulator.model:
            self.close()
            self._stage()
        self._data.qpos = self._simulator.data.qpos
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_camlight(self._model, self._data)
        return self._renderer.render(self._data, self._camera)[0]

    def close(self) -> None:
        self._renderer.close()

    def _stage(self) -> None:
        """A second model, since fine meshes and shadows would slow the robot's own camera."""
        profile = self._simulator.profile
        spec = build_world(profile, self._simulator.scene_spec.as_scene())
        _dress_robot(spec, profile)
        _dress_room(spec, profile)
        self._watched, self._model = self._simulator.model, spec.compile()
        self._data = mujoco.MjData(self._model)
        self._renderer = Renderer(self._model, *self._size)


def _dress_room(spec: mujoco.MjSpec, profile: Profile) -> None:
    table, box = spec.geom("table"), mujoco.mjtGeom.mjGEOM_BOX
    table.rgba, spec.geom("floor").rgba = (0.76, 0.64, 0.49, 1), (*_SKY, 1)
    for corner in product((-1, 1), repeat=2):
        leg = spec.worldbody.add_geom(type=box, rgba=(0.25, 0.25, 0.27, 1), **_SCENERY)
        leg.size = (0.025, 0.025, TABLE_HEIGHT / 2 - table.size[2])
        leg.pos = (*(table.pos[:2] + (table.size[:2] - 0.06) * corner), leg.size[2] - TABLE_HEIGHT)
    mat = spec.worldbody.add_geom(type=box, rgba=(0.83, 0.82, 0.79, 1), **_SCENERY)
    mat.size, mat.pos = (*profile.workspace.half_size, 0.0003), (*profile.workspace.centre, 0)
    spec.add_texture(
        type=mujoco.mjtTexture.mjTEXTURE_SKYBOX,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_FLAT,
        rgb1=_SKY,
        rgb2=_SKY,
        width=8,
        height=48,
    )
    spec.geom("floor").size[:2] = 0  # Endless.
    spec.light("ceiling").pos, spec.light("ceiling").dir = (0.8, -0.9, 2), (-0.25, 0.45, -1)
    spec.visual.global_.fovy = 36
    spec.visual.quality.offsamples, spec.visual.quality.shadowsize = 4, 2048
    spec.visual.map.shadowclip = 1.2


def _dress_robot(spec: mujoco.MjSpec, profile: Profile) -> None:
    """Draw a link's COLLADA meshes, which MuJoCo cannot load, in place of its collision shapes."""
    for link in robot_tree(profile).findall("link"):
        body = spec.body(link.attrib["name"])
        parts = [part for visual in link.findall("visual") for part in _visual_parts(visual)]
        if parts:
            for geom in body.geoms:
                geom.group = HIDDEN
        for index, (color, triangles) in enumerate(parts):
            vertices, faces = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
            mesh = spec.add_mesh(name=f"{body.name}/visual{index}")
            mesh.uservert, mesh.userface = vertices.ravel(), faces.ravel()
            mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
            body.add_geom(
                type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh.name, rgba=color, **_SCENERY
            )


def _visual_parts(visual: Element) -> Iterator[tuple[tuple[float, ...], np.ndarray]]:
    """Colours, and their triangles (count, 3, 3) in the link's frame."""

    def vector(tag: str, key: str, default: float) -> np.ndarray:
        element = visual.find(f".//{tag}[@{key}]")
        return np.array([default] * 3 if element is None else element.attrib[key].split(), float)

    mesh = visual.find("geometry/mesh")
    if mesh is not None and (path := Path(mesh.attrib["filename"])).suffix.lower() == ".dae":
        turn = Rotation.from_euler("xyz", vector("origin", "rpy", 0)).as_matrix()
        scale, shift = vector("mesh", "scale", 1), vector("origin", "xyz", 0)
        for color, triangles in _read_collada(path).items():
            yield color, (triangles * scale) @ turn.T + shift


@cache
def _read_collada(path: Path) -> dict[tuple[float, ...], np.ndarray]:
    document, by_color = collada.Collada(str(path)), defaultdict(list)
    for geometry in document.scene.objects("geometry"):
        for part in geometry.primitives():
            if isinstance(part, collada.triangleset.BoundTriangleSet):
                diffuse = part.material and part.material.effect.diffuse
                color = (*diffuse[:3], 1.0) if isinstance(diffuse, tuple) else (0.9, 0.9, 0.9, 1.0)
                by_color[color].append(part.vertex[part.vertex_index])
    metres = document.assetInfo.unitmeter or 1.0
    return {color: np.concatenate(parts) * metres for color, parts in by_color.items()}
