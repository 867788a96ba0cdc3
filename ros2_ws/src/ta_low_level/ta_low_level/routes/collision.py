"""Distances from the robot's collision meshes, and from what it carries, to the objects."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation
from ta_core.fingers import Fingers
from ta_core.form import turned
from ta_core.profile import Profile
from ta_core.scene import BOWL_WALL, SceneObject
from ta_core.signals import Array
from ta_core.urdf import robot_spec

REACH = 0.01
"""Gaps are measured up to this many metres."""

_KIND = mujoco.mjtGeom
_KINDS = (_KIND.mjGEOM_BOX, _KIND.mjGEOM_CYLINDER, _KIND.mjGEOM_SPHERE)
_OVER_TABLE = 0.001
_SPECK = np.full(3, 0.0005)
"""The half size of a point on a thing's surface."""
_BOWL_STAVES = 24
_BOWL_THICKNESS = 0.003


@dataclass(frozen=True)
class Grip:
    """An object in the hand."""

    item: SceneObject
    """As it stood before it was lifted."""
    width: float
    """Between the fingers."""
    offset: Array
    """(4, 4): the object's pose in the tool frame, taken to lie midway between the pads."""


@dataclass(frozen=True)
class Sweep:
    """For each point of a path, the least gap to any object. Negative means overlap."""

    arm: Array
    carried: Array
    lifted: Array
    """From what is carried down to the table."""
    tool: Array
    """(points, 3): where the tool frame is."""


@dataclass(frozen=True)
class _Solid:
    kind: mujoco.mjtGeom
    pose: Array
    half_size: Array


def upright_pose(position: Iterable[float], yaw: float) -> Array:
    pose = np.eye(4)
    pose[:2, :2] = [[np.cos(yaw), -np.sin(yaw)], [np.sin(yaw), np.cos(yaw)]]
    pose[:3, 3] = list(position)
    return pose


