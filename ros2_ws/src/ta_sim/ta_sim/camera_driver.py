"""The simulated camera's images, as the messages of the driver that the profile describes."""

from typing import Any

import mujoco
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo
from ta_core.profile import Camera
from ta_core.profile.camera import Simulated
from ta_ros.conversions import header
from ta_ros.frames import is_compressed_topic, messages

from ta_sim.sensor import Sensor, Shot


class CameraDriver:
    def __init__(self, node: Node, camera: Camera, hardware: bool) -> None:
        """Only with `hardware` does `camera.simulated` count."""
        self._camera = camera if hardware else camera.model_copy(update={"simulated": Simulated()})
        policy = "RELIABLE" if self._camera.simulated.reliable else "BEST_EFFORT"
        qos = QoSProfile(depth=1, reliability=ReliabilityPolicy[policy])
        self._publishers = [
            *(node.create_publisher(messages.image_type(t), t, qos) for t in camera.topics[:2]),
            *(node.create_publisher(CameraInfo, t, qos) for t in camera.topics[2:]),
        ]

    def messages(
        self, sensor: Sensor, data: mujoco.MjData, stamp: float
    ) -> list[tuple[Publisher, Any]]:
        """Takes a shot, and gives what to publish where, in the order of `camera.topics`."""
        shot = sensor.shot(data, self._camera.simulated.distortion)
        return list(zip(self._publishers, shot_to_msgs(shot, self._camera, stamp), strict=True))


def shot_to_msgs(shot: Shot, camera: Camera, stamp: float) -> list[Any]:
    """One message for each of `camera.topics`."""
    form, head = camera.simulated, header(stamp, camera.frame)
    depth_head = header(stamp, f"{camera.frame}_depth") if camera.depth_info_topic else head
    color: Any
    depth: Any
    if is_compressed_topic(camera.color_topic):
        color = messages.compressed_color(head, shot.color)
    else:
        color = messages.color_image(head, shot.color, form.color_encoding, form.row_padding)
    values = shot.depth / camera.depth_scale if camera.depth_scale != 1 else shot.depth
    if is_compressed_topic(camera.depth_topic):
        depth = messages.compressed_depth(depth_head, values, form.depth_encoding)
    else:
        depth = messages.depth_image(depth_head, values, form.depth_encoding, form.row_padding)
    sent = [color, depth, messages.camera_info(head, shot.lens)]
    if camera.depth_info_topic:
        sent.append(messages.camera_info(depth_head, shot.depth_lens))
    return sent
