"""The world of a robot as it was built, and what people do around it."""

import mujoco
import numpy as np
from ta_core.profile import Profile
from ta_core.scene import Scene, SceneObject
from ta_core.signals import Array

from ta_sim.bodies import body_name
from ta_sim.card import Card
from ta_sim.hardware.flaws import as_built
from ta_sim.scenes import SceneSpec
from ta_sim.simulator import ROBOT, TABLE, Simulator

INTRUDER = "intruder"
"""The label in the truth of a forearm that reaches in."""

_FOREARM = (0.25, 0.07, 0.05)
_HOVER = 0.02
_NOTICE = 0.15
"""It appears no nearer to the robot than this, in metres: no camera could give warning."""
_AWAY = (-3.0, 0.0, 0.0)
"""Behind the robot and beyond the table. An object that is put there drops to the floor."""


class Cell(Simulator):
    """Its methods raise ValueError, saying why, for what cannot be done at present."""

    def __init__(self, profile: Profile, scene_spec: SceneSpec, seed: int = 0) -> None:
        super().__init__(as_built(profile), scene_spec, seed)

    def reset(self, scene_spec: SceneSpec, seed: int = 0) -> None:
        super().reset(scene_spec, seed)
        self._dofs = [int(self.model.joint(joint).dofadr[0]) for joint in self.joints]
        self._intruder: SceneObject | None = None
        self.card: Card | None = None
        """The calibration marker, while somebody shows it."""

    @property
    def joints(self) -> tuple[str, ...]:
        return (*self.profile.arm.joints, *self.profile.gripper.joints)

    def state(self) -> Array:
        """(2, joints): the positions and the velocities."""
        return np.array([self.data.qpos[self._addresses], self.data.qvel[self._dofs]])

    def truth(self) -> Scene:
        scene = super().truth()
        return scene.with_objects(self._intruder) if self._intruder else scene

    def slip(self) -> None:
        contacts = self.contacts()
        if not any(other == ROBOT and (i, TABLE) not in contacts for i, other in contacts):
            raise ValueError("the hand carries nothing")
        self.grease()

    def take_away(self, name: str) -> None:
        item = self._named(name)
        if not item.movable:
            raise ValueError(f"{name!r} is fixed to the table")
        joint = self.model.body(body_name(item)).jntadr[0]
        self.data.joint(joint).qpos[:3] = np.add(_AWAY, (0, 0.3 * item.id, 0))
        self.data.joint(joint).qvel = 0

    def intrude(self, name: str) -> None:
        """A forearm reaches across the table, and stays with its hand above the object."""
        scene, item = super().truth(), self._named(name)
        bottom = max(o.top for o in scene if o.bottom < item.top + _HOVER) + _HOVER
        centre = (
            item.xy[0] + (_FOREARM[0] - _FOREARM[1]) / 2,
            item.xy[1],
            bottom + _FOREARM[2] / 2,
        )
        before = self._intruder
        self._show(SceneObject(len(scene.objects), INTRUDER, "", centre, _FOREARM))
        model, arm = self.model, self.model.geom(INTRUDER).id
        hand = model.body_rootid[model.joint(self.joints[0]).bodyid]
        for geom in np.flatnonzero(model.body_rootid[model.geom_bodyid] == hand):
            if mujoco.mj_geomDistance(model, self.data, arm, geom, _NOTICE, None) < _NOTICE:
                self._show(before)
                raise ValueError(f"the robot is within {_NOTICE:g} m of there")

    def withdraw(self) -> None:
        if self._intruder:
            self._show(None)

    def _show(self, intruder: SceneObject | None) -> None:
        self._intruder = intruder
        self.data.mocap_pos[self.model.body(INTRUDER).mocapid] = (
            intruder.position if intruder else _AWAY
        )
        mujoco.mj_kinematics(self.model, self.data)

    def _named(self, name: str) -> SceneObject:
        """With no name, one of those that are on the table."""
        here = {self.scene_spec.objects[o.id].name: o for o in super().truth() if o.top > 0}
        if here and not name:
            name = list(here)[self._chance.integers(len(here))]
        if name not in here:
            raise ValueError(
                f"{name!r} is not on the table, which has: {', '.join(here) or 'nothing'}"
            )
        return here[name]

    def _world(self) -> mujoco.MjSpec:
        world = super()._world()
        forearm = world.worldbody.add_body(name=INTRUDER, mocap=True, pos=_AWAY)
        # It is only seen. Whether the robot touches it is for the benchmark's monitor to judge.
        forearm.add_geom(
            name=INTRUDER,
            type=mujoco.mjtGeom.mjGEOM_BOX,
            size=np.array(_FOREARM) / 2,
            rgba=(0.76, 0.57, 0.45, 1),
            contype=0,
            conaffinity=0,
        )
        return world
