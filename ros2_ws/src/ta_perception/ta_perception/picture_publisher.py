"""The topic `picture`: the colour image, small enough for any network, while it is wanted."""

import cv2
from sensor_msgs.msg import CompressedImage
from ta_core.signals import Frame
from ta_ros.conversions import header
from ta_ros.qos import NEWEST
from ta_ros.stack_node import StackNode

_SHORT_SIDE = 512
"""Pixels at most: all that the vision-language model takes in."""


class PicturePublisher:
    def __init__(self, node: StackNode) -> None:
        self._frame_id = node.profile.camera.frame
        self._out = node.create_publisher(CompressedImage, "picture", NEWEST)

    def publish(self, frame: Frame) -> None:
        if not self._out.get_subscription_count():
            return
        scale = min(_SHORT_SIDE / min(frame.color.shape[:2]), 1.0)
        small = cv2.resize(frame.color, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        jpeg = cv2.imencode(".jpg", cv2.cvtColor(small, cv2.COLOR_RGB2BGR))[1].tobytes()
        self._out.publish(
            CompressedImage(header=header(frame.stamp, self._frame_id), format="jpeg", data=jpeg)
        )
