"""Where an arm can hold its hand pointing down, and whether that covers its work area."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from ta_core.documents import DocumentError
from ta_core.kinematics import Kinematics
from ta_core.profile import Profile
from ta_core.signals import Array

from ta_low_level.routes.collision import CollisionModel, upright_pose

_POINTING_DOWN = np.array([[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, -1, 0], [0, 0, 0, 1]])
_HALF_CUBE = 0.02
_ASKEW = np.radians(25)
_YAWS = np.pi / 2 * np.array([1, 0, -1, 2])


def hand_pose(x: float, y: float, z: float, yaw: float) -> Array:
    """The tool frame pointing down, with its closing axis along `yaw`."""
    return np.asarray(upright_pose((x, y, z), yaw) @ _POINTING_DOWN)


def working_posture(profile: Profile, kinematics: Kinematics) -> Array:
    """Where the search for a posture starts: at home, if the hand points down at the work there."""
    home, area = np.array(profile.arm.home), profile.workspace
    pose = kinematics.forward(home)
    swing = np.angle(complex(*pose[:2, 3]) * complex(*area.centre).conjugate())
    if pose[2, 2] < -np.cos(_ASKEW) and abs(swing) < 2 * _ASKEW:
        return home
    x, y = area.centre
    postures = _postures(kinematics, home, (x, y, 2 * _HALF_CUBE * area.scale))
    last = (kinematics.lower[-1] + kinematics.upper[-1]) / 2
    return min(postures, key=lambda posture: abs(posture[-1] - last), default=home)


def check_reach(profile: Profile, kinematics: Kinematics, collisions: CollisionModel) -> None:
    """Raises DocumentError, naming the field, unless the arm can rest at home and do its work."""
    home, area, opening = np.array([profile.arm.home]), profile.workspace, profile.hand.max_opening
    if clash := collisions.clash(home, opening):
        raise DocumentError(f"arm.home: takes {clash}")
    for index, box in enumerate(profile.safety.keep_out):
        if collisions.sweep(home, opening, [box.obstacle], None).arm[0] <= 0:
            raise DocumentError(f"safety.keep_out[{index}]: the arm is inside it at arm.home")
    seed, inset = working_posture(profile, kinematics), _HALF_CUBE * area.scale
    for signs in product((-1, 1), repeat=2):
        x, y = area.centre + signs * (area.half_size - inset)
        if not reaches(kinematics, seed, (x, y, inset)):
            x, y = area.centre + signs * area.half_size
            raise DocumentError(
                f"workspace: the hand cannot point down at its corner ({x:g}, {y:g}). "
                "Make it smaller, or check table.height, arm.home and the tool frame"
            )


def reaches(kinematics: Kinematics, seed: Array, point: tuple[float, float, float]) -> bool:
    """Whether the hand can point down at `point`, turned one way or another."""
    return any(True for _ in _postures(kinematics, seed, point))


def _postures(
    kinematics: Kinematics, seed: Array, point: tuple[float, float, float]
) -> Iterator[Array]:
    for yaw in _YAWS:
        if (posture := kinematics.inverse(hand_pose(*point, yaw), seed)) is not None:
            yield posture