class CollisionModel:
    """Spare geoms stand in for each object in turn, so a new scene needs no new model."""

    def __init__(self, profile: Profile) -> None:
        spec = robot_spec(profile)
        for role in ("obstacle", "carried"):
            for kind in _KINDS:
                spare = spec.worldbody.add_geom(name=f"{role} {kind}", type=kind, size=[1, 1, 1])
                spare.contype = spare.conaffinity = 0
        table = spec.worldbody.add_geom(name="table", type=_KIND.mjGEOM_PLANE, size=[1, 1, 1])
        table.pos[2] = _OVER_TABLE
        self._model = model = spec.compile()
        self._data = mujoco.MjData(model)
        self._links = np.flatnonzero(model.body_weldid[model.geom_bodyid]).tolist()
        self._tool = model.body(profile.arm.tool).id
        self._arm = [model.joint(name).qposadr[0] for name in profile.arm.joints]
        self._gripper = Fingers(profile)
        self._fingers = [model.joint(name).qposadr[0] for name in self._gripper.positions(0.0)]
        # Simple shapes may overlap around a compact wrist, where the real links do not.
        at_home = self._contacts(np.array(profile.arm.home))
        self._harmless = {pair for pair in at_home if self._joints_between(*pair) <= 2}

    def clash(self, path: Array, opening: float) -> str:
        """Where `path` takes the arm into itself or the table, as "A into B"; empty if nowhere.

        An arm that starts in contact may stay so, and so can be driven out.
        """
        self._open(opening)
        allowed = self._harmless | (self._contacts(path[0]) if len(path) > 1 else set())
        for positions in path:
            for pair in self._contacts(positions) - allowed:
                one, other = (self._model.body(body).name if body else "the table" for body in pair)
                return f"{other} into {one}"
        return ""

    def sweep(
        self, path: Array, opening: float, obstacles: Iterable[SceneObject], grip: Grip | None
    ) -> Sweep:
        """Follow `path` (points, joints) with the fingers `opening` apart."""
        centres, rotations, tools = self._trace(path, opening)
        things = list(obstacles)
        arm = self._gaps(self._links, centres, rotations, things)
        carried = lifted = np.full(len(path), REACH)
        if grip:
            held = self._gripper.middle(grip.width) @ grip.offset
            (solid,), poses = _solids(grip.item), (tools @ held)[:, None]
            geoms = [self._stand_in("carried", solid)]
            carried = self._gaps(geoms, poses[..., :3, 3], poses[..., :3, :3], things)
            lifted = poses[:, 0, 2, 3] - solid.half_size[2]
        return Sweep(arm, carried, lifted, tools[:, :3, 3])

    def _open(self, opening: float) -> None:
        self._data.qpos[self._fingers] = list(self._gripper.positions(opening).values())

    def _contacts(self, positions: Array) -> set[tuple[int, int]]:
        """Pairs of bodies that overlap. Body 0 is the table."""
        model, data = self._model, self._data
        data.qpos[self._arm] = positions
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        pairs = model.geom_bodyid[data.contact.geom].tolist() if data.ncon else []
        return {(min(pair), max(pair)) for pair in pairs}

    def _joints_between(self, inner: int, outer: int) -> float:
        joints = 0
        while outer > inner:
            joints, outer = (
                joints + self._model.body_jntnum[outer],
                self._model.body_parentid[outer],
            )
        return joints if outer == inner != 0 else np.inf

    def _trace(self, path: Array, opening: float) -> tuple[Array, Array, Array]:
        data, count = self._data, len(self._links)
        self._open(opening)
        centres, rotations = np.empty((len(path), count, 3)), np.empty((len(path), count, 9))
        tools = np.tile(np.eye(4), (len(path), 1, 1))
        for i, positions in enumerate(path):
            data.qpos[self._arm] = positions
            mujoco.mj_kinematics(self._model, data)
            centres[i], rotations[i] = data.geom_xpos[self._links], data.geom_xmat[self._links]
            tools[i, :3, :3] = data.xmat[self._tool].reshape(3, 3)
            tools[i, :3, 3] = data.xpos[self._tool]
        return centres, rotations.reshape(len(path), count, 3, 3), tools

    def _gaps(
        self, geoms: list[int], centres: Array, rotations: Array, things: list[SceneObject]
    ) -> Array:
        """`centres` (points, geoms, 3) and `rotations` (points, geoms, 3, 3) give (points,)."""
        model, data = self._model, self._data
        gaps = np.full(len(centres), REACH)
        middle, half_size = np.hsplit(model.geom_aabb[geoms], 2)
        origin = np.einsum("pgi,pgij->pgj", centres, rotations) + middle
        for item, solid in ((o, s) for o in things for s in _solids(o)):
            # Only a geom whose box meets the solid's bounding sphere needs an exact distance.
            local = solid.pose[:3, 3] @ rotations - origin
            apart = np.linalg.norm(np.maximum(np.abs(local) - half_size, 0), axis=-1)
            near = np.argwhere(apart < np.linalg.norm(solid.half_size) + REACH)
            if form := item.form:
                cloud = np.column_stack([turned(form.points[:, :2], item.yaw), form.points[:, 2]])
                cloud, solid = (
                    cloud + item.position,
                    _Solid(_KIND.mjGEOM_SPHERE, solid.pose, _SPECK),
                )
            obstacle = self._stand_in("obstacle", solid)
            for point, index in near:
                geom = geoms[index]
                data.geom_xpos[geom] = centres[point, index]
                data.geom_xmat[geom] = rotations[point, index].ravel()
                if form:
                    gap = self._gap_to_cloud(geom, obstacle, cloud)
                else:
                    gap = mujoco.mj_geomDistance(model, data, geom, obstacle, REACH, None)
                gaps[point] = min(gaps[point], gap)
        return gaps

    def _gap_to_cloud(self, geom: int, speck: int, cloud: Array) -> float:
        """No point of (n, 3) is nearer to the geom than to its box, so few need measuring."""
        model, data, gap = self._model, self._data, REACH
        local = (cloud - data.geom_xpos[geom]) @ data.geom_xmat[geom].reshape(3, 3)
        bounds = (np.abs(local - model.geom_aabb[geom, :3]) - model.geom_aabb[geom, 3:]).max(axis=1)
        near = np.flatnonzero(bounds < REACH)
        for index in near[np.argsort(bounds[near])]:
            if bounds[index] >= gap:
                break
            data.geom_xpos[speck] = cloud[index]
            gap = min(gap, mujoco.mj_geomDistance(model, data, geom, speck, REACH, None))
        return gap

    def _stand_in(self, role: str, solid: _Solid) -> int:
        geom = int(self._model.geom(f"{role} {solid.kind}").id)
        x, y, z = solid.half_size
        self._model.geom_size[geom] = (
            (x, z, 0) if solid.kind == _KIND.mjGEOM_CYLINDER else (x, y, z)
        )
        self._model.geom_aabb[geom] = (0, 0, 0, x, y, z)
        self._data.geom_xpos[geom] = solid.pose[:3, 3]
        self._data.geom_xmat[geom] = solid.pose[:3, :3].ravel()
        return geom


def _solids(item: SceneObject) -> Iterator[_Solid]:
    pose, half_size = upright_pose(item.position, item.yaw), np.array(item.extents) / 2
    if item.label == "bowl":
        # The wall leans outward, from the edge of the flat floor to the rim.
        flare, height = BOWL_WALL - _BOWL_THICKNESS, item.extents[2]
        radius = (item.width - flare - _BOWL_THICKNESS) / 2
        stave = np.array([_BOWL_THICKNESS, item.width * np.pi / _BOWL_STAVES, height]) / 2
        wall = upright_pose((radius, 0, 0), 0)
        wall[:3, :3] = Rotation.from_euler("y", np.arctan2(flare, height)).as_matrix()
        for angle in np.arange(_BOWL_STAVES) * 2 * np.pi / _BOWL_STAVES:
            yield _Solid(_KIND.mjGEOM_BOX, upright_pose(item.position, angle) @ wall, stave)
    elif item.is_round:
        kind = _KIND.mjGEOM_SPHERE if item.label == "sphere" else _KIND.mjGEOM_CYLINDER
        yield _Solid(kind, pose, half_size)
    else:
        yield _Solid(_KIND.mjGEOM_BOX, pose, half_size)
