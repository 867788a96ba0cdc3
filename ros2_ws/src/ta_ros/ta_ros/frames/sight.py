"""Frames with the joint state and the camera's pose of their moment."""

import time
from collections import deque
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
from ta_ros.joints import subscribe_to_joints

_HISTORY = 2.0
"""Seconds: how late an image may come and still meet the joint state of its moment."""
_QUEUE = 100
"""Joint states that may pile up while a frame is worked on."""
_LONGEST_GAP = 0.25
"""Seconds between two joint states, over which the arm's path is not guessed."""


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
        self._joints: deque[JointState] = deque()
        self._vetting = Vetting()
        self._frame: Frame | None = None
        self._fault, self._framed = "", -float("inf")
        self._camera = CameraSubscription(
            node,
            camera,
            self._on_frame,
            ForeignClock(camera.latency) if hardware else None,
            self._tf.latest if self._tf else None,
        )
        subscribe_to_joints(node, profile, self._on_joints, _QUEUE, hardware)

    def silence(self, seconds: float) -> str:
        """Why nothing has come for that long."""
        if time.monotonic() - self._framed > seconds:
            return self._camera.silence(seconds)
        return self._vetting.fault or self._fault

    def _on_frame(self, frame: Frame) -> None:
        self._framed = time.monotonic()
        if not self._hardware or self._vetting.passes(frame):
            self._frame = frame
            self._deliver()

    def _on_joints(self, joints: JointState) -> None:
        history = self._joints
        while history and history[-1].stamp >= joints.stamp:
            history.pop()
        history.append(joints)
        while history[0].stamp < joints.stamp - _HISTORY:
            history.popleft()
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
        else:
            self._frame, self._fault = None, ""
            self._callback(replace(frame, pose=pose), joints)

    def _joints_at(self, stamp: float) -> JointState:
        limit = self._profile.safety.camera_timeout if self._hardware else _HISTORY
        if self._joints and (late := self._joints[-1].stamp - stamp) > limit:
            raise ValueError(f"the camera's images are {late:.1f} s older than the joint states")
        after = None
        for before in reversed(self._joints):
            if before.stamp == stamp:
                return before
            if before.stamp < stamp:
                if after is None or after.stamp - before.stamp > _LONGEST_GAP:
                    break
                share = (stamp - before.stamp) / (after.stamp - before.stamp)
                positions = before.positions.items()
                between = {k: x + share * (after.positions[k] - x) for k, x in positions}
                return JointState(stamp, between)
            after = before
        raise ValueError("there are no joint states from the moment of the camera's images")

    def _pose(self, joints: JointState) -> Array | None:
        camera = self._profile.camera
        if self._tf and camera.pose_from == "tf":
            in_base = self._tf.at(self._profile.base_frame, camera.frame, joints.stamp)
            return np.linalg.inv(self._profile.table.pose) @ in_base
        return self._mount.pose(joints.positions) if self._hardware or camera.mount else None
