"""Publishes seeded 640x480 frames from a process of its own: `camera_driver.py RELIABILITY`."""

import sys
import time
from itertools import count, takewhile

import numpy as np
import rclpy
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import CameraInfo, Image
from ta_bringup.data import robot_path
from ta_core.profile import load_profile
from ta_core.signals import Frame
from ta_ros.dds import dds_profile
from ta_ros.frames.messages import frame_to_msgs
from ta_ros.stop_request import StopRequest

camera = load_profile(robot_path("panda")).camera
stop = StopRequest()
rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
with dds_profile("large_images", reads_images=False):
    node = rclpy.create_node("camera_driver")
qos = QoSProfile(depth=1, reliability=ReliabilityPolicy[sys.argv[1]])
topics = ((Image, camera.color_topic), (Image, camera.depth_topic), (CameraInfo, camera.info_topic))
publishers = [node.create_publisher(kind, topic, qos) for kind, topic in topics]
for number in takewhile(lambda _: not stop.made, count(1)):
    color = np.random.default_rng(number).integers(256, size=(480, 640, 3), dtype=np.uint8)
    frame = Frame(number, color, color[..., 0] / np.float32(100), camera.intrinsics)
    for publisher, message in zip(publishers, frame_to_msgs(frame, camera.frame), strict=True):
        publisher.publish(message)
    time.sleep(0.1)
node.destroy_node()
rclpy.shutdown()
