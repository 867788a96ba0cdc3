"""The motors: what turns a controller's desired state into forces on the joints."""

import mujoco
import numpy as np
from ta_core.fingers import Fingers
from ta_core.profile import Profile
from ta_core.signals import Array

_ARM_BANDWIDTH = 200.0
"""Of each joint's critically damped position loop, in rad/s."""
_FINGER_BANDWIDTH = 100 * 2**0.5
"""The same for the gripper, unless its speed needs more. It decides the drive train's inertia."""
_ROTOR_INERTIA = 0.1
_FINGER_LEAD = 0.002
"""How far a finger's set point may run ahead of it. There it presses with its full force."""


def add_servos(spec: mujoco.MjSpec, profile: Profile) -> None:
    """One gravity-compensated position servo a joint: the arm's, then the gripper's."""
    arm, fingers = profile.arm, Fingers(profile)
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    for joint in arm.joints:
        spec.joint(joint).armature = _ROTOR_INERTIA
    for joint, inertia in zip(arm.joints, _inertias_at_home(spec, profile), strict=True):
        _add_servo(spec, joint, inertia * _ARM_BANDWIDTH**2, 2 * inertia * _ARM_BANDWIDTH)
    linked, effort = fingers.positions(0.0), fingers.joint_effort
    lead = _FINGER_LEAD / fingers.lever
    # At full speed, damping may take up half of the lead.
    bandwidth, stiffness = max(_FINGER_BANDWIDTH, 4 * fingers.joint_speed / lead), effort / lead
    for joint in linked:
        spec.joint(joint).armature = stiffness / bandwidth**2 * len(fingers.joints) / len(linked)
    for joint in fingers.joints:
        spec.joint(joint).actfrcrange = (-effort, effort)
        _add_servo(spec, joint, stiffness, 2 * stiffness / bandwidth)


def arm_set_points(position: Array, velocity: Array, acceleration: Array) -> Array:
    """Set points that lead the desired positions by just what the servos would lag."""
    return position + 2 * velocity / _ARM_BANDWIDTH + acceleration / _ARM_BANDWIDTH**2


def jaw_set_point(
    fingers: Fingers, desired: float, previous: float, measured: float, seconds: float
) -> float:
    """Moves a joint toward `desired` at the gripper's speed, but waits while it is blocked."""
    stride, lead = fingers.joint_speed * seconds, _FINGER_LEAD / fingers.lever
    moved = min(max(desired, previous - stride), previous + stride)
    return min(max(moved, measured - lead), measured + lead)


def _inertias_at_home(spec: mujoco.MjSpec, profile: Profile) -> list[float]:
    model = spec.compile()
    data = mujoco.MjData(model)
    for joint, position in zip(profile.arm.joints, profile.arm.home, strict=True):
        data.joint(joint).qpos = position
    mujoco.mj_forward(model, data)
    inertias, column = [], np.zeros(model.nv)
    for joint in profile.arm.joints:
        dof = model.joint(joint).dofadr[0]
        mujoco.mj_mulM(model, data, column, np.eye(model.nv)[dof])
        inertias.append(float(column[dof]))
    return inertias


def _add_servo(spec: mujoco.MjSpec, joint: str, stiffness: float, damping: float) -> None:
    servo = spec.add_actuator(name=joint, target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    servo.set_to_position(kp=stiffness, kv=damping)
