"""How a real robot differs from its profile, even when nothing is wrong with it."""

from xml.etree import ElementTree

import numpy as np
from ta_core.calibration import with_camera
from ta_core.profile import Profile, with_driver_urdf
from ta_core.urdf import robot_description

ARM_SKEW, CAMERA_SKEW = 0.010, -0.005
"""Seconds by which the drivers' clocks are ahead."""
DROPPED_IMAGES = 0.03
"""The share of colour images that is lost, and that of depth images."""

_JOINT_SHIFT, _JOINT_TURN = 0.0003, 0.0005
"""Metres and radians: the most that the factory finds a joint off, along each axis."""
_CAMERA_SHIFT, _CAMERA_TURN = 0.001, 0.04
"""Metres and degrees by which the camera is off its calibrated pose."""


def as_built(profile: Profile) -> Profile:
    """The robot as it really is, which is the same at every start.

    Its `driver_urdf` tells the stack where the joints are. Nothing tells it of the camera's error.
    """
    rng = np.random.default_rng(0)
    robot = ElementTree.fromstring(robot_description(profile))
    for joint in robot.findall("joint"):
        if joint.get("name") in profile.arm.joints and (origin := joint.find("origin")) is not None:
            for key, most in (("xyz", _JOINT_SHIFT), ("rpy", _JOINT_TURN)):
                nominal = np.array(origin.get(key, "0 0 0").split(), float)
                origin.set(key, " ".join(map(str, nominal + rng.uniform(-most, most, 3))))
    shift, turn = (v / np.linalg.norm(v) for v in rng.standard_normal((2, 3)))
    return with_camera(
        with_driver_urdf(profile, ElementTree.tostring(robot, encoding="unicode")),
        position=tuple((profile.camera.position + _CAMERA_SHIFT * shift).tolist()),
        rpy=tuple((profile.camera.rpy + _CAMERA_TURN * turn).tolist()),
    )
