"""Poses from tf. Only a profile that asks for them needs `tf2_ros`, which the wheels lack."""

from typing import Any

from rclpy.node import Node
from rclpy.time import Time
from scipy.spatial.transform import Rotation
from ta_core.documents import DocumentError
from ta_core.poses import pose_matrix
from ta_core.profile import Camera
from ta_core.signals import Array

from ta_ros.clocks import ForeignClock
from ta_ros.frames.decoder import stamp_of

_STALLED = 0.5
"""Seconds."""


def needs_tf(camera: Camera) -> str:
    """The field of a real camera's profile that asks for tf; empty if none does."""
    if camera.pose_from == "tf":
        return "camera.pose_from"
    return (
        "camera.depth_info_topic" if camera.depth_info_topic and not camera.depth_position else ""
    )


class Transforms:
    """Every lookup gives (4, 4), the child frame in the parent, or raises ValueError."""

    def __init__(self, node: Node, field: str) -> None:
        """Raises DocumentError, naming the `field` that asked for it, if tf2 is not installed."""
        try:
            import tf2_ros
        except ImportError:
            raise DocumentError(
                f"{field}: needs tf2_ros, which only an installed ROS 2 has. Without it, take the "
                "pose from `./ta calibrate`, and unaligned depth's from camera.depth_position"
            ) from None
        self._node, self._error, self._buffer = node, tf2_ros.TransformException, tf2_ros.Buffer()
        self._listener = tf2_ros.TransformListener(self._buffer, node)
        self._clock = ForeignClock()
        self._newest = 0.0

    def latest(self, parent: str, child: str) -> Array:
        return _matrix(self._look_up(parent, child, 0))

    def at(self, parent: str, child: str, moment: float) -> Array:
        """`moment` is in the node's time, while tf is stamped by the robot's clock."""
        latest = self._look_up(parent, child, 0)
        newest = stamp_of(latest)
        if newest == 0:  # The whole chain is static.
            return _matrix(latest)
        now = self._node.get_clock().now().nanoseconds / 1e9
        if newest != self._newest:
            self._clock.local(newest, now)
            self._newest = newest
        elif now - (newest + self._clock.offset) > _STALLED:
            # After the robot's clock has jumped back, tf2 hides the new poses behind the old.
            self._buffer.clear()
        return _matrix(self._look_up(parent, child, max(moment - self._clock.offset, 1e-9)))

    def _look_up(self, parent: str, child: str, stamp: float) -> Any:
        try:
            return self._buffer.lookup_transform(parent, child, Time(seconds=stamp))
        except self._error as error:
            cause = " ".join(str(error).split()).rstrip(". ")
            raise ValueError(f"tf has no pose of {child} in {parent}: {cause}") from None


def _matrix(stamped: Any) -> Array:
    t, q = stamped.transform.translation, stamped.transform.rotation
    return pose_matrix((t.x, t.y, t.z), Rotation.from_quat((q.x, q.y, q.z, q.w)))
