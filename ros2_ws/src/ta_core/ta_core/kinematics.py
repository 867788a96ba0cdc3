"""Forward and inverse kinematics of the robot in a profile. Poses are 4x4, in the work frame."""

from collections.abc import Mapping
from dataclasses import dataclass

import mink
import mujoco
import numpy as np
from scipy.linalg import null_space

from ta_core.fingers import Fingers
from ta_core.profile import Profile
from ta_core.signals import Array
from ta_core.urdf import robot_spec

_LIMIT_MARGIN = 0.03
"""How far, in radians, solutions stay from the joint limits."""
_TOLERANCE = 1e-4
"""The largest pose error of a solution, in metres and radians."""
_MAX_STEP = 0.5
_MAX_ITERATIONS = 40
_FULL_ARM = 6
_LEANING_COSTS = (0.004, 0.004, 0.05)
"""Metres that a radian about each of the tool's axes is worth: so few that position comes first."""
_LEANING_TOLERANCE, _SETTLED = 5e-4, 1e-3
_UPRIGHT = 0.03
"""Radians of tilt that do a grasp no harm. A calibrated arm of five joints always has some."""


@dataclass(frozen=True)
class Boxes:
    """Oriented boxes, one around each piece of the robot's collision geometry."""

    links: tuple[str, ...]
    """The link that each belongs to."""
    centres: Array
    """(boxes, 3)."""
    rotations: Array
    """(boxes, 3, 3); the columns are a box's axes."""
    half_sizes: Array
    """(boxes, 3)."""


class Kinematics:
    """Arrays of joint positions hold the arm's joints, in the order of `profile.arm.joints`."""

    def __init__(self, profile: Profile) -> None:
        self._model = model = robot_spec(profile).compile()
        self._configuration = mink.Configuration(model)
        self._data = self._configuration.data
        self._tool = model.body(profile.arm.tool).id
        self._arm = [model.joint(name).qposadr[0] for name in profile.arm.joints]
        self._address = {model.joint(j).name: model.jnt_qposadr[j] for j in range(model.njnt)}
        self._links = tuple(model.body(body).name for body in model.geom_bodyid)
        self.fingers = Fingers(profile)
        self.can_lean = len(self._arm) < _FULL_ARM
        """Whether it has too few joints to hold the hand upright wherever it reaches."""
        turning = _LEANING_COSTS if self.can_lean else (0.3, 0.3, 0.3)
        self._task = mink.FrameTask(profile.arm.tool, "body", 1.0, turning, lm_damping=0.1)
        joints = [model.joint(name).id for name in profile.arm.joints]
        self.lower: Array = model.jnt_range[joints, 0]
        self.upper: Array = model.jnt_range[joints, 1]
        model.jnt_range[joints] += (_LIMIT_MARGIN, -_LIMIT_MARGIN)
        self._limit = mink.ConfigurationLimit(model)

    def forward(self, positions: Array) -> Array:
        """The pose of the tool frame."""
        self._data.qpos[self._arm] = positions
        mujoco.mj_kinematics(self._model, self._data)
        return self._pose(self._tool)

    def inverse(self, pose: Array, seed: Array, lean: float = _UPRIGHT) -> Array | None:
        """Joint positions near `seed` that put the tool frame at `pose`; None if none is found.

        An arm that `can_lean` tilts the hand as little as it must, and by `lean` radians at most.
        """
        self._task.set_target(mink.SE3.from_matrix(pose))
        qpos = self._model.qpos0.copy()
        qpos[self._arm] = seed
        for _ in range(_MAX_ITERATIONS):
            self._configuration.update(qpos)
            error = np.abs(self._task.compute_error(self._configuration))
            if error.max() < _TOLERANCE:
                return np.asarray(qpos[self._arm])
            step = mink.solve_ik(
                self._configuration, [self._task], 1.0, "daqp", 1e-6, limits=[self._limit]
            )[self._arm]
            if self.can_lean and np.abs(step).max() < _SETTLED:
                allowed = (*[_LEANING_TOLERANCE] * 3, lean, lean, _UPRIGHT)
                return np.asarray(qpos[self._arm]) if (error < allowed).all() else None
            qpos[self._arm] += step / max(1.0, np.abs(step).max() / _MAX_STEP)
        return None

    def self_motion(self, positions: Array) -> Array:
        """(joints, spare joints): unit directions in which the arm moves but the tool does not."""
        self._data.qpos[self._arm] = positions
        self._configuration.update()
        jacobian = self._configuration.get_frame_jacobian(self._tool, "body")
        return np.asarray(null_space(jacobian[:, self._arm]))

    def link_poses(self, positions: Mapping[str, float]) -> dict[str, Array]:
        """The pose of every link, given joint positions by name."""
        self._place(positions)
        return {self._model.body(b).name: self._pose(b) for b in range(1, self._model.nbody)}

    def link_boxes(self, positions: Mapping[str, float]) -> Boxes:
        """Boxes that together enclose the robot, given joint positions by name."""
        self._place(positions)
        rotations = self._data.geom_xmat.reshape(-1, 3, 3).copy()
        offsets, half_sizes = np.hsplit(self._model.geom_aabb, 2)
        centres = self._data.geom_xpos + np.einsum("gij,gj->gi", rotations, offsets)
        return Boxes(self._links, centres, rotations, half_sizes.copy())

    def _place(self, positions: Mapping[str, float]) -> None:
        """Joint states may name joints of other robots, and may leave out a mimicking finger."""
        if np.isfinite(opening := self.fingers.opening(positions)):
            positions = {**positions, **self.fingers.positions(opening)}
        for name, address in self._address.items():
            self._data.qpos[address] = positions.get(name, self._model.qpos0[address])
        mujoco.mj_kinematics(self._model, self._data)

    def _pose(self, body: int) -> Array:
        pose = np.eye(4)
        pose[:3, :3] = self._data.xmat[body].reshape(3, 3)
        pose[:3, 3] = self._data.xpos[body]
        return pose
