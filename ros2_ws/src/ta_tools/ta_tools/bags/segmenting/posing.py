"""Where the camera of a recording was: by the profile, by a calibration, or by the bag's tf."""

from collections import defaultdict, deque
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation
from ta_core.calibration import NotCalibrated, calibrated
from ta_core.mount import CameraMount
from ta_core.poses import pose_matrix
from ta_core.profile import Profile
from ta_core.signals import Array, Frame, JointState
from ta_ros.frames import Decoder, stamp_of

_KEPT = 400


class RecordedTf:
    """The newest part of each edge of the tree. The wheels of rclpy have no tf2."""

    def __init__(self) -> None:
        self._edges: dict[str, deque[Any]] = defaultdict(lambda: deque(maxlen=_KEPT))

    def add(self, message: Any) -> None:
        for edge in message.transforms:
            self._edges[edge.child_frame_id.lstrip("/")].append(edge)

    def between(self, parent: str, child: str, stamp: float = 0.0) -> Array:
        """(4, 4): the child in the parent. Raises ValueError."""
        root, upper = self._in_root(parent.lstrip("/"), stamp)
        other, lower = self._in_root(child.lstrip("/"), stamp)
        if root != other:
            raise ValueError(f"the bag's tf has no pose of {child} in {parent}")
        return np.asarray(np.linalg.inv(upper) @ lower)

    def _in_root(self, frame: str, stamp: float) -> tuple[str, Array]:
        pose, visited = np.eye(4), set()
        while frame in self._edges and frame not in visited:
            visited.add(frame)
            edge = min(self._edges[frame], key=lambda edge: abs(stamp_of(edge) - stamp))
            t, q = edge.transform.translation, edge.transform.rotation
            pose = pose_matrix((t.x, t.y, t.z), Rotation.from_quat((q.x, q.y, q.z, q.w))) @ pose
            frame = edge.header.frame_id.lstrip("/")
        return frame, pose


class RecordedCamera:
    """Turns one camera's messages into posed frames. Raises DocumentError for a bad calibration."""

    def __init__(self, profile: Profile, tf: RecordedTf, source: str, simulated: bool) -> None:
        """`source` is as the launch argument `camera_pose`."""
        self.note = ""
        try:
            self.profile = calibrated(profile, source or ("profile" if simulated else ""))
        except NotCalibrated:
            self.profile = calibrated(profile, "profile")
            self.note = "The camera is not calibrated, so its pose is taken from the profile"
        self._tf, self._mount = tf, CameraMount(self.profile)
        self._decoder = Decoder(self.profile.camera, tf.between)

    def frame(self, messages: list[Any], joints: JointState, stamp: float) -> Frame:
        """From colour, depth and their camera_info. Raises ValueError."""
        camera, frame = self.profile.camera, self._decoder.frame(*messages)
        if camera.pose_from == "tf":
            pose = self._tf.between(self.profile.base_frame, camera.frame, joints.stamp)
            pose = np.linalg.inv(self.profile.table.pose) @ pose
        else:
            pose = self._mount.pose(joints.positions)
        return replace(frame, stamp=stamp, pose=pose)
