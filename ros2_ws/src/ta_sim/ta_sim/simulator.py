"""A MuJoCo world that looks, from outside, like a ros2_control arm and an RGB-D camera."""

from collections.abc import Sequence

import mujoco
import numpy as np
from ta_core.fingers import Fingers
from ta_core.profile import Profile
from ta_core.scene import Scene
from ta_core.signals import Array, Frame, JointState, Trajectory

from ta_sim.bodies import body_name, locate
from ta_sim.conditions import PLAIN, Conditions
from ta_sim.room import dress_room
from ta_sim.scenes import SceneSpec
from ta_sim.sensor import Sensor
from ta_sim.servos import arm_set_points, jaw_set_point
from ta_sim.shove import Shove
from ta_sim.trajectory_controller import TrajectoryController
from ta_sim.world import TIMESTEP, build_world, pads

TABLE, ROBOT = -1, -2
"""What an object may touch besides another."""

_SETTLING_STEPS = 200
_RANDOM_SHOVE = 0.07
_LONGEST_SHOVE = 1.0
_GREASE, _GREASED_FOR = 1e-4, 0.5
"""The friction of slippery fingers, and for how many seconds they stay so."""


class Simulator:
    """One thread owns it. `model` and `data` are MuJoCo's own, and are new after each reset."""

    def __init__(
        self, profile: Profile, scene_spec: SceneSpec, seed: int = 0, conditions: Conditions = PLAIN
    ) -> None:
        self.profile, self.conditions = profile, conditions
        self._joints = (*profile.arm.joints, *profile.gripper.joints)
        self._fingers = Fingers(profile)
        self._steps, self._owed = 0, 0.0
        self._sensor: Sensor | None = None
        self.reset(scene_spec, seed)

    @property
    def time(self) -> float:
        """Simulated seconds. It goes on rising across resets."""
        return self._steps * TIMESTEP

    def reset(self, scene_spec: SceneSpec, seed: int = 0) -> None:
        """Start afresh, with the arm at home, the hand open and the objects at rest."""
        self.close()
        arm, gripper = self.profile.arm, self.profile.gripper
        self.scene_spec, self._start = scene_spec, scene_spec.as_scene()
        self._noise, self._chance = np.random.default_rng(seed).spawn(2)
        self._shoves: dict[int, Shove] = {}
        self.model = self._world().compile()
        self.data = mujoco.MjData(self.model)
        self._friction, self._greased_until = self.model.geom_friction.copy(), np.inf
        self._addresses = [int(self.model.joint(joint).qposadr[0]) for joint in self._joints]
        opened = self._fingers.command(self.profile.hand.max_opening)
        for joint, position in self._fingers.positions(self.profile.hand.max_opening).items():
            self.data.joint(joint).qpos = position
        self._arm = TrajectoryController(arm.joints, np.array(arm.home))
        self._gripper = TrajectoryController(gripper.joints, opened)
        self.data.qpos[self._addresses] = self.data.ctrl[:] = (*arm.home, *opened)
        mujoco.mj_step(self.model, self.data, _SETTLING_STEPS)
        self.data.time = self.time

    def command(self, trajectory: Trajectory) -> str:
        """Hand `trajectory` to the controller of its joints. Returns why it was dropped, or ""."""
        for_gripper = set(trajectory.joints) & set(self._gripper.joints)
        return (self._gripper if for_gripper else self._arm).command(self.time, trajectory)

    def advance(self, seconds: float) -> None:
        """Run the physics. What is left over of a time step is carried to the next call."""
        steps = max(round((self._owed + seconds) / TIMESTEP), 0)
        self._owed += seconds - steps * TIMESTEP
        times = self.time + TIMESTEP * np.arange(steps)
        self.drive(arm_set_points(*self._arm.sample(times)), self._gripper.sample(times)[0])

    def drive(self, arm: Array, fingers: Array) -> None:
        """One time step for each row of the arm's set points and the fingers' desired positions."""
        model, data = self.model, self.data
        ctrl, qpos, count = data.ctrl, data.qpos, len(self._arm.joints)
        for set_points, desired in zip(arm, fingers.tolist(), strict=True):
            ctrl[:count] = set_points
            for k, position in enumerate(desired, count):
                measured = qpos[self._addresses[k]]
                ctrl[k] = jaw_set_point(self._fingers, position, ctrl[k], measured, TIMESTEP)
            if self._shoves:
                self._shoves = {k: s for k, s in self._shoves.items() if s.apply(model, data)}
            mujoco.mj_step(model, data)
        self._steps += len(arm)
        if self.time >= self._greased_until:
            model.geom_friction, self._greased_until = self._friction, np.inf

    def joint_state(self) -> JointState:
        positions = self.data.qpos[self._addresses].tolist()
        return JointState(self.time, dict(zip(self._joints, positions, strict=True)))

    @property
    def sensor(self) -> Sensor:
        """Raises GraphicsError if this machine cannot render."""
        if self._sensor is None:
            self._sensor = Sensor(self.profile, self.model, self._noise, self.conditions)
        return self._sensor

    def frame(self) -> Frame:
        """What the RGB-D camera sees now."""
        return self.sensor.frame(self.data, self.time)

    def truth(self) -> Scene:
        """Where everything really is, for scoring. Ids index the scene's objects."""
        mujoco.mj_kinematics(self.model, self.data)
        return Scene(tuple(locate(self.data, item) for item in self._start), self.time)

    def disturb(self, name: str = "", offset: Sequence[float] | None = None) -> str:
        """Shove an object sideways by about `offset` (x, y), as time advances. Returns its name.

        Left out, the object is picked at random, and slides toward the middle of the work area.
        Raises ValueError for a bowl, an unknown name or a wild offset.
        """
        movable = {self.scene_spec.objects[o.id].name: o for o in self.truth() if o.movable}
        if not movable:
            raise ValueError("there is nothing on the table that can move")
        name = name or list(movable)[self._chance.integers(len(movable))]
        if name not in movable:
            raise ValueError(f"cannot shove {name!r}: choose one of {', '.join(movable)}")
        origin = np.array(movable[name].xy)
        if offset is None:
            x, y = self.profile.workspace.centre - origin
            heading = np.arctan2(y, x) + self._chance.uniform(-1, 1)
            offset = (_RANDOM_SHOVE * np.cos(heading), _RANDOM_SHOVE * np.sin(heading))
        if len(offset) != 2 or not np.linalg.norm(offset) <= _LONGEST_SHOVE:
            raise ValueError(f"a shove is [x, y] in metres, and at most {_LONGEST_SHOVE:g} long")
        body = self.model.body(body_name(movable[name])).id
        self._shoves[body] = Shove(body, self.data.time, origin, np.array(offset))
        return name

    def grease(self) -> None:
        """Make the fingers slippery for a moment, so that what they hold slides out."""
        self.model.geom_friction[pads(self.model)] = _GREASE
        self._greased_until = self.time + _GREASED_FOR

    def contacts(self) -> set[tuple[int, int]]:
        """Which objects touch what, for scoring: (id, other id), (id, TABLE) or (id, ROBOT)."""
        owners = np.where(self.model.body_weldid, ROBOT, TABLE)
        owners[[self.model.body(body_name(item)).id for item in self._start]] = [
            item.id for item in self._start
        ]
        pairs = owners[self.model.geom_bodyid[self.data.contact.geom]].tolist()
        return {(max(pair), min(pair)) for pair in pairs if max(pair) >= 0}

    def close(self) -> None:
        if self._sensor is not None:
            self._sensor.close()
            self._sensor = None

    def _world(self) -> mujoco.MjSpec:
        world = build_world(self.profile, self._start)
        dress_room(world, self.conditions, self.profile.workspace)
        return world
