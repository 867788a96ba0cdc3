"""The simulated RGB-D camera."""

import mujoco
import numpy as np
from ta_core.profile import Profile
from ta_core.signals import Frame

from ta_sim.noise import add_noise
from ta_sim.rendering import Renderer

SENSOR = "sensor"
"""The name of the camera in the model."""


def add_sensor(spec: mujoco.MjSpec, profile: Profile) -> None:
    pose = profile.camera.pose
    camera = spec.worldbody.add_camera(name=SENSOR, pos=pose[:3, 3], fovy=profile.camera.fov)
    # A MuJoCo camera looks along -z with y up.
    mujoco.mju_mat2Quat(camera.quat, (pose[:3, :3] * (1, -1, -1)).ravel())
    spec.visual.quality.offsamples = 0  # Smoothed edges would invent depths between surfaces.
    spec.visual.quality.shadowsize = 0
    spec.visual.quality.numslices, spec.visual.quality.numstacks = 32, 16


class Sensor:
    """Takes the frames of one model. Raises GraphicsError if this machine cannot render."""

    def __init__(self, profile: Profile, model: mujoco.MjModel, rng: np.random.Generator) -> None:
        self._profile, self._model, self._rng = profile.camera, model, rng
        self._renderer = Renderer(model, profile.camera.width, profile.camera.height)

    def frame(self, data: mujoco.MjData, stamp: float) -> Frame:
        camera = mujoco.MjvCamera()
        camera.type, camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, self._model.cam(SENSOR).id
        mujoco.mj_kinematics(self._model, data)
        color, depth = add_noise(self._rng, *self._renderer.render(data, camera))
        return Frame(stamp, color, depth, self._profile.intrinsics)

    def close(self) -> None:
        self._renderer.close()
