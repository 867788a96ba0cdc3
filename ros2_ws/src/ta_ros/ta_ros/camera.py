"""RGB-D frames out of a camera's three topics."""

from collections.abc import Callable

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from ta_core.profile import Camera
from ta_core.signals import Frame

from ta_ros.conversions import to_seconds
from ta_ros.images import frame_from_msgs
from ta_ros.qos import MatchedSubscription


class CameraSubscription:
    """Pairs the newest colour and depth images. A slow consumer skips frames, and never lags."""

    def __init__(self, node: Node, camera: Camera, callback: Callable[[Frame], None]) -> None:
        self.fault = ""
        """Why the last pair could not be used, if it could not."""
        self._node, self._callback = node, callback
        self._tolerance = 0.5 / camera.rate
        self._color: Image | None = None
        self._depth: Image | None = None
        self._info: CameraInfo | None = None
        MatchedSubscription(node, CameraInfo, camera.info_topic, self._on_info)
        MatchedSubscription(node, Image, camera.color_topic, self._on_color)
        MatchedSubscription(node, Image, camera.depth_topic, self._on_depth)

    def _on_info(self, message: CameraInfo) -> None:
        self._info = message
        self._pair()

    def _on_color(self, message: Image) -> None:
        self._color = message
        self._pair()

    def _on_depth(self, message: Image) -> None:
        self._depth = message
        self._pair()

    def _pair(self) -> None:
        color, depth = self._color, self._depth
        if color is None or depth is None or self._info is None:
            return
        if abs(to_seconds(color.header.stamp) - to_seconds(depth.header.stamp)) > self._tolerance:
            return
        self._color = self._depth = None
        try:
            frame = frame_from_msgs(color, depth, self._info)
        except ValueError as error:
            self.fault = str(error)
            self._node.get_logger().error(self.fault, throttle_duration_sec=10)
        else:
            self.fault = ""
            self._callback(frame)
