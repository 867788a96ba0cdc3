"""From RGB-D frames and joint states to the objects on the table."""

from dataclasses import replace

import numpy as np
from ta_core.errors import TaskError
from ta_core.profile import Profile
from ta_core.scene import Scene, SceneObject
from ta_core.signals import Frame, JointState

from ta_perception.arm import Arm
from ta_perception.carrying import Carrier
from ta_perception.colors import NAMES
from ta_perception.solids import Solid
from ta_perception.tracking import Tracker
from ta_perception.view import Optics, View, camera_fault


class Perception:
    """Watches one table through one fixed camera."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._arm = Arm(profile)
        self._scene = Scene((), arm_clear=False)
        self.fault = ""
        """Why the last frame was of no use, as a message for the user; empty if it was good."""
        camera = profile.camera
        self._restart(camera.intrinsics, (camera.height, camera.width))

    def update(self, frame: Frame, joints: JointState) -> Scene:
        """The scene in `frame`, given the joint state nearest to it in time.

        Input that does not show the table or the arm's pose sets `fault`. The last good scene then
        stands, with its old stamp, nothing visible and `arm_clear` false, so nobody acts on it.
        """
        try:
            self._scene, self.fault = self._perceive(frame, joints), ""
        except TaskError as error:
            unseen = tuple(replace(item, visible=False) for item in self._scene)
            self._scene, self.fault = Scene(unseen, self._scene.stamp, False), error.message
        return self._scene

    def _perceive(self, frame: Frame, joints: JointState) -> Scene:
        _check(frame)
        gripper = self._arm.gripper(joints)
        optics = self._optics
        if frame.depth.shape != optics.shape or not np.allclose(
            frame.intrinsics, optics.intrinsics
        ):
            self._restart(frame.intrinsics, frame.depth.shape)
        held = self._carrier.update(gripper, self._optics)
        arm_depth, arm_clear = self._arm.draw(self._optics, joints, held[1] if held else None)
        view = View(self._optics, frame, arm_depth)
        view.check()
        self._tracker.update(view, arm_clear)
        objects = [_report(t.id, t.solid, t.visible) for t in self._tracker.tracks]
        if held:
            objects.append(_report(*held, visible=False))
        return Scene(tuple(sorted(objects, key=lambda o: o.id)), frame.stamp, arm_clear)

    def _restart(self, intrinsics: np.ndarray, shape: tuple[int, ...]) -> None:
        """Tracks hold pixels, and so do not outlive the camera's settings."""
        pose, workspace = self._profile.camera.pose, self._profile.workspace
        self._optics = Optics(pose, intrinsics, (shape[0], shape[1]), workspace)
        self._tracker = Tracker()
        self._carrier = Carrier(self._tracker)


def _check(frame: Frame) -> None:
    depth, color, matrix = frame.depth, frame.color, frame.intrinsics
    if depth.ndim != 2 or not depth.size or color.shape != (*depth.shape, 3):
        raise camera_fault(f"colour {color.shape} and depth {depth.shape} are not aligned images")
    if matrix.shape != (3, 3) or not np.isfinite(matrix).all() or min(matrix.diagonal()) <= 0:
        raise camera_fault("the camera's intrinsics are not a pinhole matrix")
    if color[::16, ::16].max() < 32:
        raise camera_fault("the colour image is black")


def _report(track_id: int, solid: Solid, visible: bool) -> SceneObject:
    color = NAMES[solid.color]
    return SceneObject(
        track_id, solid.label, color, solid.centre, solid.extents, solid.yaw, visible
    )
