"""Frames with the joint state and the camera's pose of their moment."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from rclpy.node import Node
from ta_core.mount import CameraMount
from ta_core.profile import Profile
from ta_core.signals import Array, Frame, JointState

from ta_ros.clocks import ForeignClock
from ta_ros.frames.subscription import CameraSubscription
from ta_ros.frames.transforms import Transforms, needs_tf
from ta_ros.frames.vetting import Vetting
from ta_ros.joint_history import KEPT, JointHistory


class Sight:
    """On `hardware`, the profile is a `calibrated` one, and every frame has a pose."""

    def __init__(
        self,
        node: Node,
        profile: Profile,
        callback: Callable[[Frame, JointState], None],
        hardware: bool,
    ) -> None:
        camera = profile.camera
        self._profile, self._callback, self._hardware = profile, callback, hardware
        self._mount = CameraMount(profile)
        field = needs_tf(camera) if hardware else ""
        self._tf = Transforms(node, field) if field else None
        self._joints = JointHistory(node, profile, hardware, self._deliver)
        self._vetting = Vetting()
        self._frame: Frame | None = None
        self._fault = ""
        self._camera = CameraSubscription(
            node,
            camera,
            self._on_frame,
            ForeignClock(camera.latency) if hardware else None,
            self._tf.latest if self._tf else None,
        )

    @property
    def arrived(self) -> float:
        """When the newest frame's images were here, not yet decoded, by `time.perf_counter`."""
        return self._camera.arrived

    def silence(self, seconds: float) -> str:
        """Why nothing has come for that long."""
        if time.perf_counter() - self.arrived > seconds:
            return self._camera.silence(seconds)
        return self._vetting.fault or self._fault

    def _on_frame(self, frame: Frame) -> None:
        if not self._hardware or self._vetting.passes(frame):
            self._frame = frame
            self._deliver()

    def _deliver(self) -> None:
        """A frame waits for the joint states to catch up, or the arm would be masked wrongly."""
        if (frame := self._frame) is None:
            return
        try:
            joints = self._joints_at(frame.stamp)
            pose = self._pose(joints)
        except ValueError as error:
            self._fault = str(error)
            self._joints.expect_news()
        else:
            self._frame, self._fault = None, ""
            self._callback(replace(frame, pose=pose), joints)

    def _joints_at(self, stamp: float) -> JointState:
        limit = self._profile.safety.camera_timeout if self._hardware else KEPT
        if (late := self._joints.age_of(stamp)) > limit:
            raise ValueError(f"the camera's images are {late:.1f} s older than the joint states")
        return self._joints.at(stamp)

    def _pose(self, joints: JointState) -> Array | None:
        camera = self._profile.camera
        if self._tf and camera.pose_from == "tf":
            in_base = self._tf.at(self._profile.base_frame, camera.frame, joints.stamp)
            return np.linalg.inv(self._profile.table.pose) @ in_base
        return self._mount.pose(joints.positions) if self._hardware or camera.mount else None
