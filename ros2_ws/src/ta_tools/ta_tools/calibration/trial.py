"""Calibrates the simulated camera, and compares the result with the truth."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.spatial.transform import Rotation
from ta_core.calibration import Calibration, with_calibration, with_camera
from ta_core.mount import CameraMount
from ta_core.poses import pose_matrix, to_rpy, transform
from ta_core.profile import Profile
from ta_core.signals import Frame, JointState
from ta_ros.frames import Decoder
from ta_sim.camera_driver import shot_to_msgs
from ta_sim.owner import Owner
from ta_sim.scenes import SceneSpec
from ta_sim.simulator import Simulator

from ta_tools.calibration.fitting import area_corners
from ta_tools.calibration.survey import MOST, TOLERANCE, Survey

_DISTORTION = (-0.12, 0.08, 0.001, -0.001, 0.0)
_MISPLACED = (0.01, 1.5)
"""Metres and degrees on each axis by which the camera is not where the profile says."""
_DEPTH_ERROR = 0.01
_JOINT_ERROR = 3e-4
"""Radians by which each joint is misread, anew in each pose. All three are standard deviations."""
_FRAMES, _PERIOD = 3, 0.3


def calibration_mm(
    profile: Profile,
    seed: int,
    focal_error: float = 0.0,
    joint_error: float = _JOINT_ERROR,
    tolerance: float = TOLERANCE,
) -> float:
    """The largest error of a point on the table, over the work area. Raises BadFit.

    `focal_error` is the share by which the camera_info overstates the focal length.
    """
    rng = np.random.default_rng(seed)
    truth, survey = misplaced(profile, rng), Survey(profile, tolerance)
    zoom = np.diag([1 + focal_error, 1 + focal_error, 1])
    with closing(Simulator(truth, SceneSpec(objects=()), seed)) as sim:
        for frame, joints in guided_tour(sim, profile, rng, joint_error):
            told = replace(frame, intrinsics=frame.intrinsics @ zoom)
            if survey.add(told, joints) and survey.done:
                break
    return 1000 * error_at_table(survey.result(), profile, truth, focal_error)


def misplaced(profile: Profile, rng: np.random.Generator) -> Profile:
    """The camera as it might really be: askew, distorting, and with depth off by a factor."""
    camera = profile.camera
    turn = Rotation.from_rotvec(rng.normal(0, _MISPLACED[1], 3), degrees=True)
    pose = camera.pose @ pose_matrix(rng.normal(0, _MISPLACED[0], 3), turn)
    return with_camera(
        profile,
        position=tuple(pose[:3, 3].tolist()),
        rpy=tuple(to_rpy(pose).tolist()),
        depth_scale=camera.depth_scale * rng.normal(1, _DEPTH_ERROR),
    )


def guided_tour(
    sim: Simulator, profile: Profile, rng: np.random.Generator, joint_error: float = _JOINT_ERROR
) -> Iterator[tuple[Frame, JointState]]:
    """What reaches a calibration with `profile`, while an owner puts the arm in pose after pose."""
    owner, decoder, stamp = Owner(sim.profile, rng), Decoder(profile.camera), 0.0
    sim.sensor.card = owner.card
    for pose in islice(owner.poses(), 3 * MOST):
        for name, position in pose.items():
            sim.data.joint(name).qpos = position
        read = {name: rng.normal(position, joint_error) for name, position in pose.items()}
        for _ in range(_FRAMES):
            stamp += _PERIOD
            shot = sim.sensor.shot(sim.data, _DISTORTION)
            yield (
                decoder.frame(*shot_to_msgs(shot, sim.profile.camera, stamp)),
                JointState(stamp, read),
            )


def error_at_table(
    calibration: Calibration, profile: Profile, truth: Profile, focal_error: float = 0.0
) -> float:
    """Metres, at the worst corner: an error that is affine in the point is largest at one."""
    believed = with_calibration(profile, calibration)
    corners = area_corners(profile)
    seen = transform(np.linalg.inv(CameraMount(truth).at_home), corners)
    seen[:, :2] /= 1 + focal_error
    measured = seen * believed.camera.depth_scale / truth.camera.depth_scale
    found = transform(CameraMount(believed).at_home, measured)
    return float(np.linalg.norm(found - corners, axis=1).max())
