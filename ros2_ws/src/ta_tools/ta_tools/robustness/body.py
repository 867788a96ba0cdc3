"""Where the robot's body is, by MuJoCo's own collision test and none of the low level's."""

import mujoco
import numpy as np
from ta_core.profile import Profile
from ta_core.scene import SceneObject
from ta_core.signals import Array
from ta_core.urdf import robot_spec

_GRAZE = 0.001
"""Metres by which shapes may overlap: they are hulls, and a little larger than the robot."""
_FAR_OFF = (0.0, 0.0, -10.0)


class Body:
    def __init__(self, profile: Profile) -> None:
        spec = robot_spec(profile)
        for geom in spec.geoms:
            geom.contype, geom.conaffinity = 1, 0
        world, box = spec.worldbody, mujoco.mjtGeom.mjGEOM_BOX
        world.add_geom(
            name="the table", type=mujoco.mjtGeom.mjGEOM_PLANE, size=(5, 5, 1), contype=0
        )
        for k, zone in enumerate(profile.safety.keep_out):
            low, high = np.transpose([zone.x, zone.y, zone.z])
            geom = world.add_geom(name=f"keep-out box {k}", type=box, contype=0)
            geom.pos, geom.size = (low + high) / 2, (high - low) / 2
        # Its size is set later, so its bounds must hold whatever that will be.
        intruder = world.add_body(mocap=True, pos=_FAR_OFF)
        intruder.add_geom(name="the intruder", type=box, size=(0.5, 0.5, 0.5), contype=0)
        self._model = model = spec.compile()
        self._data = mujoco.MjData(model)
        self._arm = [model.joint(name).qposadr[0] for name in profile.arm.joints]
        self._tool = model.body(profile.arm.tool).id
        self.lower, self.upper = np.array([model.joint(n).range for n in profile.arm.joints]).T

    def set_fingers(self, positions: dict[str, float]) -> None:
        for name, position in positions.items():
            self._data.joint(name).qpos = position

    def set_intruder(self, intruder: SceneObject | None) -> None:
        self._data.mocap_pos[0] = intruder.position if intruder else _FAR_OFF
        if intruder:
            self._model.geom("the intruder").size = np.array(intruder.extents) / 2

    def trace(self, path: Array) -> tuple[Array, set[str]]:
        """For joint positions (points, joints): the tool's (points, 3), and what the robot hits."""
        model, data = self._model, self._data
        tool, hit = np.empty((len(path), 3)), set()
        for k, positions in enumerate(path):
            data.qpos[self._arm] = positions
            mujoco.mj_kinematics(model, data)
            tool[k] = data.xpos[self._tool]
            mujoco.mj_collision(model, data)
            if data.ncon:
                pairs = data.contact.geom[data.contact.dist < -_GRAZE]
                moving = model.body_weldid[model.geom_bodyid[pairs]].astype(bool)
                robot = model.geom_contype[pairs].astype(bool)
                solid = pairs[(moving & robot).any(axis=1, keepdims=True) & ~robot]
                hit |= {model.geom(geom).name for geom in solid}
        return tool, hit
