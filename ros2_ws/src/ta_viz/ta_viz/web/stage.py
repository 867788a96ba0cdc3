"""The 3D view: the robot, and the same markers that RViz shows."""

from collections.abc import Mapping

import mujoco
import numpy as np
import trimesh
import viser
from scipy.spatial.transform import Rotation
from ta_core.kinematics import Kinematics
from ta_core.profile import Profile
from ta_core.urdf import robot_spec
from ta_ros.conversions import vector_from_msg
from visualization_msgs.msg import Marker, MarkerArray

_ROBOT_COLOR = (225, 225, 228)
_GEOM = mujoco.mjtGeom


class Stage:
    def __init__(self, server: viser.ViserServer, profile: Profile) -> None:
        self._scene, self._kinematics = server.scene, Kinematics(profile)
        self._shown: dict[str, tuple[Marker, viser.SceneNodeHandle]] = {}
        self._joints: Mapping[str, float] = {}
        self._links: dict[str, viser.FrameHandle] = {}
        model = robot_spec(profile).compile()
        for geom in map(model.geom, range(model.ngeom)):
            link = model.body(geom.bodyid[0]).name
            if link not in self._links:
                self._links[link] = self._scene.add_frame(f"/robot/{link}", show_axes=False)
            mesh, name = _mesh(model, geom.id), f"/robot/{link}/{geom.id}"
            self._scene.add_mesh_simple(
                name,
                mesh.vertices,
                mesh.faces,
                color=_ROBOT_COLOR,
                wxyz=geom.quat,
                position=geom.pos,
            )
        self.show_joints(dict(zip(profile.arm.joints, profile.arm.home, strict=True)))

    def show_joints(self, positions: Mapping[str, float]) -> None:
        if all(abs(p - self._joints.get(name, np.inf)) < 1e-4 for name, p in positions.items()):
            return
        self._joints = positions
        for link, pose in self._kinematics.link_poses(positions).items():
            if frame := self._links.get(link):
                frame.position = pose[:3, 3]
                frame.wxyz = Rotation.from_matrix(pose[:3, :3]).as_quat(scalar_first=True)

    def show_markers(self, array: MarkerArray) -> None:
        """The subgoals are left out, since the panel lists them."""
        wanted = {f"/{m.ns}/{m.id}": m for m in array.markers if m.ns not in ("", "subgoals")}
        for name in self._shown.keys() - wanted.keys():
            self._shown.pop(name)[1].remove()
        for name, marker in wanted.items():
            if name not in self._shown or self._shown[name][0] != marker:
                self._shown[name] = marker, self._add(name, marker)

    def _add(self, name: str, marker: Marker) -> viser.SceneNodeHandle:
        scene, turn, tint = self._scene, marker.pose.orientation, marker.color
        position, scale = vector_from_msg(marker.pose.position), vector_from_msg(marker.scale)
        color = round(255 * tint.r), round(255 * tint.g), round(255 * tint.b)
        wxyz = turn.w, turn.x, turn.y, turn.z
        if marker.type == Marker.TEXT_VIEW_FACING:
            return scene.add_label(name, marker.text, position=position, anchor="center-center")
        if marker.type == Marker.SPHERE_LIST:
            points = np.array([vector_from_msg(point) for point in marker.points])
            return scene.add_point_cloud(
                name, points, color, point_size=scale[0], wxyz=wxyz, position=position
            )
        look = {"color": color, "opacity": tint.a if tint.a < 1 else None, "scale": scale}
        add, unit = {
            Marker.CUBE: (scene.add_box, {}),
            Marker.CYLINDER: (scene.add_cylinder, {"radius": 0.5}),
            Marker.SPHERE: (scene.add_icosphere, {"radius": 0.5}),
        }[marker.type]
        return add(name, wxyz=wxyz, position=position, **look, **unit)  # type: ignore[operator]


def _mesh(model: mujoco.MjModel, geom: int) -> trimesh.Trimesh:
    """One piece of collision geometry, in its own frame."""
    size = model.geom_size[geom]
    match model.geom_type[geom]:
        case _GEOM.mjGEOM_MESH:
            mesh = model.mesh(model.geom_dataid[geom])
            vertices = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
            return trimesh.Trimesh(vertices, model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]])
        case _GEOM.mjGEOM_BOX:
            return trimesh.creation.box(2 * size)
        case _GEOM.mjGEOM_SPHERE:
            return trimesh.creation.icosphere(2, size[0])
        case _GEOM.mjGEOM_CAPSULE:
            return trimesh.creation.capsule(2 * size[1], size[0])
    return trimesh.creation.cylinder(size[0], 2 * size[1])
